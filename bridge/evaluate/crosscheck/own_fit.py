"""Compares a model that the user fitted in Python with R's fit of the same formula, and names the likely cause."""

import re
from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats
from ...core.messages import Message, message
from ...core.predictions import Predictions
from ...core.result.crosscheck import Check, CrossCheck
from ...r import pool
from ..run import Evaluation
from .case import Case
from .gaps import EXACT, Gap, fit_gaps, prediction_gap
from .problem import criteria
from .readings import INTERCEPT, Reading
from .run import library_versions, not_comparable
from .with_statsmodels import likelihood_as_r

# A finished fit cannot be given R's stopping rule, and the libraries' own rules differ by about this much.
_STOPPED_ELSEWHERE = 1e-4
_NEARLY = 1e-2
_DECORATION = re.compile(r"\b(?:C|I|Q|factor|as\.factor)\(|\b(?:np|numpy)\.|\[T\.|[\s_()\[\]`'\"]")


def check_own_fit(reading: Reading, evaluation: Evaluation) -> CrossCheck:
    with pool.lane() as lane:
        own = _OwnFit(reading, Case(evaluation, next(iter(evaluation.finals)), lane))
    checks = list(own.checks())
    others = (
        own.suspects()[1:] if any(check.verdict == "differs" and check.setting == "aligned" for check in checks) else []
    )
    return CrossCheck(
        validation=None, checks=checks, notes=others, versions=library_versions(evaluation, [reading.library])
    )


