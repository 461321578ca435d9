"""The sampling error of an estimate, in forms that give its interval and can be differenced between models."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.result.estimates import Adjustment, IntervalMethod
from ..metrics.base import Scale
from ..r.draws import critical_value


class Interval(NamedTuple):
    lower: float
    upper: float
    se: float
    method: IntervalMethod
    adjustment: Adjustment | None = None


def to_scale(value: float, scale: Scale) -> float:
    """NaN at the scale's ends."""
    if scale == "identity":
        return value
    if value <= 0 or (scale == "logit" and value >= 1):
        return math.nan
    return math.log(value) if scale == "log" else math.log(value / (1 - value))


def from_scale(value: float, scale: Scale) -> float:
    if scale == "identity":
        return value
    return math.exp(min(value, 700)) if scale == "log" else (1 + math.tanh(value / 2)) / 2


def centred(deviations: Floats, leeway: float = 0) -> Floats:
    """Moved so that their mean is within `leeway` standard deviations of 0."""
    defined = deviations[np.isfinite(deviations)]
    if not len(defined):
        return deviations
    mean, allowed = float(defined.mean()), leeway * float(defined.std())
    return deviations - (mean - min(max(mean, -allowed), allowed))


def median_centred(deviations: Floats) -> Floats:
    defined = deviations[np.isfinite(deviations)]
    return deviations - float(np.median(defined)) if len(defined) else deviations


def _symmetric(value: float, se: float, df: float, method: IntervalMethod) -> Interval:
    reach = critical_value(df) * se
    return Interval(value - reach, value + reach, se, method)


@dataclass(frozen=True)
class OverSplits:
    """Nadeau and Bengio's (2003) corrected t: splits share training rows, so their scores are correlated."""

    values: Floats  # NaN where undefined
    weights: Floats | None
    test_to_train: float
    between_strata: Floats | float = 0  # each stratum's share of the error that stratified splits cannot show

    @property
    def mean(self) -> float:
        defined = ~np.isnan(self.values)
        if not defined.any():
            return math.nan
        if self.weights is None:
            return float(self.values[defined].mean())
        return float(np.average(self.values[defined], weights=self.weights[defined]))

    def minus(self, other: Self) -> Self:
        return replace(
            self, values=self.values - other.values, between_strata=self.between_strata - other.between_strata
        )

    def interval(self, value: float) -> Interval | None:
        defined = ~np.isnan(self.values)
        if (count := int(defined.sum())) < 2:
            return None
        deviations = self.values[defined] - value
        if self.weights is not None:
            deviations *= self.weights[defined] / self.weights[defined].mean()
        variance = (1 / count + self.test_to_train) * float(deviations @ deviations) / (count - 1)
        variance += float(np.square(self.between_strata).sum())
        interval = _symmetric(value, math.sqrt(variance), count - 1, "nadeau_bengio")
        return interval._replace(adjustment="between_strata") if np.any(self.between_strata) else interval


@dataclass(frozen=True)
class OverRows:
    """From each row's influence on a fixed model's score, summed within ids."""

    influence: Floats
    ids: Ints | None
    is_mean: bool  # a plain mean gets the exact t interval

    def minus(self, other: Self) -> Self:
        return replace(self, influence=self.influence - other.influence)

    def interval(self, value: float) -> Interval | None:
        sums = self.influence if self.ids is None else np.bincount(self.ids, self.influence)
        if (count := len(sums)) < 2:
            return None
        if self.is_mean:
            return _symmetric(value, math.sqrt(float(sums @ sums) * count / (count - 1)), count - 1, "influence")
        return _symmetric(value, math.sqrt(float(sums @ sums)), math.inf, "influence")


@dataclass(frozen=True)
class Wald:
    se: float  # on `scale`
    scale: Scale

    def minus(self, other: Self) -> None:
        return None

    def interval(self, value: float) -> Interval | None:
        lower, upper, *_ = _symmetric(to_scale(value, self.scale), self.se, math.inf, "wald")
        se = self.se * (value if self.scale == "log" else 1)
        return Interval(from_scale(lower, self.scale), from_scale(upper, self.scale), se, "wald")


@dataclass(frozen=True)
class OverReplicates:
    deviations: Floats  # of each replicate from the estimate; NaN where undefined
    method: IntervalMethod
    of_refits: Floats | None = None  # beside a shifted bootstrap, to pair it with a model that has only these
    between_strata: Floats | float = 0  # each stratum's share of the error that stratified replicates cannot show

    def minus(self, other: Self) -> "OverReplicates":
        if self.method == other.method == "row_bootstrap":
            return replace(self, deviations=self.deviations - other.deviations)
        between = self.between_strata - other.between_strata
        if self.method == other.method:
            return OverReplicates(centred(self.deviations - other.deviations), self.method, None, between)
        own, theirs = (each.deviations if each.of_refits is None else each.of_refits for each in (self, other))
        return OverReplicates(centred(own - theirs), "refit_bootstrap", None, between)

    def interval(self, value: float) -> Interval | None:
        defined = self.deviations[np.isfinite(self.deviations)]
        if len(defined) < max(2, 0.8 * len(self.deviations)):
            return None
        # With few replicates, R's type 6 keeps its coverage where the default type 7 is too narrow.
        lower, upper = np.quantile(
            defined, [0.025, 0.975], method="weibull" if self.method == "row_bootstrap" else "linear"
        )
        se, hidden = float(defined.std(ddof=1)), float(np.linalg.norm(self.between_strata))
        if not hidden:
            return Interval(value + lower, value + upper, se, self.method)
        middle, reach = float(np.median(defined)), critical_value() * hidden
        below, above = math.hypot(middle - lower, reach), math.hypot(upper - middle, reach)
        return Interval(
            value + middle - below, value + middle + above, math.hypot(se, hidden), self.method, "between_strata"
        )


@dataclass(frozen=True)
class OverCurves:
    """For a curve's mean distance from the diagonal. Noise alone gives it one, so percentiles never reach a true 0."""

    deviations: Floats  # of each replicate's distance from the estimate; NaN where undefined
    noise: Floats  # each replicate's distance from the estimated curve

    @property
    def _percentiles(self) -> OverReplicates:
        return OverReplicates(median_centred(self.deviations), "row_bootstrap")

    def minus(self, other: Self) -> OverReplicates:
        return self._percentiles.minus(other._percentiles)

    def interval(self, value: float) -> Interval | None:
        """The lower limit is the least true distance at which noise could plausibly give the estimate.

        An estimate could reach `if_none` were the truth 0, and `if_estimate` were it `value`. A distance is convex in
        the curve, so the line between the two errs on the wide side.
        """
        if (interval := self._percentiles.interval(value)) is None:
            return None
        defined = np.isfinite(self.deviations)
        if_none, excess = np.quantile([self.noise[defined], self.deviations[defined]], 0.975, axis=1, method="weibull")
        if_estimate = value + max(excess, 0)
        lower = value * (value - if_none) / (if_estimate - if_none) if value > if_none else 0.0
        return interval._replace(lower=lower, adjustment="curve_noise")


Spread = OverSplits | OverRows | Wald | OverReplicates | OverCurves
