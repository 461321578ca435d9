"""What a model says of some rows."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Predictions:
    """A score column, then the mean, the probability, or one risk for each horizon. NaN where there is none."""

    table: Floats

    @classmethod
    def blank(cls, rows: int, responses: int) -> "Predictions":
        return cls(np.full((rows, 1 + responses), np.nan, order="F"))

    @property
    def score(self) -> Floats:
        """Ranks the rows of one fit: higher means a higher outcome or an earlier event."""
        return self.table[:, 0]

    @property
    def responses(self) -> Floats:
        return self.table[:, 1:]

    def take(self, rows: Ints | Mask) -> "Predictions":
        return Predictions(self.table[rows])
