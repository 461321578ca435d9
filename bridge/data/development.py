"""The development rows, which alone decide each column's type and levels, and the event."""

from dataclasses import replace

import numpy as np

from ..core.data_options import DataOptions
from ..core.dataset import Column
from ..core.errors import InputError
from ..core.messages import Message
from . import cautions, limits
from .cells import Cells
from .columns import Declared, level_named, levels_in_use, recoded, typed
from .outcome import Coding, choose_coding
from .spelling import as_text
from .syntax import Name, Node, is_call, names_in, source
from .table import Table
from .usable import Usable, usable_rows
from .uses import Uses

_FEWEST_ROWS = 3
_UNDECLARED = Declared()


def development_rows(table: Table, options: DataOptions, uses: Uses, warnings: list[Message]) -> Usable:
    def cells(name: str) -> Cells:
        return Cells(table, uses.positions[name], name, options)

    columns = {name: typed(cells(name), uses.declared.get(name, _UNDECLARED), warnings) for name in uses.typed}
    groups = {name: cells(name).identities() for name in filter(None, [uses.id, *uses.clusters])}
    centres = {}
    for name in dict.fromkeys([*uses.centres, *uses.splitters.values()]):
        as_levels = replace(uses.declared.get(name, _UNDECLARED), type="categorical")
        centres[name] = replace(typed(cells(name), as_levels, [] if name in columns else warnings), type="categorical")
    if uses.resolved.has_dot:
        warnings += cautions.about_dot(table, uses)
    usable = usable_rows(table, columns, groups, centres, uses)
    if len(usable.table) < _FEWEST_ROWS:
        raise InputError(f"{table.source} has only {len(usable.table)} usable rows, too few to fit and test a model.")
    warnings += cautions.about_rows_lost(usable, uses)
    for kept in (usable.columns, usable.centres):
        kept.update({name: recoded(column, levels_in_use(column)) for name, column in kept.items() if column.levels})
    _check_predictors(usable, uses, warnings)
    for name in uses.centres:
        if name not in uses.predictors:
            warnings += cautions.about_levels(name, usable.centres[name])
    if uses.id is None:
        declared = {uses.positions[name] for name in (*centres, *uses.resolved.response.columns)}
        warnings += cautions.about_repeated_ids(usable.table, options, declared)
    return usable


def _check_predictors(usable: Usable, uses: Uses, warnings: list[Message]) -> None:
    variables = uses.resolved.variables
    bare = {each.name for each in variables if isinstance(each, Name)}
    modelled = bare.union(
        *(names_in(each) for each in variables if not isinstance(each, Name) and not is_call(each, "strata"))
    )
    for name in uses.predictors:
        column = usable.columns[name]
        if name in usable.missing and np.isnan(column.values).all():
            raise InputError(f'The column "{name}" has no values in the usable rows.')
        if column.levels and name in modelled:
            limits.hold_to(limits.LEVELS, len(column.levels), f'The categorical predictor "{name}"', "levels")
            warnings += cautions.about_levels(name, column)
        if len(column.levels) == 1 and name in bare:
            raise InputError(
                f'The column "{name}" is "{column.levels[0]}" in every usable row, so it cannot be a predictor. '
                "Take it out of the formula."
            )


def outcome_coding(
    response: dict[Node, Column],
    table: Table,
    options: DataOptions,
    uses: Uses,
    warnings: list[Message],
) -> Coding:
    value, time = uses.resolved.response.value, uses.resolved.response.time
    event = None if options.event is None else as_text(options.event)
    if value is None:
        if event is not None:
            raise InputError(f"{uses.resolved.response.source} has no status, so `event` would have no effect.")
        return Coding("survival", uses.resolved.response.source)
    codes = {}
    if isinstance(value, Name) and uses.positions[value.name] in table.value_labels and response[value].levels:
        cells = Cells(table, uses.positions[value.name], value.name, options)
        codes = {label: code for code, label in cells.level_names.items()}
        event = event and level_named(cells, event)
    return choose_coding(
        source(value),
        response[value],
        is_status=time is not None,
        event=event,
        stated_type=options.outcome_type,
        codes=codes,
        warnings=warnings,
    )
