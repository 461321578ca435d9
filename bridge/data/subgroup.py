"""Keeps the rows of one subgroup, as `where` asks."""

from dataclasses import replace

import numpy as np

from ..core.data_options import ReadOptions
from ..core.errors import InputError
from .cells import Cells
from .columns import level_named, levels_in_use
from .external import rows_holding
from .table import Table


def subgroup_of(table: Table, options: ReadOptions) -> Table:
    if not options.where:
        return table
    kept, subgroup = np.ones(len(table), bool), {}
    try:
        for name, value in options.where.items():
            cells = Cells(table, table.header.position(name), name, options)
            kept &= rows_holding(cells, (value,))
            subgroup[name] = level_named(cells, value)
        if not kept.any():
            raise InputError("no row has all of these values.")
    except InputError as error:
        raise InputError(
            f"In `where`, for {table.source}: {error} An external validation may set its own, or `where = {{}}`."
        ) from None
    return replace(table.take(kept), subgroup=subgroup, rows_outside=int((~kept).sum()))


def values_of(table: Table, column: str, options: ReadOptions) -> tuple[str, ...]:
    """Each value that `where` could ask for, in the column's own order."""
    return levels_in_use(Cells(table, table.header.position(column), column, options).categories())
