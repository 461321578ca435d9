"""Chooses among a model's listed options by cross-validation inside each training set."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.dataset import Dataset, Formula
from ..core.plan import Folds
from ..core.predictions import Predictions
from ..core.result.models import Tuning, TuningPoint
from ..metrics import CV_ERROR, METRICS
from ..metrics.truth import Measure
from .base import Kind
from .engine import Context, Engine, FinalFit, Note, Refit

_NOTHING_FITTED = (Note("fit_failed", "no choice of the tuned options could be fitted and scored"),)


def engine_for(model: Kind, formula: Formula, context: Context) -> Engine:
    if model.tune and not model.tunes_itself:
        return TunedEngine(model, formula, context)
    return model.engine(formula, context)


class TunedEngine(Engine):
    def __init__(self, model: Kind, formula: Formula, context: Context) -> None:
        self._model, self._context = model, context
        self._choices, variants = zip(*model.variants(), strict=True)
        self._engines: list[Engine] = [variant.engine(formula, context) for variant in variants]
        self._measure = Measure(METRICS[CV_ERROR[context.task]], context.horizon)

    @property
    def columns(self) -> tuple[str, ...]:
        return self._engines[0].columns

    def strata(self, dataset: Dataset) -> Ints | None:
        return self._engines[0].strata(dataset)

    def refit(self, train: Ints, test: Ints, seed: int, horizons: Sequence[float]) -> Refit:
        best = _best(self._errors(train, seed))
        return Refit(None, _NOTHING_FITTED) if best is None else self._engines[best].refit(train, test, seed, horizons)

    def fit_all(self, seed: int, horizons: Sequence[float]) -> FinalFit:
        errors = self._errors(np.arange(len(self._context.dataset)), seed)
        if (best := _best(errors)) is None:
            return FinalFit(None, notes=_NOTHING_FITTED)
        folds = errors.shape[1]
        with np.errstate(invalid="ignore"):
            spreads = errors.std(axis=1, ddof=1) / np.sqrt(folds) if folds > 1 else np.full(len(errors), np.nan)
        points = [
            TuningPoint(options=choice, error=error, se=se)
            for choice, error, se in zip(self._choices, errors.mean(axis=1), spreads, strict=True)
        ]
        tuning = Tuning(metric=self._measure.metric.name, folds=folds, points=points, chosen=self._choices[best])
        final = self._engines[best].fit_all(seed, horizons)
        return replace(final, details=final.details | {"tuning": tuning})

    def _errors(self, train: Ints, seed: int) -> Floats:
        """The CV error of each choice in each inner fold that can be scored; infinite where a fit failed."""
        context = self._context
        labels = context.inner_folds(train, self._model.inner_folds, seed)
        folds = Folds(labels, int(labels.max()) + 1)
        # Even the censoring weights come from the training rows alone.
        truth = context.truth.cohort(train)
        horizons = () if context.horizon is None else (context.horizon,)
        errors = np.full((len(self._engines), folds.count), np.inf)
        for fold in range(folds.count):
            inner, held_out = folds.split(fold)
            refits = [engine.refit(train[inner], train[held_out], seed, horizons) for engine in self._engines]
            for index, refit in enumerate(refits):
                if refit.predictions is not None:
                    predictions = Predictions.blank(len(train), 1)
                    predictions.table[held_out] = refit.predictions.table
                    sample = truth.sample(self._measure, predictions, family=self._model.deviance_family)
                    errors[index, fold] = self._measure.value_or_nan(sample.take(~np.isnan(sample.prediction)))
        errors[np.isnan(errors)] = np.inf
        return errors.compress(np.isfinite(errors).any(axis=0), axis=1)


def _best(errors: Floats) -> int | None:
    """The first of the choices with the least mean error."""
    if not errors.size or not np.isfinite(means := errors.mean(axis=1)).any():
        return None
    return int(np.argmin(means))
