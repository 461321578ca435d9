"""A validation's splits, as row indices."""

from dataclasses import dataclass

import numpy as np

from .arrays import Ints

UNTESTED = -1

Split = tuple[Ints, Ints]  # the training rows, and the test rows in rising order


@dataclass(frozen=True)
class Folds:
    """One pass in which every row is tested once, by the fit that left its fold out."""

    labels: Ints
    count: int

    def split(self, fold: int) -> Split:
        held_out = self.labels == fold
        return np.flatnonzero(~held_out), np.flatnonzero(held_out)


@dataclass(frozen=True)
class Draw:
    """One training set, in the order drawn and perhaps with repeats. The other rows test it."""

    train: Ints
    rows: int
    count = 1

    @property
    def labels(self) -> Ints:
        labels = np.zeros(self.rows, np.int32)
        labels[self.train] = UNTESTED
        return labels

    def split(self, fold: int) -> Split:
        return self.train, np.flatnonzero(self.labels == fold)


Round = Folds | Draw
Plan = tuple[Round, ...]
