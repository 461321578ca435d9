"""The analysis rows, with the outcome and the level order fixed. NumPy only, so a worker needs no pandas."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .arrays import Floats, Ints, Mask

OutcomeType = Literal["continuous", "binary", "survival"]
ColumnType = Literal["numeric", "logical", "categorical", "ordered"]


@dataclass(frozen=True)
class Column:
    """Numbers, 0 and 1 for a logical column, or positions in `levels`. Missing is NaN."""

    values: Floats
    type: ColumnType = "numeric"
    levels: tuple[str, ...] = ()

    def take(self, rows: Ints | Mask) -> "Column":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True)
class Outcome:
    type: OutcomeType
    y: Floats  # 1 for the event and 0 otherwise, unless continuous
    time: Floats | None = None  # survival only; near-equal times are already tied


@dataclass(frozen=True)
class Dataset:
    columns: dict[str, Column]  # the predictors, and the columns that have a role
    outcome: Outcome
    file_rows: Ints  # each row's position among the rows read, from 1
    ids: Ints | None = None  # 0, 1, … in order of first appearance

    def __len__(self) -> int:
        return len(self.outcome.y)

    @property
    def units(self) -> Ints:
        """What a split keeps whole: the id, or else the row."""
        return np.arange(len(self)) if self.ids is None else self.ids


@dataclass(frozen=True)
class Formula:
    """A formula that has passed the safety check, with its names resolved to columns."""

    text: str  # as the user wrote it
    response: str  # R source of the left side
    right: str  # R source of the right side, with `.` expanded
    columns: tuple[str, ...]  # the columns that the right side reads, in order
    plain: bool  # the right side is `columns` joined by `+`, so R's formula machinery can be bypassed
    grouping: frozenset[str] = frozenset()  # the columns that only strata() or cluster() reads
    clustered: bool = False  # it has a cluster() term
