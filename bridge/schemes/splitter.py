"""A scheme as a scikit-learn splitter, so that `cross_val_score(..., cv=...)` meets R's exact folds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.dataset import Column
from ..core.errors import InputError
from ..core.plan import Plan
from ..core.settings import SampleKind
from ..r import pool
from .base import RandomScheme, Scheme
from .bootstrap import Bootstrap
from .external import External
from .holdout import Holdout
from .kfold import KFold
from .leave_centre_out import LeaveCentreOut
from .population import Population, renumber


@dataclass(frozen=True)
class Splitter:
    """`groups` are the ids or, for `leave_centre_out`, the centres. `y` is needed only to stratify."""

    scheme: Scheme
    seed: int
    sample_kind: SampleKind

    def __post_init__(self) -> None:
        if isinstance(self.scheme, External):
            raise InputError("An external validation has no splits.")
        if not isinstance(self.seed, int | np.integer) or abs(self.seed) >= 2**31:
            raise InputError(f"seed = {self.seed!r} is not allowed: it should be a whole number, as set.seed takes.")
        if self.sample_kind not in get_args(SampleKind):
            raise InputError(f'sample_kind = "{self.sample_kind}" is not allowed: use "Rejection" or "Rounding".')

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        for each in self._plan(X, y, groups):
            yield from map(each.split, range(each.count))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        scheme = self.scheme
        if isinstance(scheme, Holdout | Bootstrap):
            return scheme.repeats if isinstance(scheme, Holdout) else scheme.replicates
        if isinstance(scheme, KFold) and scheme.style == "standard":
            return scheme.k * scheme.repeats
        if X is None:
            raise InputError("get_n_splits needs X, as this scheme's number of splits depends on the rows.")
        return sum(each.count for each in self._plan(X, y, groups))

    def _plan(self, X: Any, y: Any, groups: Any) -> Plan:
        population = self._population(np.shape(X)[0], y, groups)
        self.scheme.split_count(population)
        with pool.lane() as lane:
            return lane.submit(self.scheme.plans, population, self.seed, self.sample_kind).result()[0]

    def _population(self, rows: int, y: Any, groups: Any) -> Population:
        outcome, has_event = np.zeros(rows), False
        if isinstance(self.scheme, RandomScheme) and self.scheme.stratify:
            outcome, has_event = _outcome(_one_for_each_row("y", y, rows))
        if not isinstance(self.scheme, LeaveCentreOut):
            ids = None if groups is None else renumber(_one_for_each_row("groups", groups, rows))
            return Population(outcome, has_event, ids)
        labels, codes = np.unique(_one_for_each_row("groups, the centres,", groups, rows), return_inverse=True)
        centre = Column(codes.astype(float), "categorical", tuple(map(str, labels)))
        return Population(outcome, has_event, centres={self.scheme.column: centre})


def _one_for_each_row(name: str, values: Any, rows: int) -> Any:
    flat = np.ravel(np.asarray(values))
    if values is None or len(flat) != rows or any(each is None or each != each for each in flat.tolist()):
        raise InputError(f"This splitter needs {name} with one value for each of the {rows} rows, and none missing.")
    return flat


def _outcome(y: Any) -> tuple[Floats, bool]:
    """Also whether it is an event. The folds depend on which value that is, so text is not guessed at."""
    if y.dtype.kind not in "biuf":
        raise InputError("To stratify as R does, give y as numbers, with 1 for the event and 0 otherwise.")
    has_event = len(np.unique(y)) == 2
    return (y == y.max() if has_event else y).astype(float), has_event
