"""How far a Python value is from R's, and how far it may be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.messages import Message
from ...core.predictions import Predictions
from ...core.result.crosscheck import Check
from ...core.result.models import ModelSummary
from .problem import Problem

EXACT = 1e-8  # least squares, and one metric computed twice
ITERATED = 1e-6
LAGGING = 1e-3  # R's glm takes its standard errors from the iteration before the last
_SUM_ROUNDING = 1e-12
_POWER_LINKS = {"identity": 1, "inverse": -1, "sqrt": 0.5, "1/mu^2": -2}


@dataclass(frozen=True)
class Gap:
    size: float  # infinite where only one side has a value
    tolerance: float
    relative: bool = False
    r_value: float | None = None
    python_value: float | None = None
    term: str | None = None

    @property
    def closed(self) -> bool:
        return self.size <= self.tolerance

    def check(self, cause: Message | None = None, **identity: Any) -> Check:
        values = {name: getattr(self, name) for name in ("tolerance", "relative", "r_value", "python_value", "term")}
        verdict = "agrees" if self.closed else "differs"
        return Check(**identity, **values, difference=self.size, verdict=verdict, cause=None if self.closed else cause)


def number_gap(r_value: float, python_value: float, tolerance: float, *, relative: bool = False) -> Gap:
    size = float(_distances(np.array(r_value), np.array(python_value), abs(r_value) if relative and r_value else 1))
    return Gap(size, tolerance, relative, float(r_value), float(python_value))


def term_gap(terms: Sequence[str], r_values: Floats, values: Floats, least: Floats | float, tolerance: float) -> Gap:
    """Of the term that differs most, relative to R's value or to `least`, whichever is larger."""
    if len(values) != len(r_values):
        return Gap(np.inf, tolerance, True)
    sizes = _distances(r_values, values, np.fmax(np.abs(r_values), least))
    at = int(sizes.argmax())
    return Gap(float(sizes[at]), tolerance, True, float(r_values[at]), float(values[at]), terms[at])


def prediction_gap(in_r: Predictions, in_python: Predictions, tolerance: float, *, survival: bool) -> Gap:
    """The largest over the rows. No row's value is kept."""
    if survival:
        # A Cox score is defined only up to a constant. A row without a risk in R is one that R would not score.
        shifts = in_python.score - in_r.score
        shift = float(np.median(shifts[np.isfinite(shifts)])) if np.isfinite(shifts).any() else 0
        sizes = _distances(in_r.score, in_python.score - shift, np.abs(in_r.score).clip(min=1))
        if in_r.responses.size:
            risk = in_r.responses[:, 0]
            sizes = np.maximum(sizes, np.where(np.isnan(risk), 0, _distances(risk, in_python.responses[:, 0], 1)))
    else:
        mean = np.abs(in_r.responses[:, 0])
        typical = np.nan_to_num(mean).mean() or 1
        sizes = _distances(in_r.responses[:, 0], in_python.responses[:, 0], np.fmax(mean, typical))
    return Gap(float(sizes.max()), tolerance, not survival)


def fit_gaps(
    summary: ModelSummary, problem: Problem, found: dict[str, Floats | float], tolerance: float
) -> dict[str, Gap]:
    """For each of `coefficients`, `se`, `loglik`, `aic` and `bic` that both sides have."""
    terms, gaps = [each.term for each in summary.coefficients], {}
    if "coefficients" in found:
        estimates = np.array([each.estimate for each in summary.coefficients], float)
        values = np.asarray(found["coefficients"])
        listed = np.ones(len(values), bool)
        if problem.recipe.kind == "lasso" and len(terms) < len(values):  # of many terms, R lists only those kept
            listed[problem.design.intercept :] = values[problem.design.intercept :] != 0
        gaps["coefficients"] = term_gap(terms, estimates, values[listed], _unit_effects(problem)[listed], tolerance)
    if "se" in found:
        errors = np.array([each.se for each in summary.coefficients], float)
        allowed = LAGGING if problem.recipe.kind == "glm" else tolerance
        gaps["se"] = term_gap(terms, errors, np.asarray(found["se"]), _SUM_ROUNDING * _unit_effects(problem), allowed)
    loglik = None if summary.minus2loglik is None else -summary.minus2loglik / 2
    for name, r_value in {"loglik": loglik, "aic": summary.aic, "bic": summary.bic}.items():
        if name in found and r_value is not None:
            gap = number_gap(r_value, float(found[name]), tolerance)
            gaps[name] = replace(gap, tolerance=max(tolerance, _SUM_ROUNDING * abs(r_value)))
    return gaps


def _unit_effects(problem: Problem) -> Floats:
    """The coefficients that move the linear predictor by one unit for each SD of a column, so that units cancel."""
    x, power = problem.design.x, _POWER_LINKS.get(problem.recipe.link, 0)
    unit = 1 if problem.time is not None else (problem.y.std() or 1) ** power
    effects: Floats = unit / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    return effects


def _distances(r_values: Floats, values: Floats, scale: Floats | float) -> Floats:
    with np.errstate(all="ignore"):
        sizes = np.abs(values - r_values) / scale
    same = (values == r_values) | (np.isnan(values) & np.isnan(r_values))
    return np.where(same, 0, np.where(np.isnan(sizes), np.inf, sizes))
