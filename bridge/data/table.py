"""A table as it was read, before any column is given a type."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ..core.arrays import Ints, Mask
from ..core.errors import InputError
from ..core.messages import Message
from . import limits
from .header import Header
from .spelling import tidy


@dataclass(frozen=True)
class Table:
    header: Header
    cells: Callable[[int], pd.Series]  # a column by its position; only those that are asked for are built
    positions: Ints  # of the rows, among all that were read, from 1
    sheet_rows: Ints | None = None  # the rows' numbers in a spreadsheet; None unless every cell was read as text
    text: Callable[[int], pa.Array] | None = None  # then also a column as plain text, which is quicker to get
    decimal_seen: str | None = None  # the mark that the file's unambiguous numbers use
    labels: dict[int, str] = field(default_factory=dict)
    value_labels: dict[int, dict[float | str, str]] = field(default_factory=dict)
    warnings: tuple[Message, ...] = ()
    subgroup: dict[str, str] = field(default_factory=dict)  # the values that `where` kept, by column
    rows_outside: int = 0  # those that it left out

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def source(self) -> str:
        return self.header.source

    @property
    def is_text(self) -> bool:
        return self.sheet_rows is not None

    def has_values(self, position: int) -> bool:
        return bool((self.cells(position).dropna().astype(str) != "").any())

    def take(self, rows: Mask) -> "Table":
        text = self.text
        return replace(
            self,
            text=text and (lambda position: text(position).filter(rows)),
            cells=lambda position: self.cells(position)[rows],
            positions=self.positions[rows],
            sheet_rows=None if self.sheet_rows is None else self.sheet_rows[rows],
        )

    def place(self, row: int) -> str:
        """Where the user finds a row."""
        if self.sheet_rows is None:
            return f"row {self.positions[row]} of {self.source}"
        return f"data row {self.positions[row]} of {self.source} (line {self.sheet_rows[row]})"


def from_frame(source: str, frame: pd.DataFrame) -> Table:
    limits.check_shape(source, *frame.shape)
    if frame.columns.nlevels > 1:
        raise InputError(f"{source} has two rows of column names. Give each column one name.")
    if not len(frame):
        raise InputError(f"{source} has no rows.")
    names = [tidy(str(name)) for name in frame.columns]
    return Table(Header(source, names), lambda position: frame.iloc[:, position], np.arange(1, len(frame) + 1))
