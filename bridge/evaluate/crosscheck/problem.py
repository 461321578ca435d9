"""What a Python library is given to fit, and what it gives back."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.messages import Message
from ...core.predictions import Predictions
from .design import Design

Settings = Collection[str]  # the departures from a library's defaults; each has a message, `crosscheck_<setting>`

_ALIASED = 1e-7  # lm's tolerance


@dataclass(frozen=True)
class Recipe:
    """A model's options, with any that were tuned as R chose them."""

    kind: str
    family: str = "gaussian"  # that of the deviance
    link: str = "identity"
    quasi: str | None = None  # the name of a quasi family
    ties: str = "efron"
    robust: bool = False
    alpha: float = 1
    penalty: float = 0
    unpenalised: bool = False  # some terms are


@dataclass(frozen=True)
class Problem:
    recipe: Recipe
    design: Design
    y: Floats
    time: Floats | None
    weights: Floats
    clusters: Ints
    start: Floats | None = None  # the library's own coefficients for all rows, which save a slow solver some steps

    @property
    def weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @property
    def has_tied_events(self) -> bool:
        assert self.time is not None
        events = np.column_stack([self.time, self.design.strata])[self.y == 1]
        return len(np.unique(events, axis=0)) < len(events)


@dataclass(frozen=True)
class Fit:
    coefficients: Floats  # NaN for a column that was dropped
    predict: Callable[[Design, float | None], Predictions]  # for survival, at a horizon
    inference: Callable[[], dict[str, Floats | float]] = dict  # those of se, loglik, aic and bic that the library has


class Library(Protocol):
    """A module of this package."""

    def obstacle(self, problem: Problem) -> Message | None:
        """Why it cannot fit this."""

    def settings(self, problem: Problem) -> list[str]:
        """Those that may be needed to match R."""

    def fit(self, problem: Problem, settings: Settings) -> Fit: ...


def all_settings(library: Library, problem: Problem) -> list[str]:
    return [*library.settings(problem), *(() if problem.recipe.kind == "lasso" else ("aliased", "scaled"))]


def solve(library: Library, problem: Problem, settings: Settings) -> Fit:
    """Applies the two settings that are done to the columns, and leaves the others to the library."""
    x = problem.design.x
    kept = _independent_columns(problem) if "aliased" in settings else np.ones(x.shape[1], bool)
    size = np.sqrt(np.mean(x[:, kept] ** 2, axis=0)) if "scaled" in settings else np.ones(kept.sum())
    size[size == 0] = 1
    start = None if problem.start is None or len(problem.start) != len(kept) else problem.start[kept] * size

    def prepared(design: Design) -> Design:
        return replace(design, x=design.x[:, kept] / size)

    def restored(values: Floats | float) -> Floats:
        full = np.full(len(kept), np.nan)
        full[kept] = values / size
        return full

    def predict(design: Design, horizon: float | None) -> Predictions:
        with warnings.catch_warnings(action="ignore"):
            return Predictions(np.where(design.unseen[:, None], np.nan, fit.predict(prepared(design), horizon).table))

    def inference() -> dict[str, Floats | float]:
        with warnings.catch_warnings(action="ignore"):
            return {name: restored(value) if name == "se" else value for name, value in fit.inference().items()}

    # A library's warnings are beside the point: its numbers are judged against R's.
    with warnings.catch_warnings(action="ignore"):
        fit = library.fit(replace(problem, design=prepared(problem.design), start=start), settings)
    return Fit(restored(fit.coefficients), predict, inference)


def criteria(loglik: float, parameters: int, size: float) -> dict[str, Floats | float]:
    return {"loglik": loglik, "aic": 2 * parameters - 2 * loglik, "bic": np.log(size) * parameters - 2 * loglik}


def _independent_columns(problem: Problem) -> Mask:
    """From left to right, as R takes them, those that the earlier ones do not span."""
    x = problem.design.x
    if problem.time is not None:
        # Only contrasts within a risk set inform a Cox model.
        parts = []
        for stratum in np.unique(problem.design.strata[problem.y == 1]):
            own = problem.design.strata == stratum
            at_risk = x[own & (problem.time >= problem.time[own & (problem.y == 1)].min())]
            parts.append(at_risk - at_risk[0])
        x = np.vstack(parts)
    x = np.linalg.qr(x, mode="r")
    kept, basis = np.zeros(x.shape[1], bool), np.empty((len(x), 0))
    for at, column in enumerate(x.T):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)
        if np.linalg.norm(rest) > _ALIASED * np.linalg.norm(column):
            kept[at], basis = True, np.column_stack([basis, rest / np.linalg.norm(rest)])
    return kept
