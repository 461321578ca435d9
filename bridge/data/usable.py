"""The steps that development and external rows share, from typed columns to a Dataset."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.dataset import Column, Dataset, Outcome
from ..core.errors import InputError
from ..r import formula as r_formula
from .outcome import Coding
from .rows import by_first_appearance
from .spelling import as_text
from .syntax import Node, source
from .table import Table
from .uses import Uses


@dataclass(frozen=True)
class Usable:
    """The rows that have all that the study needs."""

    table: Table
    columns: dict[str, Column]
    groups: dict[str, Column]  # the id and the clusters, as numbers that tell them apart
    centres: dict[str, Column]
    rows_read: int
    missing: dict[str, int]


def usable_rows(
    table: Table, columns: dict[str, Column], groups: dict[str, Column], centres: dict[str, Column], uses: Uses
) -> Usable:
    missing: dict[str, int] = {}
    lost = np.zeros(len(table), bool)
    for name, column in (*columns.items(), *groups.items(), *centres.items()):
        with np.errstate(all="ignore"):
            if np.isfinite(column.values.sum()):
                continue
        _refuse_any(np.isinf(column.values), column.values, f'The column "{name}"', table, "Numbers must be finite")
        absent = np.isnan(column.values)
        if absent.all():
            raise InputError(f'The column "{name}" of {table.source} has no values.')
        if absent.any():
            missing[name] = int(absent.sum())
            lost |= absent & (name in uses.required)
    rows_read = len(table)
    if lost.all():
        worst = ", ".join(f'"{name}" {missing[name]:,}' for name in sorted(missing, key=lambda n: -missing[n])[:8])
        raise InputError(f"None of the {rows_read:,} rows of {table.source} is complete. Missing by column: {worst}.")
    if lost.any():
        kept = ~lost
        table = table.take(kept)
        columns, groups, centres = (
            {name: column.take(kept) for name, column in each.items()} for each in (columns, groups, centres)
        )
    for name in columns.keys() & uses.weights:
        values = columns[name].values
        if columns[name].type != "numeric":
            raise InputError(f'The weights "{name}" must be numbers.')
        _refuse_any(values <= 0, values, f'The weight "{name}"', table, "Weights must be above zero")
    return Usable(table, columns, groups, centres, rows_read, missing)


def assemble(usable: Usable, response: dict[Node, Column], coding: Coding, uses: Uses, lane: Executor) -> Dataset:
    table, value, time = usable.table, uses.resolved.response.value, uses.resolved.response.time
    ones = np.ones(len(table))
    y = ones if value is None else coding.apply(response[value], table)
    times = None
    if time is not None:
        if response[time].type != "numeric":
            raise InputError(f"The time {source(time)} must be a number, but it is {response[time].type}.")
        times = response[time].values
        _refuse_any(times < 0, times, f"The time {source(time)}", table, "Times cannot be negative")
        times = lane.submit(r_formula.tie_times, times).result()
    # Nothing is fitted to external rows, so they may lack the columns that only a fit reads.
    columns = {name: usable.columns.get(name) or Column(ones) for name in (*uses.predictors, *uses.weights)}
    for name in uses.clusters:
        labels = usable.groups[name].values if name in usable.groups else table.positions
        columns[name] = Column(by_first_appearance(labels).astype(np.float64))
    ids = by_first_appearance(usable.groups[uses.id].values) if uses.id in usable.groups else None
    return Dataset(columns, Outcome(coding.type, y, times), table.positions, ids)


def _refuse_any(wrong: Mask, values: Floats, subject: str, table: Table, rule: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        value = as_text(float(values[row])).replace("inf", "Inf")
        raise InputError(
            f"{subject} is {value} in {table.place(row)}. {rule}: correct it, or list it in `missing_values`."
        )
