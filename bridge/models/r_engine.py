"""The engine of every kind that R fits. The kind's own work is in its R file."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.dataset import Column, Dataset, Formula
from ..core.errors import InputError
from ..core.plan import Split
from ..core.predictions import Predictions
from ..core.result.models import Nomogram
from ..r.fitters import FITTERS
from ..r.session import RError, Script
from .described import details_from_r
from .engine import Context, Engine, FinalFit, Note, Refit, Routes

DESIGN = Script(__file__, "design.R")
MODEL = Script(__file__, "r_engine.R", [DESIGN, FITTERS])
FEATURES = Script(__file__, "features.R", [MODEL])
LINEAR = Script(__file__, "linear.R", [MODEL])
REGRESSION = Script(__file__, "regression.R", [Script(__file__, "quick.R", [LINEAR], busy=True)])
_NOMOGRAM = Script(__file__, "nomogram.R", [LINEAR])


class REngine(Engine):
    def __init__(
        self, kind: str, script: Script, options: dict[str, Any], formula: Formula, context: Context, inner_folds: int
    ) -> None:
        self._context, self._inner_folds, self._script = context, inner_folds, script
        script.load()
        right = {"source": formula.right, "columns": list(formula.columns), "plain": formula.plain}
        settings = {
            "outcome": context.dataset.outcome.type,
            "impute": context.impute,
            "sample_kind": context.sample_kind,
        }
        try:
            bound = MODEL("bind_model", kind, options, right, settings, context.frame)
        except RError as error:
            reason = str(error).partition(": ")[2]  # without the name of the R function
            raise InputError(f"The formula {formula.text} cannot be used with {kind}: {reason}") from None
        self.model = bound["model"]
        self._columns = tuple(bound["columns"])
        self.quick_routes, self._stratified = tuple(bound["routes"] or ()), bool(bound["is_stratified"][0])

    @property
    def columns(self) -> tuple[str, ...]:
        return self._columns

    def refit(self, train: Ints, test: Ints, seed: int, horizons: Sequence[float]) -> Refit:
        folds = self._folds(train, seed)
        return _refit_from_r(MODEL("refit", self.model, train + 1, test + 1, seed, _floats(horizons), folds))

    def quick_refits(self, splits: Sequence[Split], horizons: Sequence[float], routes: Routes) -> list[Refit | None]:
        rows = len(self._context.dataset)
        trains = [_from_one(train) for train, _ in splits]
        tests = [None if len(test) == rows else _from_one(test) for _, test in splits]
        found = REGRESSION("quick_refits", self.model, trains, tests, _floats(horizons), routes)
        return [None if each is None else _refit_from_r(each) for each in found]

    def within(self, rows: Ints) -> Engine:
        smaller = copy(self)
        smaller.model = REGRESSION.handle("within_rows", self.model, rows + 1)
        return smaller

    def leave_one_out(self) -> Predictions:
        return self._left_out

    def fit_all(self, seed: int, horizons: Sequence[float]) -> FinalFit:
        rows = np.arange(len(self._context.dataset))
        fitted = MODEL("fit_all", self.model, seed, _floats(horizons), self._folds(rows, seed))
        if "saved" not in fitted:
            return FinalFit(None, notes=notes_from_r(fitted))
        notes = notes_from_r(fitted)
        return FinalFit(
            fitted["saved"], details_from_r(fitted["details"], notes), notes, Predictions(fitted["predictions"])
        )

    def strata(self, dataset: Dataset) -> Ints | None:
        if not self._stratified:
            return None
        return self._own_strata if dataset is self._context.dataset else self._strata_of(dataset)

    def design_probe(self) -> Floats | None:
        probe: Floats | None = REGRESSION("design_probe", self.model)
        return probe

    def spans(self, probes: Floats) -> list[bool]:
        return list(REGRESSION("spans", self.model, probes).tolist())

    @cached_property
    def _left_out(self) -> Predictions:
        return Predictions(self._script("leave_one_out", self.model))

    @cached_property
    def _own_strata(self) -> Ints:
        return self._strata_of(self._context.dataset)

    def _strata_of(self, dataset: Dataset) -> Ints:
        codes = MODEL("stratum_codes", self.model, {name: dataset.columns[name] for name in self._columns})
        return np.asarray(codes, np.intp) - 1

    def _folds(self, train: Ints, seed: int) -> Ints | None:
        return self._context.inner_folds(train, self._inner_folds, seed) + 1 if self._inner_folds else None


def predict_in_r(script: Script, saved: bytes, columns: Mapping[str, Column], rows: int) -> Predictions:
    return Predictions(script("predict_saved", saved, dict(columns), rows))


def nomogram_from_r(script: Script, saved: bytes, context: Context) -> Nomogram | str | None:
    script.load()
    found = _NOMOGRAM("nomogram", saved, context.frame)
    if found is None or isinstance(found, list):
        return str(found[0]) if found else None
    return Nomogram(**details_from_r(found, ()))


def _refit_from_r(fitted: Floats | dict[str, Any]) -> Refit:
    if isinstance(fitted, np.ndarray):
        return Refit(Predictions(fitted))
    return Refit(
        Predictions(fitted["predictions"]) if "predictions" in fitted else None,
        notes_from_r(fitted),
        tuple(fitted["kept"]) if "kept" in fitted else None,
    )


def _from_one(rows: Ints) -> Ints:
    return rows.astype(np.int32) + 1


def _floats(values: Sequence[float]) -> Floats | None:
    return np.array(values, float) if values else None


def notes_from_r(fitted: dict[str, Any]) -> tuple[Note, ...]:
    return tuple(Note(code, name) for code, names in (fitted.get("notes") or {}).items() for name in names)
