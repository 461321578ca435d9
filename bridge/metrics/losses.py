"""Mean losses, and the shares of them that a model explains."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..r.session import Script
from .base import AT_THRESHOLD, Metric, Sample, Task, UndefinedError
from .censoring import observed_risk, status_at_horizon

_R = Script(__file__, "losses.R")
_MOST_OUTCOMES = 1000

Loss = Callable[[Sample], Floats]


def squared_error(sample: Sample) -> Floats:
    """For survival, weighted for censoring (Graf et al. 1999)."""
    observed, weights = status_at_horizon(sample)
    return weights * (observed - sample.prediction) ** 2


def _absolute_error(sample: Sample) -> Floats:
    return np.abs(sample.y - sample.prediction)


def _log_loss(sample: Sample) -> Floats:
    given = np.where(sample.y == 1, sample.prediction, 1 - sample.prediction)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(given > 1, np.nan, -np.log(given))


def _misclassified(sample: Sample) -> Floats:
    wrong: Floats = ((sample.prediction > 0.5 * (1 + AT_THRESHOLD)) != (sample.y == 1)).astype(float)
    return wrong


def _deviance(sample: Sample) -> Floats:
    deviance: Floats = _R("unit_deviance", sample.family, sample.y, sample.prediction)
    return deviance


def _squared_error_unrelated(sample: Sample) -> float:
    observed, weights = status_at_horizon(sample)
    centre = sample.mean(sample.prediction)
    return sample.mean(weights * ((observed - centre) ** 2 + sample.mean((sample.prediction - centre) ** 2)))


def _unrelated(loss: Loss, sample: Sample) -> float:
    """The mean loss of every outcome against every prediction; past a thousand outcomes, of their quantiles."""
    outcomes, position = np.unique(sample.y, return_inverse=True)
    shares = np.bincount(position, sample.row_weights)
    if len(outcomes) > _MOST_OUTCOMES:
        steps = (np.arange(_MOST_OUTCOMES) + 0.5) / _MOST_OUTCOMES
        outcomes, shares = outcomes[np.searchsorted(np.cumsum(shares), steps * shares.sum())], np.ones(_MOST_OUTCOMES)
    means = [sample.mean(loss(sample._replace(y=np.full_like(sample.y, outcome)))) for outcome in outcomes]
    return float(np.average(means, weights=shares))


def _mean_loss(name: str, loss: Loss, *tasks: Task, upper: float = math.inf) -> Metric:
    return Metric(
        name,
        "lower",
        tasks,
        value=lambda sample: sample.mean(loss(sample)),
        bounds=(0, upper),
        loss=loss,
        influence=lambda sample: sample.influence_on_mean(loss(sample)),
        no_information=_squared_error_unrelated if loss is squared_error else lambda sample: _unrelated(loss, sample),
    )


def _null_error(sample: Sample) -> Floats:
    """The squared error of giving every row these rows' own mean or risk."""
    if sample.time is None and sample.y.min() == sample.y.max():
        raise UndefinedError("constant_outcome")
    errors = squared_error(sample._replace(prediction=np.full_like(sample.y, observed_risk(sample))))
    if not errors.any():
        raise UndefinedError("constant_outcome")
    return errors


def _explained_influence(sample: Sample) -> Floats:
    errors, null_errors = squared_error(sample), _null_error(sample)
    null = sample.mean(null_errors)
    return sample.influence_on_mean(sample.mean(errors) / null * null_errors - errors) / null


def _explained(name: str, *tasks: Task) -> Metric:
    return Metric(
        name,
        "higher",
        tasks,
        value=lambda sample: 1 - sample.mean(squared_error(sample)) / sample.mean(_null_error(sample)),
        pooled=True,
        bounds=(-math.inf, 1),
        influence=_explained_influence,
        no_information=lambda sample: 1 - _squared_error_unrelated(sample) / sample.mean(_null_error(sample)),
    )


METRICS = (
    _mean_loss("mse", squared_error, "continuous", "count"),
    replace(_mean_loss("rmse", squared_error, "continuous"), root=True),
    _mean_loss("mae", _absolute_error, "continuous", "count"),
    _mean_loss("brier", squared_error, "binary", "survival"),
    _mean_loss("log_loss", _log_loss, "binary"),
    _mean_loss("error_rate", _misclassified, "binary", upper=1),
    _mean_loss("deviance", _deviance, "count"),
    _explained("r2", "continuous"),
    _explained("scaled_brier", "binary", "survival"),
)