class _OwnFit:
    def __init__(self, reading: Reading, case: Case) -> None:
        self._reading, self._case, self._problem = reading, case, case.whole
        self._same_rows = reading.y is None or len(reading.y) == len(self._problem.y)
        self._tolerance = EXACT if case.model.kind == "lm" else _STOPPED_ELSEWHERE
        self._places = self._matched()

    def checks(self) -> Iterator[Check]:
        """First its likelihood figures as it reports them; then everything, with those restated as R counts them."""
        reading, summary = self._reading, self._case.summary
        identity = {"model": self._case.name, "library": reading.library}
        likelihood = {name: value for name, value in reading.reported.items() if name != "se"}
        reported, aligned = fit_gaps(summary, self._problem, likelihood, self._tolerance), self._aligned()
        for quantity, gap in reported.items():
            convention = "crosscheck_dispersion_counted" if reported["loglik"].closed else "crosscheck_glm_likelihood"
            cause = message(convention) if aligned[quantity].closed else self._cause(quantity, aligned)
            yield gap.check(cause, setting="default", quantity=quantity, **identity)
        # Other columns that give the same fit are only another coding.
        if self._places is None and aligned and all(gap.closed for gap in aligned.values()):
            yield not_comparable(self._case.name, reading.library, "coefficients", message("crosscheck_own_coding"))
        elif self._places is None:
            aligned = {"coefficients": Gap(np.inf, self._tolerance, True)} | aligned
        for quantity, gap in aligned.items():
            yield gap.check(self._cause(quantity, aligned), setting="aligned", quantity=quantity, **identity)

    def suspects(self) -> list[Message]:
        """Every difference between the two fits' set-ups that can be seen, the gravest first."""
        reading, problem, summary = self._reading, self._problem, self._case.summary
        if reading.y is not None and not self._same_rows:
            found = [message("crosscheck_own_rows", python=len(reading.y), r=len(problem.y))]
        else:
            found = []
        weighted = problem.weighted if reading.weighted is None else reading.weighted
        signs = {
            "own_status": self._case.survival and reading.y is not None and reading.y.all() and not problem.y.all(),
            "own_flipped": self._is_flipped(),
            "own_xor": any("^" in name for name in reading.names or ()),
            "own_columns": self._places is None,
            "own_weights": weighted != problem.weighted,
            "own_offset": reading.has_offset != problem.design.offset.any(),
            "penalty": reading.penalised,
            "own_ties": reading.ties not in (None, problem.recipe.ties) and problem.has_tied_events,
            "aliased": any(each.estimate is None for each in summary.coefficients),
        }
        return found + [message(f"crosscheck_{name}") for name, seen in signs.items() if seen]

    def _cause(self, quantity: str, aligned: dict[str, Gap]) -> Message:
        only_se = quantity == "se" and aligned["coefficients"].closed
        if only_se and (self._reading.other_se or self._problem.recipe.robust):
            return message("crosscheck_own_se")
        near = self._case.model.kind != "lm" and "coefficients" in aligned and aligned["coefficients"].size < _NEARLY
        last = message("crosscheck_own_stopping" if near and not only_se else "crosscheck_own_unexplained")
        return next(iter(self.suspects()), self._case.doubt() or last)

    def _aligned(self) -> dict[str, Gap]:
        reading, problem, recipe = self._reading, self._problem, self._problem.recipe
        found: dict[str, Floats | float] = {}
        if self._places is not None:
            by_term = {"coefficients": reading.coefficients, "se": reading.reported.get("se")}
            # The last place is that of a column which the user left out and R dropped.
            found = {name: np.append(each, np.nan)[self._places] for name, each in by_term.items() if each is not None}
        predictions = reading.predictions if self._same_rows else None
        if (loglik := reading.reported.get("loglik")) is not None:
            if recipe.kind == "glm" and predictions is not None:
                loglik = likelihood_as_r(problem, predictions)
            dispersed = not self._case.survival and recipe.family not in ("binomial", "poisson")
            rank = (
                len(reading.coefficients) if reading.x is None else np.linalg.matrix_rank(reading.x / _sizes(reading.x))
            )
            found |= criteria(
                float(loglik), rank + dispersed, problem.y.sum() if self._case.survival else len(problem.y)
            )
        gaps = fit_gaps(self._case.summary, problem, found, self._tolerance)
        if predictions is not None and (in_r := self._case.evaluation.finals[self._case.name].predictions):
            table = in_r.table[:, :1] if self._case.survival else in_r.table
            own = Predictions(np.column_stack([predictions, predictions]))
            gaps["predictions"] = prediction_gap(Predictions(table), own, self._tolerance, survival=self._case.survival)
        return gaps

    def _matched(self) -> list[int] | None:
        """For each of R's coefficients, the place of the user's: by its column's values, its name or else its order."""
        reading, terms = self._reading, self._case.summary.coefficients
        if reading.x is not None and self._same_rows:
            sizes = _sizes(reading.x)
            candidates = [
                np.flatnonzero(np.abs(reading.x - column[:, None]).max(axis=0) <= 1e-7 * sizes).tolist()
                for column in self._problem.design.x.T
            ]
        elif reading.names is not None:
            keys = [_key(name.replace("^", " xor ").replace("**", "^")) for name in reading.names]
            candidates = [[at for at, key in enumerate(keys) if key == _key(each.term)] for each in terms]
        else:
            candidates = [[at] * (at < len(reading.coefficients)) for at in range(len(terms))]
        places: list[int] = []
        for own, term in zip(candidates, terms, strict=True):
            free = [at for at in own if at not in places]
            if not free and term.estimate is not None:
                return None
            places.append(free[0] if free else -1)
        return places if len(set(places) - {-1}) == len(reading.coefficients) else None

    def _is_flipped(self) -> bool:
        reading, y = self._reading, self._problem.y
        if self._case.dataset.outcome.type == "continuous" or not self._same_rows:
            return False
        if reading.library == "lifelines":  # it keeps the rows in another order
            return reading.y is not None and y.sum() != reading.y.sum() == len(y) - y.sum()
        if reading.y is not None:
            return bool(np.array_equal(reading.y, 1 - y))
        if self._places is None:
            return False
        linear = self._problem.design.linear(np.append(reading.coefficients, 0)[self._places])
        return bool(np.cov(linear, y)[0, 1] < 0)


def _key(name: str) -> list[str]:
    """What is left of a term's name once each library's notation is taken away."""
    name = INTERCEPT if name in ("const", "Intercept") else name
    return sorted(_DECORATION.sub("", name).replace("True", "TRUE").split(":"))


def _sizes(x: Floats) -> Floats:
    sizes: Floats = np.abs(x).max(axis=0)
    return np.where(sizes > 0, sizes, 1)
