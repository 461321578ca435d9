"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from ..core.data_options import ReadOptions
from ..core.errors import InputError, suggest
from . import limits
from .grid import Row, find_header, from_rows, read_head
from .spelling import as_text, fold, listed
from .table import Table

_EXTENT = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_workbook(path: Path, options: ReadOptions, wanted: Collection[str]) -> Table:
    limits.hold_to(limits.WORKBOOK_BYTES, path.stat().st_size, path.name, "bytes")
    try:
        if zipfile.is_zipfile(path):
            _check_archive(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheet = _choose_sheet(book, path.name, options, wanted)
            return from_rows(path.name, _rows(sheet, options), sheet.height, wanted, options)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}. Save it again as xlsx or CSV.") from None


def _check_archive(path: Path) -> None:
    """One stray cell in a far corner makes a sheet as large as the rectangle that reaches it."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.hold_to(limits.FILE_BYTES, unpacked, path.name, "bytes once unpacked")
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = _EXTENT.search(member.read(4096))
            if corner:
                columns = sum(26**place * (letter - ord("@")) for place, letter in enumerate(reversed(corner[1])))
                sheet = f"A sheet of {path.name} reaches cell {(corner[1] + corner[2]).decode()}, so it"
                limits.check_shape(sheet, int(corner[2]), columns)


def _choose_sheet(book: CalamineWorkbook, source: str, options: ReadOptions, wanted: Collection[str]) -> CalamineSheet:
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        asked = str(options.sheet)
        found = [name for name in names if fold(name) == fold(asked)]
        if not found and asked.isdecimal() and 1 <= int(asked) <= len(names):
            found = [names[int(asked) - 1]]
        if not found:
            raise InputError(f'{source} has no sheet "{asked}". Its sheets are {listed(names)}.{suggest(asked, names)}')
        return load(found[0])
    sheets = [sheet for sheet in map(load, names) if sheet.height]
    if not sheets:
        raise InputError(f"{source} is empty.")
    held = [find_header(read_head(_rows(sheet, options), options), wanted, options)[1] for sheet in sheets]
    if not any(held):
        return max(sheets, key=lambda sheet: sheet.height * sheet.width)
    best = [sheet for sheet, count in zip(sheets, held, strict=True) if count == max(held)]
    if len(best) > 1:
        raise InputError(
            f"{source} has several sheets that could hold the data: {listed(sheet.name for sheet in best)}. "
            "Name one with `sheet` in [data]."
        )
    return best[0]


def _rows(sheet: CalamineSheet, options: ReadOptions) -> Iterator[Row]:
    def text(cell: object) -> str:
        if isinstance(cell, float):
            digits = repr(cell).removesuffix(".0")
            if _LIKE_THOUSANDS.fullmatch(digits):  # only a cell typed as text leaves that in doubt
                digits += "0"
            return digits.replace(".", options.decimal or ".")
        return cell if isinstance(cell, str) else as_text(cell)

    return ([text(cell) for cell in row] for row in sheet.iter_rows())
