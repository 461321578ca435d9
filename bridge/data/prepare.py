"""From a study's data and formulas to the analysis rows, fixed once for every model and split."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..core.errors import InputError
from ..core.messages import Message
from . import cautions, terms
from .cells import Cells
from .development import development_rows, outcome_coding
from .external import external_rows, needed_columns, rows_holding
from .formulas import names_written, read_formulas, resolve
from .header import ColumnKeys
from .read import options_for_second_table, read_table
from .request import DataRequest, PreparedData
from .summary import summarise
from .table import Table
from .usable import assemble
from .uses import Uses, find_uses, role_names


def prepare(request: DataRequest, lane: Executor) -> PreparedData:
    prepared = _prepare(request, lane)
    pa.default_memory_pool().release_unused()  # it would keep the room of the file's text, many times the rows' own
    return prepared


def _prepare(request: DataRequest, lane: Executor) -> PreparedData:
    options, roles = request.options, role_names(request)
    written = read_formulas(request.formulas, request.allow, lane)
    table = read_table(options, [*names_written(written), *roles], lane)
    keys = ColumnKeys(table.header)
    uses = find_uses(request, resolve(written, keys, [*roles, *options.where, *options.exclude]), keys)
    warnings = list(table.warnings)

    rest, set_aside = _set_aside(table, request, uses, warnings)
    usable = development_rows(rest, options, uses, warnings)
    response = terms.evaluate(uses.resolved, usable.columns, usable.table, lane, is_development=True)
    coding = outcome_coding(response, rest, options, uses, warnings)
    development = assemble(usable, response, coding, uses, lane)

    externals = {}
    for name, external in request.externals.items():
        read = options if external.read is None else options_for_second_table(options, external.read)
        if name in set_aside:
            rows = set_aside[name]
        elif external.read is None:
            raise InputError(f'The external validation "{name}" needs a `source`, or a `column` and its `values`.')
        else:
            rows = read_table(read, needed_columns(uses), lane)
            warnings += rows.warnings
        externals[name] = external_rows(name, rows, read, usable, coding, uses, lane, warnings)

    return PreparedData(
        development,
        summarise(usable, development, coding, uses, len(table) - len(rest)),
        uses.resolved.formulas,
        {name: keys.key(name) for name in roles},
        {name: usable.centres[keys.key(name)] for name in request.centres},
        externals,
        warnings,
    )


def _set_aside(
    table: Table, request: DataRequest, uses: Uses, warnings: list[Message]
) -> tuple[Table, dict[str, Table]]:
    """Splits the rows before any column is typed, so that the external ones decide nothing."""
    if not uses.splitters:
        return table, {}

    def cells(name: str) -> Cells:
        return Cells(table, uses.positions[name], name, request.options)

    masks = {name: rows_holding(cells(key), request.externals[name].values) for name, key in uses.splitters.items()}
    rest = ~np.logical_or.reduce(list(masks.values()))
    if not rest.any():
        raise InputError("External validation takes every row, so none is left to develop the models on.")
    if uses.id is not None:
        ids = cells(uses.id).identities()
        for name, rows in masks.items():
            warnings += cautions.about_shared_ids(name, ids, rows, rest)
    return table.take(rest), {name: replace(table.take(rows), rows_outside=0) for name, rows in masks.items()}
