"""Tables as CSV files that Excel opens as they are."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...core.result import Findings
from ..document import Cell, Document, Table
from ..numbers import NO_BREAK, THOUSANDS
from ..text import one_line

_NUMBER = re.compile(r"[-+−]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_STARTS_A_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_QUANTITY = ("metric", "horizon", "threshold", "value", "lower", "upper", "se", "method")
_ESTIMATE = ("validation", "model", "group", *_QUANTITY, "optimism", "reason")
_DIFFERENCE = ("validation", "model", "reference", *_QUANTITY)
_COEFFICIENT = ("term", "estimate", "se", "lower", "upper", "p_value")


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it. A plain number is left alone."""
    return f"'{text}" if _STARTS_A_FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_spreadsheets(document: Document, findings: Findings, folder: Path) -> list[Path]:
    sheets: dict[str, list[Sequence[object]]] = {
        f"table-{table.number:02}-{table.name}": _printed(table) for table in document.every(Table)
    }
    sheets["estimates"] = [_ESTIMATE, *(_fields(each, _ESTIMATE) for each in findings.estimates)]
    sheets["differences"] = [_DIFFERENCE, *(_fields(each, _DIFFERENCE) for each in findings.differences)]
    sheets["coefficients"] = [
        ("model", *_COEFFICIENT),
        *([model.name, *_fields(each, _COEFFICIENT)] for model in findings.models for each in model.coefficients),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    return [_write(folder / f"{name}.csv", rows) for name, rows in sheets.items() if len(rows) > 1]


def _fields(record: object, names: Sequence[str]) -> list[object]:
    return [getattr(record, name) for name in names]


def _text(text: str) -> str:
    return one_line(text).replace(THOUSANDS, "").replace(NO_BREAK, " ")


def _printed(table: Table) -> list[Sequence[object]]:
    def shown(cell: Cell) -> str:
        text = _text(cell.text)
        if cell.note:
            return f"{text} [{table.footnotes[cell.note]}]"
        return text.replace("−", "-") if _NUMBER.fullmatch(text) else text

    rows = [[_text(column.header) for column in table.columns], *(list(map(shown, row)) for row in table.rows)]
    rows += [[f"[{letter}] {one_line(note)}"] for note, letter in table.footnotes.items()]
    return [row + [""] * (len(table.columns) - len(row)) for row in rows]


def _write(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    # Excel reads UTF-8 only where a byte-order mark announces it.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )
    return path
