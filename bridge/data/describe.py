"""How each column of a table would be understood, before there is a study."""

from concurrent.futures import Executor

from ..core.data_options import ReadOptions
from ..core.dataset import ColumnType
from ..core.errors import InputError
from ..core.result.data import ColumnSummary
from .cells import Cells
from .columns import Declared, levels_in_use, typed
from .read import read_table
from .table import Table


def describe_table(read: ReadOptions, lane: Executor) -> list[ColumnSummary]:
    """Every named column. One that a study would refuse, such as dates, is categorical with no levels."""
    table = read_table(read, (), lane)
    summaries = []
    for position, name in enumerate(table.header.names):
        if name:
            column_type, levels = _understood(table, position, read)
            summaries.append(
                ColumnSummary(name=name, type=column_type, label=table.labels.get(position), levels=levels)
            )
    return summaries


def _understood(table: Table, position: int, read: ReadOptions) -> tuple[ColumnType, list[str]]:
    try:
        column = typed(Cells(table, position, table.header.names[position], read), Declared(), [])
    except InputError:
        return "categorical", []
    return column.type, list(levels_in_use(column)) if column.levels else []
