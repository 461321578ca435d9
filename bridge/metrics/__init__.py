"""Measures of performance. Each file holds one family."""

from . import calibration, concordance, losses, net_benefit, partial_likelihood
from .base import Metric, Task

METRICS: dict[str, Metric] = {
    metric.name: metric
    for family in (losses, concordance, partial_likelihood, calibration, net_benefit)
    for metric in family.METRICS
}

CV_ERROR: dict[Task, str] = {"continuous": "mse", "binary": "brier", "count": "deviance", "survival": "brier"}
