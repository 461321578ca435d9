"""The cross-validated partial likelihood of Verweij and van Houwelingen (1993)."""

import numpy as np

from ..core.arrays import Ints
from ..r.fitters import FITTERS
from ..r.session import Script
from .base import Metric, Sample, UndefinedError

_R = Script(__file__, "partial_likelihood.R", [FITTERS])


def held_out_deviance(sample: Sample, train: Ints, test: Ints, ties: str) -> float:
    """−2 × what the test rows add to the log partial likelihood of the training rows, for each test row."""
    if not len(test):
        return np.nan
    assert sample.order is not None
    rows = np.concatenate([train, test])
    by_time = np.argsort(sample.order[rows])  # coxph.fit takes half as long on sorted rows
    both = sample._replace(censoring=None, order=None).take(rows[by_time])
    trained, everyone = _R(
        "partial_likelihoods", by_time < len(train), both.prediction, both.time, both.y, both.strata, both.weights, ties
    )
    return float(-2 * (everyone - trained) / sample.row_weights[test].sum())


def _needs_a_split(sample: Sample) -> float:
    raise UndefinedError("needs_training_rows")


CV_DEVIANCE = Metric(
    "cv_deviance", "lower", ("survival",), _needs_a_split, needs="score", orders_outcomes=True, timed=False
)
METRICS = (CV_DEVIANCE,)
