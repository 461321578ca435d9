"""Tries the formulas' computed terms on the rows, and evaluates the response."""

from collections.abc import Iterator
from concurrent.futures import Executor

import numpy as np

from ..core.dataset import Column
from ..core.errors import InputError, suggest
from ..r import formula as r_formula
from .formulas import Resolved
from .functions import FACTORS, LEARNERS, PARAMETERS
from .row_wise import needs_probe
from .spelling import as_text, brief, fold, listed
from .syntax import Call, Constant, Name, Node, is_call, names_in, source, unwrapped, walk
from .table import Table


def evaluate(
    resolved: Resolved, columns: dict[str, Column], table: Table, lane: Executor, *, is_development: bool
) -> dict[Node, Column]:
    """The parts of the response. Only computed expressions go to R, with just the columns that they read."""
    parts = resolved.response.parts
    calls = [each for each in (*parts, *resolved.variables) if isinstance(each, Call)]
    if is_development:
        for each in calls:
            _check_against_types(each, columns)
    needed = [each for each in parts if isinstance(each, Call)]
    needed += [inner for each in resolved.variables for inner in _could_be_undefined(each, is_development)]
    needed = list(dict.fromkeys(needed))
    values: dict[Node, Column] = {part: columns[part.name] for part in parts if isinstance(part, Name)}
    if not needed:
        return values
    expressions = [
        r_formula.Expression(source(each), each in parts, is_development and needs_probe(each)) for each in needed
    ]
    inputs = {name: columns[name] for each in needed for name in names_in(each)}
    for node, found in zip(needed, lane.submit(r_formula.evaluate, expressions, inputs).result(), strict=True):
        shown = brief(source(node), 120)
        if found.error:
            raise InputError(f"R cannot work out {shown}: {found.error}.{_about_types(node, columns)}")
        if (row := found.undefined_row) is not None:
            given = ", ".join(f"{name} = {_shown(columns[name], row)}" for name in names_in(node)[:5])
            raise InputError(
                f"{shown} is missing or infinite in {table.place(row)}, where {given}. "
                f"Change the term so that every row has a value.{_about_types(node, columns)}"
            )
        if not found.row_wise:
            raise InputError(
                f"{shown} gives a row another value when the rows beside it change, so test rows would be scored "
                "wrongly. Write fixed numbers into it, or use scale(), poly(), ns() or bs() as a term of its own."
            )
        if found.column:
            values[node] = found.column
    return values


def _could_be_undefined(node: Node, is_development: bool) -> Iterator[Call]:
    """Splines and factors are defined wherever their input is, which spares most studies the trip to R."""
    if not isinstance(node, Call):
        return
    passes_on = node.function in LEARNERS or (
        node.function in {*FACTORS, "offset", "strata", "cluster"} and len(node.arguments) == 1
    )
    if node.function == "relevel" and not is_development and not node.keywords[0]:
        passes_on = True  # external rows need not have the reference level
    if passes_on and not needs_probe(node):
        yield from _could_be_undefined(node.arguments[0], is_development)
        if is_development and node.function in LEARNERS and isinstance(node.arguments[0], Call):
            yield node  # its input may turn out constant
    else:
        yield node


def _check_against_types(term: Call, columns: dict[str, Column]) -> None:
    for node in walk(term):
        if not isinstance(node, Call) or not node.arguments:
            continue
        if is_call(node, "==", "!=", "%in%", "<", ">", "<=", ">="):
            left, right = map(unwrapped, node.arguments)
            _check_comparison(node, left, right, columns)
            _check_comparison(node, right, left, columns)
        first = unwrapped(node.arguments[0])
        if not isinstance(first, Name) or node.function not in PARAMETERS or node.function == "cluster":
            continue
        column = columns[first.name]
        if column.levels and is_call(node, *LEARNERS, "offset"):
            raise InputError(f"{brief(source(node))} needs numbers.{_about_types(node, columns)}")
        if node.function in LEARNERS and np.nanmin(column.values) == np.nanmax(column.values):
            raise InputError(
                f'{brief(source(node))} is undefined, as "{first.name}" has one value in every usable row.'
            )
        if column.levels and is_call(node, "as.numeric", "as.double", "as.integer") and _renumbers(column):
            raise InputError(
                f"{source(node)} would give the positions of the levels {listed(column.levels)}, not those numbers. "
                f"Write {node.function}(as.character({source(first)}))."
            )


def _renumbers(column: Column) -> bool:
    are_numbers = all(level.lstrip("-").replace(".", "", 1).isdecimal() for level in column.levels)
    return are_numbers and list(column.levels) != [str(at + 1) for at in range(len(column.levels))]


def _check_comparison(node: Call, side: Node, other: Node, columns: dict[str, Column]) -> None:
    """R finds a misspelt level unequal to every row, and says nothing."""
    if not isinstance(side, Name) or names_in(other):
        return
    column = columns[side.name]
    listing = other.arguments if isinstance(other, Call) and other.function == "c" else (other,)
    values = [each.value for each in listing if isinstance(each, Constant)]
    if not column.levels:
        if any(isinstance(value, str) for value in values):  # R would compare as text, where "10" < "9"
            raise InputError(f'{brief(source(node))} compares the {column.type} column "{side.name}" with quoted text.')
        return
    strangers = [as_text(value) for value in values if as_text(value) not in column.levels]
    misspelt = [each for each in strangers if fold(each) in map(fold, column.levels)]
    if misspelt or (strangers and len(strangers) == len(values)):
        value = (misspelt or strangers)[0]
        raise InputError(
            f'{brief(source(node))} compares with "{value}", but in the usable rows "{side.name}" has the levels '
            f"{listed(column.levels)}.{suggest(value, column.levels) or _about_types(side, columns)}"
        )


def _about_types(node: Node, columns: dict[str, Column]) -> str:
    categorical = [name for name in names_in(node) if columns[name].levels]
    return f' "{categorical[0]}" is categorical; `types` in [data] can change that.' if categorical else ""


def _shown(column: Column, row: int) -> str:
    value = float(column.values[row])
    return f'"{column.levels[int(value)]}"' if column.levels else as_text(value)
