"""CSV, TSV and the like, plain or gzipped."""

import csv
import gzip
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from io import BufferedIOBase
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from ..core.data_options import ReadOptions
from ..core.errors import InputError
from ..core.messages import Message, message
from . import limits
from .grid import HEAD_ROWS, Row, find_header, from_rows
from .table import Table

_SEPARATORS = ("\t", ";", ",", "|", " ")  # where several fit equally well, the first is taken
_END = "\ufffe"  # no text holds it, so only an open quote can make it part of another row


def read_delimited(path: Path, options: ReadOptions, wanted: Collection[str]) -> Table:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    warnings: list[Message] = []
    try:
        with opener(path, "rb") as raw:
            height = _count_lines(raw, path.name)
        with opener(path, "rt", encoding=options.encoding) as file:
            lines = _lines(file, path.name)
            head = list(islice(lines, HEAD_ROWS + min(options.header_row or 0, limits.ROWS)))
            head[:1] = [line.removeprefix("\ufeff") for line in head[:1]]
            if any("\0" in line for line in head):
                raise UnicodeError
            separator = options.separator or max(_SEPARATORS, key=lambda each: _fit(head, each, wanted, options))
            rows = _rows(chain(head, lines), separator, path.name, warnings)
            table = from_rows(path.name, rows, height, wanted, options)
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {options.encoding} text. Set `encoding` in [data]: Chinese Excel saves CSV as "
            '"gb18030", Western Excel as "cp1252", and Unicode Text is "utf-16".'
        ) from None
    except LookupError:
        raise InputError(f'encoding = "{options.encoding}" is not a text encoding. Try "utf-8" or "gb18030".') from None
    # Semicolons come from places that write decimal commas, where 1.234 is over a thousand.
    decimal_seen = table.decimal_seen or ("," if separator == ";" else None)
    return replace(table, decimal_seen=decimal_seen, warnings=(*table.warnings, *warnings))


def _count_lines(file: BufferedIOBase, source: str) -> int:
    """A first pass that keeps nothing, so that a file past the limits costs no memory."""
    size = feeds = returns = 0
    while piece := file.read(1 << 22):
        size, feeds, returns = size + len(piece), feeds + piece.count(b"\n"), returns + piece.count(b"\r")
        limits.hold_to(limits.FILE_BYTES, size, source, "bytes")
        limits.hold_to(limits.ROWS, max(feeds, returns) - 1, source, "rows")
    return max(feeds, returns)


def _lines(file: TextIO, source: str) -> Iterator[str]:
    while line := file.readline(limits.LINE_CHARACTERS + 1):
        limits.hold_to(limits.LINE_CHARACTERS, len(line), source, "characters on one line")
        yield line


def _rows(lines: Iterable[str], separator: str, source: str, warnings: list[Message]) -> Iterator[Row]:
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    count = 0
    try:
        held = next(reader)
        last_line = reader.line_num
        for row in reader:
            yield held
            held, count = row, count + 1
            if reader.line_num > last_line + 1 and not warnings and _swallows_rows(row, separator):
                warnings.append(message("rows_in_quotes", serious=True, source=source, line=last_line + 1))
            last_line = reader.line_num
    except csv.Error:
        held = []
    if held != [_END]:
        raise InputError(f"Line {count + 1} of {source} opens a quote that is never closed.")


def _swallows_rows(row: Row, separator: str) -> bool:
    """Two stray quotes in one column make a single cell of the rows between them."""
    return len(row) > 2 and any(0 < cell.count("\n") * (len(row) - 1) == cell.count(separator) for cell in row)


def _fit(head: list[str], separator: str, wanted: Collection[str], options: ReadOptions) -> tuple[int, bool, int]:
    """The study's names that this separator uncovers, then whether it splits, then the rows that it splits alike."""
    if not any(separator in line for line in head) and separator != "\t":
        return -1, False, 0
    try:
        rows = list(csv.reader(head, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return -1, False, 0
    at, held = find_header(rows, wanted, options)
    width = len(rows[at]) if at < len(rows) else 0
    alike = sum(len(row) == width for row in rows[at:])
    if separator == " " and 2 * alike <= len(rows[at:]):  # the words of a title are not a header
        return -1, False, 0
    return held, width > 1 and (separator != " " or held > 0 or alike == len(rows)), alike
