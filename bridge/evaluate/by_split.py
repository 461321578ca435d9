"""Scores each split on its own, then averages."""

from collections import Counter

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.plan import Draw, Plan
from ..metrics.base import Sample, UndefinedError
from ..metrics.truth import Measure
from ..schemes import Scheme
from ..schemes.population import Population
from .assessment import Assessment
from .cohort import Cohort
from .spreads import OverSplits
from .strata import between_strata

# Below this many rows a fold is no cohort: it has no follow-up of its own, and its score is all but a row's value.
SMALL_FOLD = 5
_MOST_SHOWN_SPLITS = 200


class Averager:
    def __init__(self, cohort: Cohort, scheme: Scheme, plan: Plan, failed: int, population: Population) -> None:
        self._population = population
        self._cohort, self._scheme, self._failed = cohort, scheme, failed
        first, rows = plan[0], len(cohort.truth.observed.y)
        self._test_to_train = rows / len(first.train) - 1 if isinstance(first, Draw) else 1 / (first.count - 1)
        tested = rows - len(first.train) if isinstance(first, Draw) else rows
        self._small_folds = tested / first.count < SMALL_FOLD or not scheme.ranks_within_folds

    def assess(self, model: str, measure: Measure) -> Assessment:
        if not self._scheme.ranks_within_folds and measure.metric.loss is None:
            return Assessment.withheld("no_ranking_under_loocv")
        whys: Counter[str] = Counter()
        values = [
            self._fold_values(
                measure, self._cohort.sample(index, model, measure), self._labels(index, measure), each.folds, whys
            )
            for index, each in enumerate(self._cohort.repeats)
        ]
        why = max(whys, key=whys.__getitem__, default="no_rows")
        return self.average(measure, np.concatenate(values), why, self._between_strata(model, measure))

    def average(self, measure: Measure, values: Floats, why: str, between: Floats | float = 0) -> Assessment:
        """`values` is NaN where a split has no score; `why` is the reason to give if none has one."""
        undefined = int(np.isnan(values).sum()) - self._failed
        if np.isnan(values).all():
            return Assessment.withheld(why, undefined_splits=undefined)
        if np.isinf(values).any():
            return Assessment.withheld("not_finite")
        sizes, weight_sums = self._fold_sizes(measure)
        spread = OverSplits(values, self._scheme.fold_weights(sizes, weight_sums), self._test_to_train, between)
        shown = [] if self._small_folds else values[(sizes > 1) & ~np.isnan(values)][:_MOST_SHOWN_SPLITS].tolist()
        return Assessment.of(spread.mean, spread, split_values=shown, undefined_splits=undefined)

    def _between_strata(self, model: str, measure: Measure) -> Floats | float:
        if measure.metric.loss is None or not getattr(self._scheme, "stratify", False):
            return 0
        sample, rows = self._cohort.sample(0, model, measure), self._cohort.rows(0, measure.column)
        return between_strata(measure, sample, rows, self._population)

    def _labels(self, repeat: int, measure: Measure) -> Ints:
        return self._cohort.repeats[repeat].labels[self._cohort.rows(repeat, measure.column)]

    def _fold_sizes(self, measure: Measure) -> tuple[Ints, Floats]:
        weights = self._cohort.truth.observed.weights
        sizes, sums = [], []
        for index, each in enumerate(self._cohort.repeats):
            labels = self._labels(index, measure)
            sizes.append(np.bincount(labels, minlength=each.folds))
            own = None if weights is None else weights[self._cohort.rows(index, measure.column)]
            sums.append(sizes[-1] if own is None else np.bincount(labels, own, each.folds))
        return np.concatenate(sizes), np.concatenate(sums).astype(float)

    def _fold_values(self, measure: Measure, sample: Sample, labels: Ints, folds: int, whys: Counter[str]) -> Floats:
        values = np.full(folds, np.nan)
        if measure.metric.loss is None:
            order = np.argsort(labels.astype(np.min_scalar_type(folds)), kind="stable")
            for fold, rows in enumerate(np.split(order, np.cumsum(np.bincount(labels, minlength=folds))[:-1])):
                try:
                    values[fold] = measure.value(sample.take(rows))
                except UndefinedError as error:
                    whys[str(error)] += 1
            return values
        losses = measure.metric.loss(sample) if len(labels) else np.empty(0)
        totals = np.bincount(labels, sample.weights, folds)
        sums = np.bincount(labels, losses if sample.weights is None else losses * sample.weights, folds)
        np.divide(np.where(np.isnan(sums), np.inf, sums), totals, out=values, where=totals > 0)
        if sample.time is not None and not self._small_folds:
            values[np.bincount(labels, sample.time >= sample.horizon, folds) == 0] = np.nan
            whys["horizon_past_follow_up"] += 1
        return values
