"""External rows, held to what the development rows fixed."""

from concurrent.futures import Executor

import numpy as np

from ..core.arrays import Mask
from ..core.data_options import ReadOptions, Value
from ..core.dataset import Column, Dataset
from ..core.errors import InputError, suggest
from ..core.messages import Message, message
from ..core.result.data import RowFlow
from . import cautions, terms
from .cells import Cells
from .columns import held_to, level_named, levels_in_use, recoded, refuse_unreadable
from .outcome import Coding
from .spelling import listed
from .summary import row_flow
from .table import Table
from .usable import Usable, assemble, usable_rows
from .uses import Uses


def rows_holding(cells: Cells, values: tuple[Value, ...]) -> Mask:
    wanted = [level_named(cells, value) for value in values]
    column = cells.categories(wanted)
    present = levels_in_use(column)
    if not wanted:
        raise InputError(f'External validation by "{cells.name}" needs `values`: some of {listed(present)}.')
    for level in wanted:
        if level not in present:
            raise InputError(f'{cells} has no value "{level}". It has {listed(present)}.{suggest(level, present)}')
    return np.isin(column.values, [column.levels.index(level) for level in wanted])


def external_rows(
    validation: str,
    table: Table,
    options: ReadOptions,
    development: Usable,
    coding: Coding,
    uses: Uses,
    lane: Executor,
    warnings: list[Message],
) -> tuple[Dataset, RowFlow]:
    positions = uses.positions if validation in uses.splitters else None

    def cells_of(name: str) -> Cells:
        return Cells(table, positions[name] if positions else table.header.position(name), name, options)

    columns = {}
    for name in needed_columns(uses):
        cells, known = cells_of(name), development.columns[name]
        columns[name], unreadable = held_to(cells, known.type, known.levels)
        refuse_unreadable(cells, columns[name], unreadable, is_external=True)
    groups = {}
    if uses.id is not None and (positions or table.header.find(uses.id) is not None):
        groups[uses.id] = cells_of(uses.id).identities()
    usable = usable_rows(table, columns, groups, {}, uses)
    for name, column in usable.columns.items():
        known = development.columns[name]
        if column.levels:
            new = [level for level in levels_in_use(column) if level not in known.levels]
            usable.columns[name] = column = recoded(column, (*known.levels, *new))
            if new and name in uses.predictors:
                warnings.append(_new_levels(validation, name, column, known, is_id=name == uses.id))
        elif name not in uses.weights:
            warnings += cautions.about_scale(validation, name, column, known)
    response = terms.evaluate(uses.resolved, usable.columns, usable.table, lane, is_development=False)
    dataset = assemble(usable, response, coding, uses, lane)
    warnings += cautions.about_rows_lost(usable, uses, validation)
    return dataset, row_flow(usable, dataset)


def needed_columns(uses: Uses) -> list[str]:
    weights = [] if uses.scoring_weights is None else [uses.scoring_weights]
    return list(dict.fromkeys([*uses.resolved.response.columns, *uses.predictors, *weights]))


def _new_levels(validation: str, name: str, column: Column, known: Column, *, is_id: bool) -> Message:
    new = ["…"] if is_id else list(column.levels[len(known.levels) :])
    rows = int((column.values >= len(known.levels)).sum())
    return message("external_new_levels", serious=True, validation=validation, column=name, levels=new, rows=rows)
