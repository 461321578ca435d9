"""Makes a table from rows of text, as a delimited file or a sheet gives them: finds the header, drops what is empty."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..core.arrays import Ints
from ..core.data_options import ReadOptions
from ..core.errors import InputError
from ..core.messages import Message, message
from . import limits
from .header import Header
from .numbers import decimal_mark_of
from .spelling import PADDING, brief, fold, tidy
from .table import Table

Row = list[str]

HEAD_ROWS = 50  # the header is looked for in these
_FEWEST_HEAD_ROWS = 8  # of a very wide table
_BLOCK_CELLS = 20_000
_SAMPLE_CELLS = 20_000
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|合计|总计|小计|总和|平均值?|均值):?")


def find_header(head: Sequence[Row], wanted: Collection[str], options: ReadOptions) -> tuple[int, int]:
    """The header's position among the first rows, and how many of the wanted names (folded) it holds."""
    if not options.header_row:
        head = head[: max(_FEWEST_HEAD_ROWS, _SAMPLE_CELLS // max([1, *map(len, head)]))]
    held = [len({fold(cell) for cell in row}.intersection(wanted)) if _has_words(row) else 0 for row in head]
    if options.header_row:
        at = options.header_row - 1
        return at, held[at] if at < len(held) else 0
    filled = [sum(bool(cell.strip(PADDING)) for cell in row) for row in head]
    if any(held):
        at = max(range(len(head)), key=lambda row: (held[row], filled[row]))
        return at, held[at]
    return next((row for row, count in enumerate(filled) if 2 * count > max(filled)), 0), 0


def read_head(rows: Iterator[Row], options: ReadOptions) -> list[Row]:
    return list(islice(rows, max(HEAD_ROWS, min(options.header_row or 0, limits.ROWS))))


def from_rows(source: str, rows: Iterator[Row], height: int, wanted: Collection[str], options: ReadOptions) -> Table:
    head = read_head(rows, options)
    at, _ = find_header(head, wanted, options)
    names = [tidy(cell) for cell in head[at]] if at < len(head) else []
    if not any(names):
        raise InputError(f"{source} has no column names on line {at + 1}." if at else f"{source} is empty.")
    width = len(names)
    limits.check_shape(source, height - at - 1, width)
    body, first = chain(head[at + 1 :], rows), at + 2
    blocks, numbers = [], []
    widths: Counter[int] = Counter()
    skipped = np.array(options.skip_rows, dtype=np.int64)
    while block := list(islice(body, max(1, _BLOCK_CELLS // width))):
        lines = np.arange(first, first + len(block))
        kept = ~np.isin(lines, skipped)
        if set(map(len, block)) != {width}:
            widths.update(_square(source, block, first, width, options))
        text = pc.utf8_trim(pa.array(list(chain.from_iterable(block)), pa.large_string()), PADDING)
        kept &= pc.binary_length(text).to_numpy().reshape(-1, width).any(axis=1)
        blocks.append(text if kept.all() else text.filter(np.repeat(kept, width)))
        numbers.append(lines[kept])
        first += len(block)
    if not sum(map(len, numbers)):
        raise InputError(f"{source} has no rows below its header, which is on line {at + 1}.")
    cells, sheet_rows = pa.concat_arrays(blocks), np.concatenate(numbers)
    count = _count_data_rows(source, cells, sheet_rows, width)
    starts = np.arange(count) * width

    def column(position: int) -> pa.Array:
        return cells.take(pa.array(starts + position))

    return Table(
        Header(source, names),
        lambda position: pd.Series(pd.arrays.ArrowExtensionArray(column(position))),
        np.arange(1, count + 1),
        sheet_rows[:count],
        column,
        decimal_mark_of(cells[:_SAMPLE_CELLS]),
        warnings=tuple(_about_uneven_rows(source, widths, names, count)),
    )


def _has_words(row: Row) -> bool:
    return any(map(str.isalpha, "".join(row)))


def _square(source: str, block: list[Row], first: int, width: int, options: ReadOptions) -> Iterator[int]:
    """Gives every row the header's width, and yields the width of each that had another."""
    for line, row in enumerate(block, first):
        if len(row) != width and line not in options.skip_rows:
            if any(cell.strip(PADDING) for cell in row[width:]):
                raise InputError(
                    f"Line {line} of {source} has {len(row)} cells, but the header has {width}. Put quotes around a "
                    "value that holds the separator, or set `separator`, `header_row` or `skip_rows` in [data]."
                )
            if len(row) > 1 and any(row):
                yield len(row)
        row[width:] = []
        row += [""] * (width - len(row))


def _about_uneven_rows(source: str, widths: Counter[int], names: list[str], rows: int) -> Iterator[Message]:
    """A cell too few or too many may have shifted its neighbours. A separator after every row is only a habit."""
    named = max(position for position, name in enumerate(names, 1) if name)
    if short := sum(count for width, count in widths.items() if width < named):
        yield message("short_rows", source=source, rows=short)
    if 0 < (long := sum(count for width, count in widths.items() if width > len(names))) < rows:
        yield message("long_rows", serious=True, source=source, rows=long)


def _count_data_rows(source: str, cells: pa.Array, sheet_rows: Ints, width: int) -> int:
    """Leaves out the notes under the table, and refuses a row of totals, which would pass for a patient."""

    def filled(row: int) -> list[str]:
        return [cell for cell in cells[row * width : (row + 1) * width].to_pylist() if cell]

    count = len(sheet_rows)
    for row in range(count - 1, max(0, count - HEAD_ROWS), -1):
        if width < 2 or len(words := filled(row)) > 1 or not _has_words(words):
            break
        if sheet_rows[row] > sheet_rows[row - 1] + 1:  # an empty row sets them apart
            count = row
    for row in range(max(0, count - 5), count):
        label = filled(row)[0]
        if _SUMMARY.fullmatch(fold(label)) and pc.sum(pc.equal(cells, label)).as_py() == 1:
            raise InputError(
                f'Line {sheet_rows[row]} of {source} starts with "{brief(label)}", so it looks like a summary of the '
                f"rows above. Leave it out with skip_rows = [{sheet_rows[row]}] in [data]."
            )
    return count
