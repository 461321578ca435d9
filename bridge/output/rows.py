"""The per-row tables: analysis rows, splits and held-out predictions. They stay out of the report and its JSON."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

from ..core.dataset import Column, Dataset
from ..core.plan import UNTESTED, Draw
from ..evaluate.run import Evaluation
from ..evaluate.validation import Validated
from ..report import spreadsheet_text
from ..schemes import Bootstrap, External

FOLDER = "rows"


def write_rows(evaluation: Evaluation, run_folder: Path) -> None:
    folder, data = run_folder / FOLDER, evaluation.setup.data
    folder.mkdir()
    write_csv(analysis_rows(data.development, data.centres), folder / "analysis.csv")
    for name, stem in file_stems(evaluation).items():
        scheme = evaluation.validated[name].scheme
        if isinstance(scheme, Bootstrap):
            continue
        if isinstance(scheme, External):
            write_csv(analysis_rows(data.externals[name][0], {}), folder / f"analysis-{stem}.csv")
        else:
            write_csv(splits(evaluation, name), folder / f"splits-{stem}.csv")
        write_csv(predictions(evaluation, name), folder / f"predictions-{stem}.csv")


def file_stems(evaluation: Evaluation) -> dict[str, str]:
    """A safe and distinct part of a file name for each validation."""
    stems = [re.sub(r"\W+", "_", name)[:50] for name in evaluation.validated]
    distinct = len({stem.casefold() for stem in stems}) == len(stems)
    return {
        name: stem if distinct else f"{position}-{stem}"
        for position, (name, stem) in enumerate(zip(evaluation.validated, stems, strict=True), 1)
    }


def analysis_rows(dataset: Dataset, centres: dict[str, Column]) -> pd.DataFrame:
    """`.row` is the row's place among those read; `.y` and `.time` are the coded outcome; `.unit` numbers the ids."""
    outcome = dataset.outcome
    coded = {
        ".row": dataset.file_rows,
        ".unit": None if dataset.ids is None else dataset.ids + 1,
        ".time": outcome.time,
        ".y": outcome.y,
    }
    columns = {name: _values(column) for name, column in (centres | dataset.columns).items()}
    return pd.DataFrame({name: values for name, values in coded.items() if values is not None} | columns)


def splits(evaluation: Evaluation, validation: str) -> pd.DataFrame:
    """Each row's fold or, for a drawn training set, its rows in the order drawn and then the test rows."""
    validated, file_rows, parts = evaluation.validated[validation], evaluation.setup.data.development.file_rows, []
    for models, plan in validated.plans:
        owner = {} if validated.scheme.shared else {"model": "".join(models)}
        for repeat, each in enumerate(plan if models else (), 1):
            if isinstance(each, Draw):
                train, test = each.split(0)
                role = pd.Categorical.from_codes(
                    np.repeat([0, 1], [len(train), len(test)]), pd.Index(["train", "test"])
                )
                columns: dict[str, Any] = {"row": file_rows[np.concatenate([train, test])], "set": role}
            else:
                columns = {"row": file_rows, "fold": each.labels + 1}
            parts.append(pd.DataFrame(owner | {"repeat": repeat} | columns))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["repeat", "row"])


def predictions(evaluation: Evaluation, validation: str) -> pd.DataFrame:
    """One line for each model, repeat and tested row."""
    setup, validated = evaluation.setup, evaluation.validated[validation]
    external = validation in setup.data.externals
    file_rows = (setup.data.externals[validation][0] if external else setup.data.development).file_rows
    horizons = setup.external_horizons[validation] if external else setup.brief.refit_horizons
    names = ["score", *([f"risk_at_{each:g}" for each in horizons] if setup.brief.horizons else ["prediction"])]
    models, parts = pd.Index(list(validated.predictions)), []
    for code, (model, repeats) in enumerate(validated.predictions.items()):
        for repeat, each in enumerate(repeats):
            labels = np.zeros(len(file_rows), int) if external else _labels(validated, model, repeat)
            rows = np.flatnonzero(labels != UNTESTED)
            place = {"model": pd.Categorical.from_codes(np.full(len(rows), code), models), "repeat": repeat + 1}
            values = dict(zip(names, each.table[rows].T, strict=True))
            parts.append(pd.DataFrame(place | {"fold": labels[rows] + 1, "row": file_rows[rows]} | values))
    return (
        pd.concat(parts, ignore_index=True)
        if parts
        else pd.DataFrame(columns=["model", "repeat", "fold", "row", *names])
    )


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """At full precision, with a byte-order mark for Excel, and with text that a spreadsheet will not run."""
    arrays = [pyarrow.array(_inert(column), from_pandas=True) for _, column in table.items()]
    with path.open("wb") as file:
        file.write("\ufeff".encode())
        pyarrow.csv.write_csv(pyarrow.table(arrays, [spreadsheet_text(str(name)) for name in table.columns]), file)


def _inert(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if pd.api.types.is_numeric_dtype(column.dtype):
        return column
    return column.map(lambda value: spreadsheet_text(str(value)), na_action="ignore")


def _labels(validated: Validated, model: str, repeat: int) -> Any:
    return next(plan for models, plan in validated.plans if model in models)[repeat].labels


def _values(column: Column) -> Any:
    if column.type == "numeric":
        return column.values
    codes = np.nan_to_num(column.values, nan=-1).astype(int)
    return pd.Categorical.from_codes(codes, pd.Index(column.levels if column.type != "logical" else ("FALSE", "TRUE")))
