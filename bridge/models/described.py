"""Turns what an R kind says of its fit into the fields of a ModelSummary.

R has no scalars, so a name's suffix says what was meant: `_list` a list, `_rows` a table of equal columns to turn
into records, `_map` a table of `name` and `value`, `_each` a list of such descriptions, and none a single value.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.messages import message
from .engine import Note


def details_from_r(described: dict[str, Any], notes: Iterable[Note]) -> dict[str, Any]:
    details = _decoded(described)
    separated = {note.name for note in notes if note.code == "separation"}
    for row in details.get("coefficients", ()):
        if np.isnan(row["estimate"]):
            row["reason"] = message("aliased_coefficient")
        elif row["term"] in separated:
            row.update(lower=None, upper=None, p_value=None, reason=message("separated_coefficient"))
    for field in ("criteria_reason", "nomogram_reason"):
        if field in details:
            details[field] = message(details[field])
    if "notes" in details:
        details["notes"] = [message(code) for code in details["notes"]]
    return details


def _decoded(described: dict[str, Any]) -> dict[str, Any]:
    decoded: dict[str, Any] = {}
    for key, value in described.items():
        field, _, shape = key.rpartition("_")
        if value is None:
            continue
        if shape == "list":
            decoded[field] = _listed(value)
        elif shape == "rows":
            columns = {name: _listed(column) for name, column in value.items() if column is not None}
            decoded[field] = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        elif shape == "map":
            decoded[field] = dict(zip(value["name"], _listed(value["value"]), strict=True))
        elif shape == "each":
            decoded[field] = [_decoded(each) for each in value]
        else:
            decoded[key] = _decoded(value) if isinstance(value, dict) else _listed(value)[0]
    return decoded


def _listed(values: Any) -> list[Any]:
    return list(values.tolist() if isinstance(values, np.ndarray) else values)
