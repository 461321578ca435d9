"""What the cross-check asks of R. These functions run in a worker."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.dataset import Column
from ...core.predictions import Predictions
from ...r import session
from ..brief import Brief

_SCRIPT = session.Script(__file__, "in_r.R")


def variable(source: str, columns: dict[str, Column], rows: int, training: int) -> Column:
    """Runs R code, so `source` must have passed the formula check."""
    found = _SCRIPT("borrowed_variable", source, columns, rows, training)
    return Column(found["values"], found["type"][0], tuple(found["levels"]))


def scores(metric: str, family: str, horizon: float | None, cohorts: Sequence[dict[str, Any]]) -> Floats:
    """Each split's score by R's own functions. A cohort holds outcomes, and the splits that were tested on them."""
    session.require(["survival"])
    found: Floats = _SCRIPT("reference_scores", metric, family, horizon, list(cohorts))
    return found


def refits(brief: Brief, model: str, splits: Sequence[tuple[int, Ints, Ints]]) -> list[Predictions]:
    """The test rows' predictions in some bootstrap replicates, which a run does not keep."""
    found = []
    for replicate, train, test in splits:
        seed = brief.fit_seed(model, (replicate, 0))
        refit = brief.engines[model].refit(train, test, seed, brief.refit_horizons)
        found.append(refit.predictions or Predictions(np.full((len(test), brief.prediction_columns), np.nan)))
    return found
