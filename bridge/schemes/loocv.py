"""Leave out one row, or one id, at a time."""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.plan import Folds, Plan
from .base import Scheme
from .population import Population


class LeaveOneOut(Scheme):
    scheme = "loocv"
    section = "a loocv validation"
    ranks_within_folds = False

    def split_count(self, population: Population) -> int:
        return population.size

    def draw(self, population: Population) -> Plan:
        return (Folds(population.spread(np.arange(population.size)), population.size),)

    def fold_weights(self, sizes: Ints, weight_sums: Floats) -> Floats | None:
        # A row's weight cancels inside its own fold, so it has to count here.
        return weight_sums / np.maximum(sizes, 1)
