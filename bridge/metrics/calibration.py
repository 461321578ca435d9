"""Whether predicted values match observed ones."""

import math

import numpy as np

from ..core.arrays import Floats
from ..r.fitters import IRLS
from ..r.session import RError, Script
from .base import Metric, Sample, UndefinedError
from .censoring import observed_risk, observed_risk_se

_R = Script(__file__, "calibration.R", [IRLS])


def smoothed_risk(sample: Sample, at: Floats) -> Floats:
    """The observed risk among rows with each predicted risk."""
    _check_varies(sample)
    if sample.time is None:
        try:
            smoothed: Floats | None = _R("binary_smooth", sample.prediction, sample.y, sample.weights, at)
        except RError:  # loess, where most predictions are equal
            smoothed = None
    else:
        linked = _linked(sample, sample.prediction)
        wanted = linked if at is sample.prediction else _linked(sample, at)
        smoothed = _R("cox_smooth", linked, sample.time, sample.y, sample.weights, sample.horizon, wanted)
    if smoothed is None:
        raise UndefinedError("calibration_model_failed")
    return smoothed


def _check_varies(sample: Sample) -> None:
    least, most = sample.prediction.min(), sample.prediction.max()
    if most - least <= 1e-12 * max(most, -least):
        raise UndefinedError("constant_prediction")
    if not sample.y.any() or (sample.time is None and sample.y.min() == sample.y.max()):
        raise UndefinedError("constant_outcome")


def _linked(sample: Sample, risks: Floats) -> Floats:
    """The logit or, for survival, log(−log(1 − risk)). A risk of exactly 0 or 1 takes the nearest other one."""
    own = sample.prediction
    inside = own[(own > 0) & (own < 1)]
    if own.min() < 0 or own.max() > 1 or not len(inside) or inside.min() == inside.max():
        raise UndefinedError("not_probabilities")
    risks = np.clip(risks, inside.min(), inside.max())
    return np.log(risks / (1 - risks)) if sample.time is None else np.log(-np.log1p(-risks))


def _slope_with_se(sample: Sample) -> tuple[float, float]:
    _check_varies(sample)
    if sample.task == "continuous":
        x, y = sample.prediction - sample.mean(sample.prediction), sample.y - sample.mean(sample.y)
        spread = sample.mean(x * x)
        slope = sample.mean(x * y) / spread
        return slope, math.sqrt(sample.mean((y - slope * x) ** 2) / spread / max(len(x) - 2, 1))
    linked = _linked(sample, sample.prediction)
    if sample.time is None:
        fit = _R("logistic_slope", linked, sample.y, sample.weights)
    else:
        fit = _R("cox_slope", linked, sample.time, sample.y, sample.weights)
    if fit is None:
        raise UndefinedError("calibration_model_failed")
    return float(fit[0]), float(fit[1])


def _oe_ratio(sample: Sample) -> float:
    expected = sample.mean(sample.prediction)
    if not expected > 0:
        raise UndefinedError("not_probabilities")
    return observed_risk(sample) / expected


def _log_oe_se(sample: Sample) -> float:
    observed = observed_risk(sample)
    return observed_risk_se(sample) / observed if observed > 0 else math.nan


def _gaps(sample: Sample) -> Floats:
    return smoothed_risk(sample, sample.prediction) - sample.prediction


def _ici(sample: Sample) -> float:
    """The mean distance from the smoothed calibration curve to the diagonal (Austin and Steyerberg 2019)."""
    return sample.mean(np.abs(_gaps(sample)))


METRICS = (
    Metric(
        "calibration_slope",
        "one",
        ("continuous", "binary", "survival"),
        value=lambda sample: _slope_with_se(sample)[0],
        pooled=True,
        standard_error=lambda sample: _slope_with_se(sample)[1],
        scale="identity",
        no_information=lambda sample: 0.0,
    ),
    Metric(
        "oe_ratio",
        "one",
        ("binary", "survival"),
        _oe_ratio,
        pooled=True,
        bounds=(0, math.inf),
        standard_error=_log_oe_se,
        scale="log",
    ),
    Metric("ici", "lower", ("binary", "survival"), _ici, pooled=True, bounds=(0, 1), gaps=_gaps, biased_by_noise=True),
)
