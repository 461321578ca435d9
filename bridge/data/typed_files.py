"""Formats whose columns come with types: SPSS, Stata, SAS, Parquet, and R's own."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.data_options import ReadOptions
from ..core.errors import InputError
from ..r.tables import RColumn, RTable
from . import limits
from .header import Header
from .spelling import tidy
from .table import Table, from_frame

STATISTICS_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_statistics_file(path: Path, options: ReadOptions) -> Table:
    import pyreadstat

    suffix = path.suffix.lower()
    reader = getattr(pyreadstat, STATISTICS_READERS[suffix])
    # These files state their own encoding, which only the user overrides.
    settings = {"encoding": options.encoding} if options.encoding != "utf-8" and suffix != ".por" else {}
    catalogue = path.with_suffix(".sas7bcat")
    try:
        _, about = reader(str(path), metadataonly=True, **settings)
        limits.check_shape(path.name, about.number_rows or 0, about.number_columns)
        frame, about = reader(str(path), **settings)
        value_labels = about.variable_value_labels
        if suffix == ".sas7bdat" and catalogue.is_file():
            formats = pyreadstat.read_sas7bcat(str(catalogue), **settings)[1].value_labels
            value_labels = {name: formats[key] for name, key in about.variable_to_label.items() if key in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f'{path.name} cannot be read: {error}. If its text is the cause, set `encoding`, such as "gb18030".'
        ) from None
    return replace(
        from_frame(path.name, frame),
        labels={position: label for position, label in enumerate(about.column_labels) if label},
        value_labels={at: value_labels[name] for at, name in enumerate(about.column_names) if name in value_labels},
    )


def read_parquet(path: Path) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            limits.check_shape(path.name, file.metadata.num_rows, file.metadata.num_columns)
            frame = file.read().to_pandas(integer_object_nulls=True)  # long ids would lose digits as floats
    except pa.ArrowException as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {error}") from None
    return from_frame(path.name, frame.reset_index() if any(frame.index.names) else frame)


def from_r(source: str, table: RTable) -> Table:
    columns = table.columns
    limits.check_shape(source, table.rows, len(columns))
    if not table.rows:
        raise InputError(f"{source} has no rows.")
    return Table(
        Header(source, [tidy(column.name) for column in columns]),
        lambda position: _series(source, columns[position]),
        np.arange(1, table.rows + 1),
        labels={position: column.label for position, column in enumerate(columns) if column.label},
        value_labels={at: column.value_labels for at, column in enumerate(columns) if column.value_labels},
    )


def _series(source: str, column: RColumn) -> pd.Series:
    if column.values is None:
        raise InputError(f'The column "{column.name}" of {source} does not hold one number or text for each row.')
    if column.kind == "numeric":
        return pd.Series(column.values, copy=False)
    if column.kind == "logical":
        return pd.Series(column.values).astype("boolean")
    text = np.array([None, *column.levels], dtype=object)[np.nan_to_num(column.values).astype(int)]
    if column.kind in ("categorical", "ordered"):
        levels = [level for level in column.levels if level is not None]
        return pd.Series(pd.Categorical(text, levels, ordered=column.kind == "ordered"))
    return pd.Series(text, dtype=object)
