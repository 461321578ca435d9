"""lifelines: CoxPHFitter."""

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

from ...core.arrays import Floats
from ...core.messages import Message, message
from ...core.predictions import Predictions
from .design import Design
from .hazards import cox_predictor, sandwich_se
from .problem import Fit, Problem, Settings, criteria

_TO_THE_OPTIMUM = {"precision": 1e-18, "r_precision": 0, "step_size": 0.5}


def obstacle(problem: Problem) -> Message | None:
    if problem.recipe.kind != "coxph":
        return message("crosscheck_no_counterpart", library="lifelines")
    if problem.recipe.ties != "efron" and problem.has_tied_events:
        return message("crosscheck_no_tie_method", library="lifelines", ties=problem.recipe.ties)
    return message("crosscheck_no_offset", library="lifelines") if problem.design.offset.any() else None


def settings(problem: Problem) -> list[str]:
    return ["lifelines_stopping", "baseline"] + ["sandwich"] * problem.recipe.robust


def fit(problem: Problem, settings: Settings) -> Fit:
    stratified = bool(np.ptp(problem.design.strata))
    own_sandwich = problem.recipe.robust and "sandwich" not in settings

    def frame(design: Design) -> pd.DataFrame:
        columns = pd.DataFrame(design.x).add_prefix("x")
        return columns.assign(stratum=design.strata) if stratified else columns

    rows = frame(problem.design).assign(time=problem.time, event=problem.y, weight=problem.weights)
    fitted = CoxPHFitter(strata=["stratum"] if stratified else None).fit(
        rows.assign(cluster=problem.clusters) if own_sandwich else rows,
        "time",
        "event",
        weights_col="weight",
        cluster_col="cluster" if own_sandwich else None,
        fit_options=_TO_THE_OPTIMUM if "lifelines_stopping" in settings else None,
    )
    coefficients = fitted.params_.to_numpy()

    def as_it_comes(design: Design, horizon: float | None) -> Predictions:
        risk = np.full(len(design.x), np.nan)
        known = np.isin(design.strata, problem.design.strata)
        if horizon and known.any():
            survival = fitted.predict_survival_function(frame(design)[known], times=[horizon]).iloc[0]
            risk[survival.index] = 1 - survival
        return Predictions(np.column_stack([design.linear(coefficients), risk]))

    def inference() -> dict[str, Floats | float]:
        se = fitted.standard_errors_.to_numpy()
        if "sandwich" in settings:
            se = sandwich_se(problem, coefficients, fitted.variance_matrix_.to_numpy())
        found = criteria(fitted.log_likelihood_, len(coefficients), problem.y.sum())
        return {"se": se, **found, "aic": fitted.AIC_partial_}

    return Fit(coefficients, cox_predictor(problem, coefficients) if "baseline" in settings else as_it_comes, inference)
