"""Reads a table from wherever the study says it is."""

import os
import re
import zlib
from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path

import pandas as pd

from ..core.data_options import ReadOptions
from ..core.errors import InputError, suggest
from ..r import tables as r_tables
from . import limits, typed_files
from .delimited import read_delimited
from .spelling import fold
from .subgroup import subgroup_of
from .table import Table, from_frame

_DATA_SET = re.compile(r"([A-Za-z][\w.]*)::([\w.]+)")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_OTHER_FORMATS = (".rda", ".rdata", ".zip", ".rar", ".7z", ".json", ".pdf", ".doc", ".docx", ".feather", ".pkl")
_GRID = "a text file or a workbook"
VALUE_OPTIONS = ("encoding", "missing_values", "missing_by_column", "decimal")
_LAYOUT = {"sheet": "a workbook", "separator": "a text file", "header_row": _GRID, "skip_rows": _GRID}


def read_table(options: ReadOptions, wanted: Iterable[str], lane: Executor) -> Table:
    """`wanted` are the column names that the study uses. They show where the header is, and on which sheet."""
    return subgroup_of(_read_whole(options, [*wanted, *options.where], lane), options)


def _read_whole(options: ReadOptions, wanted: Iterable[str], lane: Executor) -> Table:
    source = options.source
    if isinstance(source, pd.DataFrame):
        _refuse_layout(options, "a DataFrame")
        return from_frame("DataFrame", source)
    if source is None:
        raise InputError('The option "source" is missing from [data].')
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"The data must be a path, an R data set or a pandas DataFrame, not {type(source).__name__}.")
    if isinstance(source, str) and (data_set := _DATA_SET.fullmatch(source.strip())):
        _refuse_layout(options, source)
        found = lane.submit(r_tables.read_data_set, data_set[1], data_set[2], limits.CELLS).result()
        return typed_files.from_r(data_set[0], found)
    path = Path(source).expanduser()
    try:
        return _read_file(path, options, {fold(name) for name in wanted}, lane)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def _read_file(path: Path, options: ReadOptions, wanted: set[str], lane: Executor) -> Table:
    if not path.exists():
        beside = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(f"The data file {path} does not exist.{suggest(path.name, beside)}")
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    limits.hold_to(limits.FILE_BYTES, path.stat().st_size, path.name, "bytes")
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path.name} is not a format that foldbridge reads. Save the table as CSV, xlsx or RDS.")
    if suffix in _WORKBOOKS:
        from .workbook import read_workbook

        _refuse_layout(options, path.name, "sheet", "header_row", "skip_rows")
        return read_workbook(path, options, wanted)
    if suffix not in (".rds", ".parquet", ".pq", *typed_files.STATISTICS_READERS):
        _refuse_layout(options, path.name, "separator", "header_row", "skip_rows")
        return read_delimited(path, options, wanted)
    _refuse_layout(options, path.name)
    if suffix == ".rds":
        found = lane.submit(r_tables.read_rds, str(path.resolve()), path.name, limits.CELLS).result()
        return typed_files.from_r(path.name, found)
    if suffix in typed_files.STATISTICS_READERS:
        return typed_files.read_statistics_file(path, options)
    return typed_files.read_parquet(path)


def options_for_second_table(main: ReadOptions, own: ReadOptions) -> ReadOptions:
    """The subgroup, and the way that values are written, carry over from the main table. Its layout does not."""
    shared = {name: getattr(main, name) for name in ("source", "where", *VALUE_OPTIONS)}
    return own.model_copy(update={name: shared[name] for name in shared.keys() - own.model_fields_set})


def _refuse_layout(options: ReadOptions, source: str, *applicable: str) -> None:
    for name, needed in _LAYOUT.items():
        if name not in applicable and getattr(options, name) not in (None, ()):
            raise InputError(f"`{name}` would have no effect on {source}: it is for {needed}.")
