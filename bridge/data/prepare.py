"""From a study's data and formulas to the analysis rows, fixed once for every model and split."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from ..core.data_options import DataOptions
from ..core.dataset import Column
from ..core.errors import InputError
from ..core.messages import Message, message
from ..core.result.data import ColumnSummary, DataSummary, OutcomeSummary
from . import cautions, limits, terms
from .cells import Cells
from .columns import Declared, level_named, levels_in_use, recoded, typed
from .external import external_rows, needed_columns, rows_holding
from .formulas import names_written, read_formulas, resolve
from .header import ColumnKeys
from .outcome import Coding, choose_coding
from .read import options_for_second_table, read_table
from .request import DataRequest, PreparedData
from .spelling import as_text
from .syntax import Name, Node, is_call, names_in, source
from .table import Table
from .usable import Usable, assemble, row_flow, usable_rows
from .uses import Uses, find_uses, role_names

_FEWEST_ROWS = 3
_UNDECLARED = Declared()


def prepare(request: DataRequest, lane: Executor) -> PreparedData:
    options, roles = request.options, role_names(request)
    written = read_formulas(request.formulas, request.allow, lane)
    table = read_table(options, [*names_written(written), *roles], lane)
    keys = ColumnKeys(table.header)
    uses = find_uses(request, resolve(written, keys, roles), keys)
    positions = keys.positions
    warnings = list(table.warnings)

    splitters = {name: keys.key(each.column) for name, each in request.externals.items() if each.column is not None}
    set_aside = {
        name: rows_holding(Cells(table, positions[key], key, options), request.externals[name].values)
        for name, key in splitters.items()
    }
    rest = table.take(~np.logical_or.reduce(list(set_aside.values()))) if set_aside else table
    if not len(rest):
        raise InputError("External validation takes every row, so none is left to develop the models on.")

    usable = _development_rows(rest, positions, options, uses, list(splitters.values()), warnings)
    response = terms.evaluate(uses.resolved, usable.columns, usable.table, lane, is_development=True)
    coding = _coding(response, rest, positions, options, uses, warnings)
    development = assemble(usable, response, coding, uses, lane)
    if uses.id is None:
        declared = {positions[key] for key in (*usable.groups.keys() - uses.clusters, *uses.resolved.response.columns)}
        warnings += cautions.about_repeated_ids(usable.table, options, declared)

    externals = {}
    for name, external in request.externals.items():
        if name in set_aside:
            rows, read, known_positions = table.take(set_aside[name]), options, positions
            externals[name] = external_rows(name, rows, read, usable, coding, uses, known_positions, lane, warnings)
        elif external.read is None:
            raise InputError(f'The external validation "{name}" needs a `source`, or a `column` and its `values`.')
        else:
            own = options_for_second_table(options, external.read)
            rows = read_table(own, needed_columns(uses), lane)
            warnings += rows.warnings
            externals[name] = external_rows(name, rows, own, usable, coding, uses, None, lane, warnings)

    summary = DataSummary(
        **dict(row_flow(usable, development, len(table) - len(rest))),
        outcome=_describe_outcome(coding, uses),
        columns=_describe_columns(usable, positions, uses),
        imputed=any(
            np.isnan(development.columns[name].values).any() for name in usable.missing.keys() & uses.predictors
        ),
    )
    centres = {name: usable.groups[keys.key(name)] for name in request.centres}
    names = {name: keys.key(name) for name in roles}
    return PreparedData(development, summary, uses.resolved.formulas, names, centres, externals, warnings)


def _development_rows(
    table: Table,
    positions: dict[str, int],
    options: DataOptions,
    uses: Uses,
    splitters: list[str],
    warnings: list[Message],
) -> Usable:
    def read(name: str, declared: Declared, notes: list[Message]) -> Column:
        return typed(Cells(table, positions[name], name, options), declared, notes)

    columns = {name: read(name, uses.declared.get(name, _UNDECLARED), warnings) for name in uses.typed}
    groups = {}
    for name in dict.fromkeys(filter(None, [uses.id, *uses.clusters, *uses.centres, *splitters])):
        as_labels = replace(uses.declared.get(name, _UNDECLARED), type="categorical")
        notes = warnings if name in uses.centres and name not in columns else []
        groups[name] = replace(read(name, as_labels, notes), type="categorical")
    if uses.resolved.has_dot:
        unnamed = [at for at, name in enumerate(table.header.names) if not name and (table.cells(at) != "").any()]
        if unnamed:
            warnings.append(message("unnamed_columns", columns=[str(at + 1) for at in unnamed]))
    usable = usable_rows(table, columns, groups, uses)
    if len(usable.table) < _FEWEST_ROWS:
        raise InputError(f"{table.source} has only {len(usable.table)} usable rows, too few to fit and test a model.")
    warnings += cautions.about_rows_lost(usable, uses)
    for kept in (usable.columns, usable.groups):
        kept.update({name: recoded(column, levels_in_use(column)) for name, column in kept.items() if column.levels})
    _check_predictors(usable, uses, warnings)
    for name in uses.centres:
        if name not in uses.predictors:
            warnings += cautions.about_levels(name, usable.groups[name])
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


def _coding(
    response: dict[Node, Column],
    table: Table,
    positions: dict[str, int],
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
    if isinstance(value, Name) and positions[value.name] in table.value_labels and response[value].levels:
        cells = Cells(table, positions[value.name], value.name, options)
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


def _describe_outcome(coding: Coding, uses: Uses) -> OutcomeSummary:
    def only_column(part: Node | None) -> str | None:
        names = names_in(part) if part else []
        return names[0] if len(names) == 1 else None

    response = uses.resolved.response
    return OutcomeSummary(
        type=coding.type,
        response=response.source,
        column=only_column(response.value),
        time_column=only_column(response.time),
        event=coding.event,
    )


def _describe_columns(usable: Usable, positions: dict[str, int], uses: Uses) -> list[ColumnSummary]:
    response = uses.resolved.response
    roles = {  # a later role replaces an earlier one
        **dict.fromkeys(response.columns, "outcome"),
        **dict.fromkeys(names_in(response.time) if response.time else [], "time"),
        **dict.fromkeys(uses.predictors, "predictor"),
    }
    others = {
        **dict.fromkeys(usable.groups, "centre"),
        **dict.fromkeys(filter(None, [uses.id, *uses.clusters]), "id"),
        **dict.fromkeys(uses.centres, "centre"),
        **dict.fromkeys(uses.weights, "weights"),
    }
    summaries = []
    for name in roles | others:
        column, role = usable.columns.get(name) or usable.groups[name], roles.get(name) or others[name]
        summaries.append(
            ColumnSummary.model_validate(
                {
                    "name": name,
                    "type": column.type,
                    "role": role,
                    "label": uses.labels.get(name) or usable.table.labels.get(positions[name]),
                    "unit": uses.units.get(name),
                    "levels": () if role == "id" or name == uses.id else column.levels,
                }
            )
        )
    return summaries
