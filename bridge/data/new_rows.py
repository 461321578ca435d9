"""New rows to predict for, held to the types and levels that the models were fitted with."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.data_options import ReadOptions
from ..core.dataset import Column
from ..core.result.data import ColumnSummary
from .cells import Cells
from .columns import held_to
from .read import read_table
from .table import Table


@dataclass(frozen=True)
class NewRows:
    table: pd.DataFrame  # as read: every row in order, and text as it was written
    columns: dict[str, Column]  # NaN where a value is missing, unreadable or a new level
    problems: dict[int, str]  # by row position; a value that is simply missing is not one


def read_new_rows(read: ReadOptions, columns: Sequence[ColumnSummary], lane: Executor) -> NewRows:
    table = read_table(read, [column.name for column in columns], lane)
    held: dict[str, Column] = {}
    problems: dict[int, str] = {}
    for saved in columns:
        name, levels = saved.name, tuple(saved.levels)
        if saved.role == "id":  # a cluster shapes standard errors, never a prediction
            held[name] = Column(np.arange(len(table), dtype=np.float64))
            continue
        cells = Cells(table, table.header.position(name), name, read)
        column, wrong = held_to(cells, saved.type, levels)
        if saved.type == "numeric":
            wrong, why = wrong | np.isinf(column.values), "is not a finite number"
        elif saved.type == "logical":
            why = "is not TRUE or FALSE"
        else:
            wrong, why = column.values >= len(levels), "is a level that the model has not seen"
        for row in np.flatnonzero(wrong).tolist():
            shown = column.levels[int(column.values[row])] if column.levels else cells.text_at(row)
            problem = f'{name} = "{shown}" {why}'
            problems[row] = f"{problems[row]}; {problem}" if row in problems else problem
        held[name] = Column(np.where(wrong, np.nan, column.values), saved.type, levels)
    return NewRows(read.source if isinstance(read.source, pd.DataFrame) else _as_frame(table), held, problems)


def _as_frame(table: Table) -> pd.DataFrame:
    kept = [(at, name) for at, name in enumerate(table.header.names) if name or table.has_values(at)]
    return pd.concat([table.cells(at).rename(name).reset_index(drop=True) for at, name in kept], axis=1)
