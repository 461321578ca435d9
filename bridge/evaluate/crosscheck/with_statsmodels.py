"""statsmodels: WLS, GLM and PHReg."""

from typing import Any

import numpy as np
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import WLS

from ...core.arrays import Floats
from ...core.messages import Message, message
from ...core.predictions import Predictions
from .design import Design
from .hazards import cox_predictor, sandwich_se
from .problem import Fit, Problem, Settings, criteria

FAMILIES = {
    "gaussian": families.Gaussian,
    "binomial": families.Binomial,
    "poisson": families.Poisson,
    "Gamma": families.Gamma,
    "inverse.gaussian": families.InverseGaussian,
}
LINKS = {
    "identity": families.links.Identity,
    "log": families.links.Log,
    "logit": families.links.Logit,
    "probit": families.links.Probit,
    "cloglog": families.links.CLogLog,
    "cauchit": families.links.Cauchy,
    "inverse": families.links.InversePower,
    "sqrt": families.links.Sqrt,
    "1/mu^2": families.links.InverseSquared,
}
_FIXED_DISPERSION = ("binomial", "poisson")


def obstacle(problem: Problem) -> Message | None:
    recipe = problem.recipe
    if recipe.kind == "lasso":
        return message("crosscheck_lasso_needs_sklearn")
    if recipe.kind == "coxph" and problem.weighted:
        return message("crosscheck_no_cox_weights")
    if recipe.ties == "exact" and problem.has_tied_events:
        return message("crosscheck_no_tie_method", library="statsmodels", ties=recipe.ties)
    return None


def settings(problem: Problem) -> list[str]:
    recipe = problem.recipe
    offset = ["offset"] * bool(problem.design.offset.any())
    if recipe.kind == "coxph":
        return ["efron"] * (recipe.ties == "efron") + ["sandwich"] * recipe.robust + ["baseline", *offset]
    counted = ["dispersion_counted"] * (recipe.family not in _FIXED_DISPERSION)
    return [*counted, *offset, *(["glm_stopping", "glm_likelihood"] if recipe.kind == "glm" else [])]


def fit(problem: Problem, settings: Settings) -> Fit:
    return {"lm": _least_squares, "glm": _generalised, "coxph": _cox}[problem.recipe.kind](problem, settings)


def _predictor(link: str, coefficients: Floats, settings: Settings) -> Any:
    def predict(design: Design, horizon: float | None) -> Predictions:
        linear = design.linear(coefficients) + design.offset * ("offset" in settings)
        mean = LINKS[link]().inverse(linear)
        return Predictions(
            np.column_stack([{"inverse": mean, "sqrt": mean, "1/mu^2": -linear}.get(link, linear), mean])
        )

    return predict


def _least_squares(problem: Problem, settings: Settings) -> Fit:
    design = problem.design
    model = WLS(problem.y - design.offset, design.x, problem.weights)
    fitted = model.fit("qr" if "aliased" in settings and "scaled" in settings else "pinv")

    def inference() -> dict[str, Floats | float]:
        extra = int("dispersion_counted" in settings)
        counted = {name: fitted.info_criteria(name, dk_params=extra) for name in ("aic", "bic")}
        # The QR route inverts R'R, which loses half the digits of the standard errors.
        se = np.linalg.norm(np.linalg.pinv(model.wexog), axis=1) * np.sqrt(fitted.scale)
        return {"se": se, "loglik": fitted.llf, **counted}

    return Fit(fitted.params, _predictor("identity", fitted.params, settings), inference)


