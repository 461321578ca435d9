"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from ..core.data_options import ReadOptions
from ..core.errors import InputError, suggest
from . import limits
from .grid import Row, find_header, from_rows, read_head
from .spelling import as_text, fold, listed
from .table import Table


def read_workbook(path: Path, options: ReadOptions, wanted: Collection[str]) -> Table:
    limits.hold_to(limits.WORKBOOK_BYTES, path.stat().st_size, path.name, "bytes")
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            limits.hold_to(limits.FILE_BYTES, unpacked, path.name, "bytes once unpacked")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheet = _choose_sheet(book, path.name, options, wanted)
            limits.check_shape(path.name, sheet.height, sheet.width)
            table = from_rows(path.name, _rows(sheet, options), wanted, options)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}. Save it again as xlsx or CSV.") from None
    return replace(table, decimal_seen=None)  # number cells say nothing of how the text cells were typed


def _choose_sheet(book: CalamineWorkbook, source: str, options: ReadOptions, wanted: Collection[str]) -> CalamineSheet:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        asked = str(options.sheet)
        found = [name for name in names if fold(name) == fold(asked)]
        if not found and asked.isdecimal() and 1 <= int(asked) <= len(names):
            found = [names[int(asked) - 1]]
        if not found:
            raise InputError(f'{source} has no sheet "{asked}". Its sheets are {listed(names)}.{suggest(asked, names)}')
        return book.get_sheet_by_name(found[0])
    sheets = [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.height]
    if not sheets:
        raise InputError(f"{source} is empty.")
    held = [find_header(read_head(_rows(sheet, options), options), wanted, options)[1] for sheet in sheets]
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
            return repr(cell).removesuffix(".0").replace(".", options.decimal or ".")
        return cell if isinstance(cell, str) else as_text(cell)

    return ([text(cell) for cell in row] for row in sheet.iter_rows())
