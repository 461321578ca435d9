"""The final models: saving them, opening them and applying them to new rows."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import JsonValue

from ..core.data_options import ReadOptions
from ..core.errors import InputError, suggest
from ..core.record import Record
from ..core.result.data import ColumnSummary
from ..data.new_rows import NewRows, read_new_rows
from ..data.read import VALUE_OPTIONS, options_for_second_table
from ..evaluate.finals import apply_saved
from ..evaluate.run import Evaluation
from ..models import KINDS
from ..r import pool
from .stored import read_record

FOLDER = "models"
_INDEX = "models.json"


class SavedModel(Record):
    name: str
    kind: str
    file: str
    sha256: str
    columns: list[str]


class ModelIndex(Record):
    format_version: Literal[1] = 1
    selected: str | None
    horizons: list[float]
    imputed: bool
    reading: dict[str, JsonValue]  # how the study's values were written, such as 999 for missing
    columns: list[ColumnSummary]
    models: list[SavedModel]


@dataclass(frozen=True)
class SavedModels:
    index: ModelIndex
    contents: dict[str, bytes]  # by file

    @classmethod
    def of(cls, evaluation: Evaluation) -> "SavedModels":
        findings, models, contents = evaluation.findings, [], {}
        for position, model in enumerate(findings.models, 1):
            if (saved := evaluation.finals[model.name].saved) is not None:
                file = f"{position}-{model.kind}{KINDS[model.kind].saved_suffix}"
                digest = hashlib.sha256(saved).hexdigest()
                models.append(
                    SavedModel(name=model.name, kind=model.kind, file=file, sha256=digest, columns=model.predictors)
                )
                contents[file] = saved
        needed = {column for model in models for column in model.columns}
        index = ModelIndex(
            selected=findings.selected,
            horizons=findings.study.horizons,
            imputed=findings.data.imputed,
            reading=evaluation.setup.study.settings.data.model_dump(mode="json", include=set(VALUE_OPTIONS)),
            columns=[each for each in findings.data.columns if each.name in needed],
            models=models,
        )
        return cls(index, contents)

    @classmethod
    def read(cls, run_folder: Path) -> "SavedModels":
        folder = run_folder / FOLDER
        if not (folder / _INDEX).is_file():
            raise InputError(f"{run_folder} holds no saved models. A run saves them unless its format is json alone.")
        index, contents = read_record(ModelIndex, folder / _INDEX), {}
        for model in index.models:
            path = folder / Path(model.file).name
            contents[model.file] = path.read_bytes() if path.is_file() else b""
            if hashlib.sha256(contents[model.file]).hexdigest() != model.sha256:
                raise InputError(f"{path} is missing, or is not the model that {_INDEX} describes.")
        return cls(index, contents)

    def write(self, run_folder: Path) -> None:
        folder = run_folder / FOLDER
        folder.mkdir()
        (folder / _INDEX).write_text(self.index.model_dump_json(indent=1), encoding="utf-8")
        for file, content in self.contents.items():
            (folder / file).write_bytes(content)

    def predict(self, read: ReadOptions, name: str | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows as read, and for each its prediction or the reason for none."""
        model, horizons = self._named(name), self.index.horizons
        read = options_for_second_table(ReadOptions.model_validate(self.index.reading), read)
        with pool.lane() as lane:
            rows = read_new_rows(read, [each for each in self.index.columns if each.name in model.columns], lane)
            reasons = self._unusable(rows)
            usable = np.flatnonzero(reasons == "")
            responses = np.full((len(reasons), len(horizons) or 1), np.nan)
            if len(usable):
                columns = {key: column.take(usable) for key, column in rows.columns.items()}
                found = lane.submit(
                    apply_saved, KINDS[model.kind], self.contents[model.file], columns, len(usable)
                ).result()
                responses[usable] = found.responses[:, : responses.shape[1]]
                reasons[usable[np.isnan(responses[usable]).any(axis=1)]] = (
                    "its stratum was not among the development rows, or their follow-up ends before the horizon"
                    if horizons
                    else "the model has no valid prediction for these values"
                )
                reasons[usable[np.isnan(found.score)]] = "a term meets a level or value that the model has not seen"
        table = {"prediction": responses[:, 0]}
        if horizons:
            table["horizon"] = np.full(len(reasons), horizons[0])
            table |= {
                f"prediction_at_{each:g}": responses[:, position] for position, each in enumerate(horizons) if position
            }
        return rows.table, pd.DataFrame(table | {"reason": [each or None for each in reasons]}, index=rows.table.index)

    def _named(self, name: str | None) -> SavedModel:
        models = {each.name: each for each in self.index.models}
        name = name or self.index.selected or (next(iter(models)) if len(models) == 1 else None)
        if name not in models:
            problem = (
                "No model was selected, so name one."
                if name is None
                else f'Unknown model "{name}".{suggest(name, models)}'
            )
            raise InputError(f"{problem} The models are {', '.join(models)}.")
        return models[name]

    def _unusable(self, rows: NewRows) -> np.ndarray[tuple[int], np.dtype[np.object_]]:
        reasons = np.full(len(rows.table), "", object)
        if not self.index.imputed:
            for key, column in reversed(rows.columns.items()):
                reasons[np.isnan(column.values)] = f'"{key}" is missing'
        for row, problem in rows.problems.items():
            reasons[row] = problem
        return reasons
