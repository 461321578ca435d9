"""scikit-learn: linear, logistic and Poisson regression, and the lasso."""

from typing import Any

import numpy as np
from scipy import special
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, PoissonRegressor

from ...core.messages import Message, message
from ...core.predictions import Predictions
from .design import Design
from .problem import Fit, Problem, Settings

MEANS: dict[str, Any] = {"identity": np.positive, "logit": special.expit, "log": np.exp}
_LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log"}


def obstacle(problem: Problem) -> Message | None:
    recipe = problem.recipe
    proportions = recipe.family == "binomial" and not np.isin(problem.y, (0, 1)).all()
    if problem.time is not None or _LINKS.get(recipe.family) != recipe.link or proportions:
        return message("crosscheck_no_counterpart", library="scikit-learn")
    if recipe.kind == "lasso" and (recipe.unpenalised or not recipe.penalty):
        return message("crosscheck_unpenalised")
    if problem.design.x.shape[1] == problem.design.intercept:
        return message("crosscheck_no_predictor", library="scikit-learn")
    if recipe.family == "binomial" and problem.design.offset.any():
        return message("crosscheck_no_offset", library="scikit-learn")
    return None


def settings(problem: Problem) -> list[str]:
    recipe = problem.recipe
    offset = ["sklearn_offset"] * bool(problem.design.offset.any())
    if recipe.kind == "lasso":
        return ["lasso_scale", "sklearn_stopping", *offset]
    return offset if recipe.family == "gaussian" else ["penalty", "sklearn_stopping", *offset]


def fit(problem: Problem, settings: Settings) -> Fit:
    design, y, weights, recipe = problem.design, problem.y, problem.weights, problem.recipe
    x, carried = design.x[:, int(design.intercept) :], "sklearn_offset" in settings
    if carried and recipe.family == "poisson":
        y, weights = y * np.exp(-design.offset), weights * np.exp(design.offset)
    elif carried:
        y = y - design.offset
    centre, spread = np.zeros(x.shape[1]), np.ones(x.shape[1])
    if "lasso_scale" in settings:
        centre = np.average(x, axis=0, weights=weights)
        spread = np.sqrt(np.average((x - centre) ** 2, axis=0, weights=weights))
        spread[np.ptp(x, axis=0) == 0] = np.inf
    make = _penalised if recipe.kind == "lasso" else _unpenalised
    fitted = make(problem, settings).set_params(fit_intercept=design.intercept)
    fitted.fit((x - centre) / spread, y, sample_weight=weights)
    slopes = np.ravel(fitted.coef_) / spread
    coefficients = np.concatenate([np.ravel(fitted.intercept_)[: int(design.intercept)] - centre @ slopes, slopes])

    def predict(new: Design, horizon: float | None) -> Predictions:
        linear = new.linear(coefficients) + new.offset * carried
        return Predictions(np.column_stack([linear, MEANS[recipe.link](linear)]))

    return Fit(coefficients, predict)


def _logistic(strength: float, **options: Any) -> Any:
    """scikit-learn spells the penalty in three ways between 1.5 and 1.10."""
    known = LogisticRegression().get_params()
    if "l1_ratio" in options and known.get("penalty") == "l2":
        options["penalty"] = "elasticnet"
    spelt = {"alpha": strength} if "alpha" in known else {"C": 1 / strength if strength else np.inf}
    return LogisticRegression(**spelt, **options)


def _unpenalised(problem: Problem, settings: Settings) -> Any:
    if problem.recipe.family == "gaussian":
        return LinearRegression()
    stopping = {"solver": "newton-cholesky", "tol": 1e-12} if "sklearn_stopping" in settings else {}
    if problem.recipe.family == "binomial":
        return _logistic(0 if "penalty" in settings else 1, **stopping)
    return PoissonRegressor(alpha=0 if "penalty" in settings else 1, **stopping)


def _penalised(problem: Problem, settings: Settings) -> Any:
    """At R's lambda, written in scikit-learn's terms."""
    recipe, weights = problem.recipe, problem.weights
    patience = 100_000 if "lasso_scale" in settings else 1000  # unscaled columns would use up any number
    stopping = {"tol": 1e-12, "max_iter": patience} if "sklearn_stopping" in settings else {}
    if recipe.family == "binomial":
        strength = recipe.penalty * weights.sum()
        return _logistic(strength, l1_ratio=recipe.alpha, solver="saga", random_state=0, **stopping)
    absolute, squared = recipe.penalty * recipe.alpha, recipe.penalty * (1 - recipe.alpha)
    if "lasso_scale" in settings:  # glmnet scales the outcome too, which weakens the ridge part
        squared /= float(np.cov(problem.y - problem.design.offset, aweights=weights, ddof=0)) ** 0.5
    return ElasticNet(alpha=absolute + squared, l1_ratio=absolute / (absolute + squared), **stopping)
