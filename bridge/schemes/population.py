"""What the splits are drawn from: rows, or whole ids."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.dataset import Column
from ..r import draws

_DRAWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Population:
    y: Floats
    has_event: bool  # y is 0 or 1
    ids: Ints | None = None  # 0, 1, … in order of first appearance
    centres: dict[str, Column] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.y)

    @cached_property
    def size(self) -> int:
        return self.rows if self.ids is None else int(self.ids.max()) + 1

    @property
    def noun(self) -> str:
        return "rows" if self.ids is None else "ids"

    @cached_property
    def strata(self) -> Ints:
        """For each row or id: whether it has an event, or else the quartile of its mean outcome."""
        mean = self.y if self.ids is None else np.bincount(self.ids, self.y) / np.bincount(self.ids)
        if self.has_event:
            return (mean > 0).astype(np.int32)
        return np.searchsorted(np.quantile(mean, [0.25, 0.5, 0.75]), mean)

    def draw(self, share: tuple[float, float] = (1, 1), *, replace: bool, stratify: bool) -> Ints:
        """The rows of `size * share[0] / share[1]` drawn rows or ids, in the order drawn."""
        if stratify:
            drawn = np.concatenate(
                [
                    each[draws.sample(len(each), len(each) * share[0] / share[1], replace=replace)]
                    for each in self._members
                ]
            )
        else:
            drawn = draws.sample(self.size, self.size * share[0] / share[1], replace=replace)
        return self.rows_of(drawn).astype(np.int32, copy=False)

    def resamples(self, size: int, count: int) -> Iterator[Ints]:
        """The rows of `count` samples with replacement. R draws many at once just as it would one after another."""
        step = max(1, _DRAWS_AT_ONCE // size)
        for start in range(0, count, step):
            drawn = draws.sample(self.size, size * min(step, count - start), replace=True)
            yield from map(self.rows_of, drawn.reshape(-1, size))

    def draw_folds(self, k: int, *, stratify: bool) -> Ints:
        """Each row's fold."""
        shuffled = draws.sample(self.size)
        if not stratify:
            return self.spread(shuffled % k)
        folds = np.empty(self.size, np.int32)
        folds[np.lexsort((shuffled, self.strata))] = np.arange(self.size) % k
        return self.spread(folds)

    def spread(self, labels: Ints) -> Ints:
        """From one label for each id to one for each row."""
        return labels if self.ids is None else labels[self.ids]

    def rows_of(self, drawn: Ints) -> Ints:
        if self.ids is None:
            return drawn
        by_id, starts, counts = self._id_runs
        lengths = counts[drawn]
        rows: Ints = by_id[
            np.repeat(starts[drawn] - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
        ]
        return rows

    @cached_property
    def _members(self) -> list[Ints]:
        return [np.flatnonzero(self.strata == stratum) for stratum in np.unique(self.strata)]

    @cached_property
    def _id_runs(self) -> tuple[Ints, Ints, Ints]:
        assert self.ids is not None
        counts = np.bincount(self.ids)
        return np.argsort(self.ids, kind="stable"), np.cumsum(counts) - counts, counts


def renumber(ids: Ints) -> Ints:
    """0, 1, … in order of first appearance, as R's `match(id, unique(id))`."""
    _, first, inverse = np.unique(ids, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
