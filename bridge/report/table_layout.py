"""Fits a table to the page: decimal points lined up, column widths set, and a wide table cut into parts."""

import math
import re
from dataclasses import replace
from typing import NamedTuple
from unicodedata import east_asian_width

from .document import TEXT_WIDTH, Cell, Row, Table
from .numbers import THOUSANDS
from .text import Words, plain

_EM = 2.9  # millimetres: the tables' 8 pt type, with a little to spare
_GUTTER = 3.0
_WHOLE_PART = re.compile(r"[<>≈]?−?\d[\d\u202f]*")
_AS_WIDE_AS_A_DIGIT = "\u2007"


class _Need(NamedTuple):
    least: float
    ideal: float


def fitted(table: Table, words: Words, *, split: bool = True) -> list[Table]:
    table = _aligned(table)
    needs = [_need(table, index) for index in range(len(table.columns))]
    groups = _column_groups(needs) if split else [range(1, len(needs))]
    parts = [_part(table, [0, *group], needs) for group in groups]
    if len(parts) == 1:
        return parts
    return [
        replace(part, caption=words("format.part", caption=table.caption, part=index, parts=len(parts)))
        for index, part in enumerate(parts, 1)
    ]


def _cells(table: Table, column: int) -> list[Cell]:
    return [row[column] for row in table.rows if len(row) > 1]


def _whole_part(cell: Cell) -> str:
    match = _WHOLE_PART.match(plain(cell.text))
    return match[0] if match else ""


def _aligned(table: Table) -> Table:
    longest = [
        max(map(_whole_part, _cells(table, index)), key=len, default="") if column.numeric else ""
        for index, column in enumerate(table.columns)
    ]

    def padded(cell: Cell, widest: str) -> Cell:
        lacking = widest[: len(widest) - max(1, len(_whole_part(cell)))]
        return replace(cell, padding="".join(each if each == THOUSANDS else _AS_WIDE_AS_A_DIGIT for each in lacking))

    return replace(table, rows=[list(map(padded, row, longest)) for row in table.rows])


def _character_width(character: str) -> float:
    if east_asian_width(character) in "WF":
        return 1.0
    if character in " \u00a0\u202f.,:;()'ijlft":
        return 0.3
    return 0.85 if character in "mwMW%" else 0.66 if character.isupper() else 0.58


def _width(text: str) -> float:
    return _EM * max(sum(map(_character_width, line)) for line in text.split("\n"))


def _need(table: Table, index: int) -> _Need:
    column = table.columns[index]
    header = plain(column.header)
    body = max(
        (
            _width(cell.padding + plain(cell.text)) + 3 * cell.indented + 2 * bool(cell.note)
            for cell in _cells(table, index)
        ),
        default=0,
    )
    bold = 1.08
    longest_word = bold * max(map(_width, header.split()), default=0)
    unbroken = body if column.numeric else min(body, 20 if index else 30)
    least = max(unbroken, min(longest_word, 22))
    return _Need(least + _GUTTER, max(least, min(bold * body, 110), min(bold * _width(header), 42)) + _GUTTER)


def _column_groups(needs: list[_Need]) -> list[range]:
    """The fewest even groups that fit beside the first column."""
    others = len(needs) - 1
    for parts in range(1, others + 1):
        size = math.ceil(others / parts)
        groups = [range(start, min(start + size, others + 1)) for start in range(1, others + 1, size)]
        if all(needs[0].least + sum(needs[index].least for index in group) <= TEXT_WIDTH for group in groups):
            break
    return groups


def _widths(needs: list[_Need]) -> list[float]:
    least, ideal = (sum(each) for each in zip(*needs, strict=True))
    if ideal <= TEXT_WIDTH:
        return [need.ideal + (TEXT_WIDTH - ideal) / len(needs) for need in needs]
    # The narrowest wants are met first, so that one long label wraps before many short ones do.
    widths, spare = [need.least for need in needs], max(0, TEXT_WIDTH - least)
    by_want = sorted(range(len(needs)), key=lambda index: needs[index].ideal - needs[index].least)
    for served, index in enumerate(by_want):
        given = min(needs[index].ideal - needs[index].least, spare / (len(needs) - served))
        widths[index] += given
        spare -= given
    return widths


def _part(table: Table, kept: list[int], needs: list[_Need]) -> Table:
    widths = _widths([needs[index] for index in kept])
    columns = [
        replace(table.columns[index], width=round(100 * width / sum(widths), 2))
        for index, width in zip(kept, widths, strict=True)
    ]
    rows: list[Row] = []
    for row in table.rows:
        cells = [row[index] for index in kept] if len(row) > 1 else row
        if any(cell.text for cell in cells[1:]) or not any(cell.text for cell in row[1:]):
            rows.append(cells)
    return replace(table, columns=columns, rows=rows)
