"""Reads RDS files and the data sets of R packages. These functions run in a worker."""

from dataclasses import dataclass
from typing import Any

from ..core.arrays import Floats
from ..core.errors import InputError, suggest
from .session import Script, require

_SCRIPT = Script(__file__, "tables.R")


@dataclass(frozen=True)
class RColumn:
    name: str
    kind: str  # numeric, logical, character, date, categorical, ordered or unusable
    values: Floats | None  # where there are levels, positions in them from 1
    levels: list[str | None]
    label: str | None
    value_labels: dict[float | str, str]


@dataclass(frozen=True)
class RTable:
    rows: int
    columns: list[RColumn]


def read_rds(path: str, name: str, most_cells: int) -> RTable:
    return _table(_SCRIPT("read_rds", path, most_cells), name)


def read_data_set(package: str, name: str, most_cells: int) -> RTable:
    found = _SCRIPT("read_data_set", package, name, most_cells)
    if "no_package" in found:
        require([package])
    if "known" in found:
        raise InputError(f'The R package {package} has no data set "{name}".{suggest(name, found["known"])}')
    return _table(found, f"{package}::{name}")


def _table(result: dict[str, Any], source: str) -> RTable:
    if "error" in result:
        raise InputError(f"R cannot read {source} as a table: {result['error'][0]}.")
    table = result["value"]
    columns = [
        RColumn(
            name or "",
            column["kind"][0],
            column["values"],
            column["levels"],
            next(iter(column["label"]), None),
            dict(zip(column["codes"].tolist(), column["code_labels"], strict=True)),
        )
        for name, column in zip(table["names"], table["columns"], strict=True)
    ]
    return RTable(int(table["rows"][0]), columns)
