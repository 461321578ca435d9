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
    added = _log_likelihood(sample.take(np.concatenate([train, test])), ties) - _log_likelihood(
        sample.take(train), ties
    )
    return float(-2 * added / sample.row_weights[test].sum())


def _log_likelihood(sample: Sample, ties: str) -> float:
    return float(
        _R("partial_likelihood", sample.prediction, sample.time, sample.y, sample.strata, sample.weights, ties)[0]
    )


def _needs_a_split(sample: Sample) -> float:
    raise UndefinedError("needs_training_rows")


CV_DEVIANCE = Metric("cv_deviance", "lower", ("survival",), _needs_a_split, needs="score", timed=False)
METRICS = (CV_DEVIANCE,)
