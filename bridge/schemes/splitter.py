"""A scheme as a scikit-learn splitter, so that `cross_val_score(..., cv=...)` meets R's exact folds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..core.dataset import Column
from ..core.errors import InputError
from ..core.settings import SampleKind
from ..r import pool
from .base import Scheme
from .population import Population, renumber


@dataclass(frozen=True)
class Splitter:
    """`groups` are the ids or, for `leave_centre_out`, the centres. `y` is needed only to stratify."""

    scheme: Scheme
    seed: int
    sample_kind: SampleKind

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        population = self._population(X, y, groups)
        self.scheme.split_count(population)
        with pool.lane() as lane:
            (plan,) = lane.submit(self.scheme.plans, population, self.seed, self.sample_kind).result()
        for each in plan:
            yield from map(each.split, range(each.count))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if X is None:
            raise InputError("get_n_splits needs X, as the number of splits can depend on the rows.")
        return sum(1 for _ in self.split(X, y, groups))

    def _population(self, X: Any, y: Any, groups: Any) -> Population:
        outcome, has_event = np.zeros(np.shape(X)[0]), False
        if getattr(self.scheme, "stratify", False):
            if y is None:
                raise InputError("A stratified splitter needs y.")
            values, codes = np.unique(np.ravel(y), return_inverse=True)
            has_event = len(values) == 2
            outcome = (codes if has_event else np.ravel(y)).astype(float)
        if (column := getattr(self.scheme, "column", None)) is None:
            return Population(outcome, has_event, None if groups is None else renumber(np.asarray(groups)))
        if groups is None:
            raise InputError("This splitter needs each row's centre, as groups.")
        labels, codes = np.unique(np.asarray(groups), return_inverse=True)
        centre = Column(codes.astype(float), "categorical", tuple(map(str, labels)))
        return Population(outcome, has_event, centres={column: centre})
