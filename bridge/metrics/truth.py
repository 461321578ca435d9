"""Observed outcomes made ready for scoring, and the measures that a study asks for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..core.predictions import Predictions
from .base import Metric, Sample, Task, UndefinedError
from .censoring import RiskTable, check_follow_up
from .concordance import outcome_order


@dataclass(frozen=True)
class Measure:
    """A metric at one horizon and one threshold, where it depends on them."""

    metric: Metric
    horizon: float | None = None
    position: int = 0  # of the horizon among those predicted
    threshold: float | None = None

    @property
    def column(self) -> int:
        """Of `Predictions.table`."""
        return 0 if self.metric.needs == "score" else 1 + self.position

    def value(self, sample: Sample) -> float:
        if not len(sample.y):
            raise UndefinedError("no_rows")
        check_follow_up(sample)
        value = self.metric.value(sample)
        # Infinity marks a loss that cannot be averaged; NaN is kept for splits that are merely left out.
        return math.inf if math.isnan(value) else value

    def value_or_nan(self, sample: Sample) -> float:
        try:
            return self.value(sample)
        except UndefinedError:
            return math.nan


def measures_of(metrics: Sequence[Metric], horizons: Sequence[float], thresholds: Sequence[float]) -> list[Measure]:
    measures = []
    for metric in metrics:
        times: Sequence[float | None] = horizons if metric.timed and horizons else [None]
        cuts: Sequence[float | None] = thresholds if metric.name == "net_benefit" else [None]
        measures += [Measure(metric, horizon, position, cut) for position, horizon in enumerate(times) for cut in cuts]
    return measures


class Truth:
    """One cohort's outcomes, with censoring weights from that cohort."""

    def __init__(self, task: Task, y: Floats, time: Floats | None, weights: Floats | None) -> None:
        self.observed = Sample(task, y, weights, time)
        self._horizon_censoring: dict[float, float] = {}
        if time is not None:
            self._table = RiskTable.of(self.observed)
            self.observed = self.observed._replace(censoring=self._table.censoring_weights(time))

    @cached_property
    def _order(self) -> Ints:
        return outcome_order(self.observed)

    def cohort(self, rows: Ints | Mask) -> "Truth":
        """Some of the rows, with censoring weights of their own."""
        part = self.observed.take(rows)
        return Truth(part.task, part.y, part.time, part.weights)

    def sample(
        self, measure: Measure, predictions: Predictions, strata: Ints | None = None, family: str = "gaussian"
    ) -> Sample:
        horizon = math.nan if measure.horizon is None else measure.horizon
        if measure.horizon is not None and horizon not in self._horizon_censoring:
            self._horizon_censoring[horizon] = float(self._table.censoring_weights(np.array([horizon]))[0])
        return self.observed._replace(
            prediction=predictions.table[:, measure.column],
            order=self._order if measure.metric.orders_outcomes else None,
            strata=strata,
            family=family,
            horizon=horizon,
            horizon_censoring=self._horizon_censoring.get(horizon, math.nan),
            threshold=math.nan if measure.threshold is None else measure.threshold,
        )