def _generalised(problem: Problem, settings: Settings) -> Fit:
    recipe, design = problem.recipe, problem.design
    family = FAMILIES[recipe.family](LINKS[recipe.link](), check_link=False)
    stopping = {}
    if "glm_stopping" in settings:
        # R stops short of the optimum by up to 1e-4, so only its own start and rule reach its numbers.
        family.starting_mu = lambda y: _starting_mean(problem)
        stopping = {"scale": 1.0, "atol": 1e-9, "rtol": 1e-8, "maxiter": 25}
    fitted = GLM(problem.y, design.x, family, offset=design.offset, var_weights=problem.weights).fit(**stopping)

    def inference() -> dict[str, Floats | float]:
        fixed = recipe.family in _FIXED_DISPERSION and not recipe.quasi
        dispersion = 1 if fixed else fitted.pearson_chi2 / fitted.df_resid
        se = np.sqrt(dispersion * np.diag(fitted.normalized_cov_params))
        loglik = likelihood_as_r(problem, fitted.mu) if "glm_likelihood" in settings else fitted.llf
        return {"se": se, **criteria(loglik, fitted.df_model + 1 + ("dispersion_counted" in settings), fitted.nobs)}

    return Fit(fitted.params, _predictor(recipe.link, fitted.params, settings), inference)


def _starting_mean(problem: Problem) -> Floats:
    y, weights, recipe = problem.y, problem.weights, problem.recipe
    if recipe.quasi == "quasi" and recipe.family != "gaussian":
        return np.clip(y, 0.001, 0.999) if recipe.family == "binomial" else y + 0.1 * (y == 0)
    return (
        (weights * y + 0.5) / (weights + 1) if recipe.family == "binomial" else y + 0.1 * (recipe.family == "poisson")
    )


def likelihood_as_r(problem: Problem, mean: Floats) -> float:
    """R takes binomial weights as numbers of trials, and the dispersion as the mean deviance."""
    y, weights, name = problem.y, problem.weights, problem.recipe.family
    if name == "binomial":
        return float(stats.binom.logpmf(np.round(weights * y), np.round(weights), mean).sum())
    family = FAMILIES[name]()
    deviance = family.deviance(y, mean, weights)
    if name == "gaussian":
        return float(family.loglike(y, mean, var_weights=weights, scale=deviance / len(y)))
    scale = 1 if name == "poisson" else deviance / weights.sum()
    return float(family.loglike(y, mean, freq_weights=weights, scale=scale))


def _cox(problem: Problem, settings: Settings) -> Fit:
    design, ties = problem.design, "efron" if "efron" in settings else "breslow"
    assert problem.time is not None
    model = PHReg(problem.time, design.x, problem.y, strata=design.strata, offset=design.offset, ties=ties)
    fitted = _maximised(model, problem.start)

    def as_it_comes(new: Design, horizon: float | None) -> Predictions:
        score = new.linear(fitted.params) + new.offset * ("offset" in settings)
        baseline = np.full(len(score), np.nan)
        for stratum, curve in fitted.baseline_cumulative_hazard_function.items() if horizon else ():
            baseline[new.strata == stratum] = curve(horizon)
        return Predictions(np.column_stack([score, 1 - np.exp(-baseline * np.exp(score))]))

    def inference() -> dict[str, Floats | float]:
        se = fitted.bse
        if "sandwich" in settings:
            se = sandwich_se(problem, fitted.params, fitted.cov_params())
        elif problem.recipe.robust:
            se = model.fit(groups=problem.clusters, start_params=fitted.params).bse
        return {"se": se, **criteria(fitted.llf, len(fitted.params), problem.y.sum())}

    aligned = cox_predictor(problem, fitted.params)
    return Fit(fitted.params, aligned if "baseline" in settings else as_it_comes, inference)


def _maximised(model: Any, start: Floats | None) -> Any:
    """PHReg's Newton method never halves a step, as R's does, so a skewed predictor can throw it off."""
    try:
        fitted = model.fit(start_params=start, maxiter=20)
        if np.abs(model.score(fitted.params) * fitted.bse).max() < 1e-6:
            return fitted
    except np.linalg.LinAlgError:
        pass
    return model.fit(start_params=model.fit(method="bfgs").params, maxiter=20)
