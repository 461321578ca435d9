"""What the result says of the data."""

from typing import Literal

import numpy as np

from ..core.dataset import Dataset
from ..core.result.data import ColumnSummary, DataSummary, OutcomeSummary, RowFlow
from .outcome import Coding
from .rows import fingerprint
from .syntax import Node, names_in
from .usable import Usable
from .uses import Uses

_Role = Literal["predictor", "outcome", "time", "id", "weights", "centre"]


def summarise(usable: Usable, dataset: Dataset, coding: Coding, uses: Uses, rows_external: int) -> DataSummary:
    response = uses.resolved.response
    with_gaps = usable.missing.keys() & uses.predictors
    return DataSummary(
        **dict(row_flow(usable, dataset, rows_external)),
        outcome=OutcomeSummary(
            type=coding.type,
            response=response.source,
            column=_only_column(response.value),
            time_column=_only_column(response.time),
            event=coding.event,
        ),
        columns=[_describe(name, role, usable, uses) for name, role in _roles(uses).items()],
        imputed=any(np.isnan(dataset.columns[name].values).any() for name in with_gaps),
    )


def row_flow(usable: Usable, dataset: Dataset, rows_external: int = 0) -> RowFlow:
    outcome = dataset.outcome
    return RowFlow(
        source=usable.table.source,
        sha256=fingerprint(dataset),
        rows_read=usable.rows_read + rows_external + usable.table.rows_outside,
        subgroup=usable.table.subgroup,
        rows_outside=usable.table.rows_outside,
        rows_used=len(dataset),
        rows_incomplete=usable.rows_read - len(dataset),
        rows_external=rows_external,
        missing=usable.missing,
        events=None if outcome.type == "continuous" else int(outcome.y.sum()),
        ids=None if dataset.ids is None else int(dataset.ids.max()) + 1,
        median_time=None if outcome.time is None else float(np.median(outcome.time)),
    )


def _only_column(part: Node | None) -> str | None:
    names = names_in(part) if part else []
    return names[0] if len(names) == 1 else None


def _roles(uses: Uses) -> dict[str, _Role]:
    """Each column's first role in this order: predictor, time, outcome, weights, centre, id."""
    response = uses.resolved.response
    roles: dict[str, _Role] = dict.fromkeys(response.columns, "outcome")
    roles.update(dict.fromkeys(names_in(response.time) if response.time else [], "time"))
    roles.update(dict.fromkeys(uses.predictors, "predictor"))
    for name in uses.weights:
        roles.setdefault(name, "weights")
    for name in (*uses.centres, *uses.splitters.values()):
        roles.setdefault(name, "centre")
    for name in filter(None, [uses.id, *uses.clusters]):
        roles.setdefault(name, "id")
    return roles


def _describe(name: str, role: _Role, usable: Usable, uses: Uses) -> ColumnSummary:
    column = usable.columns.get(name) or usable.centres.get(name)
    return ColumnSummary(
        name=name,
        type=column.type if column else "categorical",
        role=role,
        label=uses.labels.get(name) or usable.table.labels.get(uses.positions[name]),
        unit=uses.units.get(name),
        levels=list(column.levels) if column and name != uses.id else [],
    )
