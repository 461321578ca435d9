"""Reads what the cross-check needs from a model that the user fitted in statsmodels, scikit-learn or lifelines."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from .with_statsmodels import FAMILIES, LINKS

INTERCEPT = "(Intercept)"
_LINEAR = {"kind": "lm"}
_LOGISTIC = {"kind": "glm", "family": "binomial", "link": "logit"}
_POISSON = {"kind": "glm", "family": "poisson", "link": "log"}
_COUNTERPARTS: dict[str, dict[str, dict[str, str]]] = {  # by library and class
    "statsmodels": {
        **dict.fromkeys(("OLS", "WLS"), _LINEAR),
        "GLM": {"kind": "glm"},
        "Logit": _LOGISTIC,
        "Probit": _LOGISTIC | {"link": "probit"},
        "Poisson": _POISSON,
        "PHReg": {"kind": "coxph"},
    },
    "sklearn": {
        **dict.fromkeys(("LinearRegression", "Ridge", "Lasso", "ElasticNet"), _LINEAR),
        "LogisticRegression": _LOGISTIC,
        "PoissonRegressor": _POISSON,
        "GammaRegressor": _POISSON | {"family": "Gamma"},
    },
    "lifelines": {"CoxPHFitter": {"kind": "coxph"}},
}


@dataclass(frozen=True)
class Reading:
    """A field is None where the library does not keep it."""

    library: str
    counterpart: dict[str, str]  # the kind and options of the R model that it stands for
    names: list[str] | None
    coefficients: Floats
    reported: dict[str, Floats | float] = field(default_factory=dict)  # se, loglik, aic and bic
    x: Floats | None = None
    y: Floats | None = None  # for survival, whether the library took the row as an event
    predictions: Floats | None = None  # the mean, or a Cox model's linear predictor
    ties: str | None = None
    penalised: bool = False
    weighted: bool | None = None
    has_offset: bool = False
    other_se: bool = False  # robust, or from the observed information


def read_fit(fitted: Any) -> Reading:
    library = type(fitted).__module__.partition(".")[0]
    model = getattr(fitted, "model", fitted) if library == "statsmodels" else fitted
    counterpart = _COUNTERPARTS.get(library, {}).get(type(model).__name__)
    if counterpart is None:
        known = "; ".join(f"{', '.join(classes)} from {name}" for name, classes in _COUNTERPARTS.items())
        raise InputError(f"A {type(model).__name__} has no counterpart in R here. These have: {known}.")
    if not any(hasattr(fitted, name) for name in ("params", "coef_", "params_")):
        raise InputError(f"This {type(model).__name__} has not been fitted. Give what its fit() returns.")
    return {"statsmodels": _statsmodels, "sklearn": _sklearn, "lifelines": _lifelines}[library](fitted, counterpart)


def _statsmodels(fitted: Any, counterpart: dict[str, str]) -> Reading:
    model, coefficients = fitted.model, np.asarray(fitted.params)
    is_glm, is_cox = type(model).__name__ == "GLM", counterpart["kind"] == "coxph"
    if is_glm:
        counterpart = counterpart | {"family": _named(FAMILIES, model.family), "link": _named(LINKS, model.family.link)}
    names = {"se": "bse", "loglik": "llf", "aic": "aic", "bic": "bic_llf" if is_glm else "bic"}
    offsets = [each for name in ("offset", "exposure") if (each := getattr(model, name, None)) is not None]
    weights = getattr(model, "iweights" if is_glm else "weights", 1)
    return Reading(
        "statsmodels",
        counterpart,
        list(model.exog_names),
        coefficients,
        {name: np.asarray(getattr(fitted, own)) for name, own in names.items() if hasattr(fitted, own)},
        model.exog,
        (model.status != 0).astype(float) if is_cox else model.endog,
        model.exog @ coefficients + sum(offsets) if is_cox else np.asarray(fitted.predict()),
        model.ties if is_cox else None,
        penalised=any(word in type(fitted).__name__ for word in ("Regularized", "L1")),
        weighted=bool(np.any(weights != 1)),
        has_offset=bool(offsets),
        other_se=type(model).__name__ == "Probit"
        or getattr(fitted, "cov_type", "nonrobust") != "nonrobust"
        or getattr(model, "groups", None) is not None,
    )


def _sklearn(fitted: Any, counterpart: dict[str, str]) -> Reading:
    if np.size(fitted.coef_) != fitted.n_features_in_:
        raise InputError("This model has several outcomes or more than two classes, and R's counterpart has one.")
    intercept = int(fitted.fit_intercept)
    names = [INTERCEPT] * intercept + list(fitted.feature_names_in_) if hasattr(fitted, "feature_names_in_") else None
    options = fitted.get_params()
    if isinstance(options.get("C"), int | float):
        penalised = options.get("penalty", "l2") is not None and options["C"] < np.inf
    else:
        penalised = bool(options.get("alpha"))
    coefficients = np.concatenate([np.ravel(fitted.intercept_)[:intercept], np.ravel(fitted.coef_)])
    return Reading("sklearn", counterpart, names, coefficients, penalised=penalised)


def _lifelines(fitted: Any, counterpart: dict[str, str]) -> Reading:
    if fitted.baseline_estimation_method != "breslow":
        raise InputError("This CoxPHFitter has a parametric baseline, so it is not the model that coxph fits.")
    return Reading(
        "lifelines",
        counterpart,
        list(map(str, fitted.params_.index)),
        fitted.params_.to_numpy(),
        {"se": fitted.standard_errors_.to_numpy(), "loglik": fitted.log_likelihood_, "aic": fitted.AIC_partial_},
        y=fitted.event_observed.to_numpy(float),
        ties="efron",
        penalised=bool(np.any(fitted.penalizer)),
        weighted=bool((fitted.weights != 1).any()),
        other_se=bool(fitted.robust or fitted.cluster_col),
    )


def _named(classes: dict[str, type], instance: Any) -> str:
    for name, kind in classes.items():
        if type(instance) is kind:
            return name
    raise InputError(f"R's glm has no counterpart of statsmodels' {type(instance).__name__}.")
