"""The CV error and the C-index, once in NumPy and once in R. Neither shares code with foldbridge's metrics."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import xlogy

from ...core.arrays import Floats, Ints
from ...core.predictions import Predictions
from . import in_r
from .trial import Trial

_ROUNDING = 1e-12  # scores nearer than this, relative to their size, are tied
_FEW_ROWS = 200
_DEVIANCES: dict[str, Callable[[Floats, Floats], Any]] = {
    "gaussian": lambda y, mean: (y - mean) ** 2,
    "binomial": lambda y, mean: 2 * (xlogy(y, y / mean) + xlogy(1 - y, (1 - y) / (1 - mean))),
    "poisson": lambda y, mean: 2 * (xlogy(y, y / mean) - y + mean),
    "Gamma": lambda y, mean: 2 * (y / mean - np.log(y / mean) - 1),
    "inverse.gaussian": lambda y, mean: (y - mean) ** 2 / (y * mean**2),
}


@dataclass(frozen=True)
class Scorer:
    trial: Trial
    metric: str
    family: str
    weights: Floats  # of the tested rows
    strata: Ints

    def in_python(self, predictions: Sequence[Predictions]) -> float:
        cohorts, values = list(self._cohorts(predictions)), []
        for cohort in cohorts:
            observed, credit = _at_horizon(cohort, self.trial.horizon)
            loss = _DEVIANCES[self.family if self.metric == "deviance" else "gaussian"]
            for split in cohort["splits"]:
                rows, predicted = split["rows"], split["prediction"]
                if self.metric == "c_index":
                    values.append(_c_index(cohort, rows, predicted))
                else:
                    with np.errstate(all="ignore"):
                        losses = credit[rows] * loss(observed[rows], predicted)
                    values.append(
                        np.average(np.where(np.isnan(losses), np.inf, losses), weights=cohort["weights"][rows])
                    )
        return self._mean(cohorts, np.array(values))

    def in_r(self, lane: Executor) -> float:
        """Of R's predictions."""
        cohorts = list(self._cohorts([each.predictions for each in self.trial.splits]))
        if not any(cohort["splits"] for cohort in cohorts):
            return np.nan
        return self._mean(
            cohorts, lane.submit(in_r.scores, self.metric, self.family, self.trial.horizon, cohorts).result()
        )

    def _cohorts(self, predictions: Sequence[Predictions]) -> Iterator[dict[str, Any]]:
        """Rows that share censoring weights, with the splits among them that have a score."""
        trial, column = self.trial, int(self.metric != "c_index")
        outcome = trial.tested.outcome
        everyone = {"y": outcome.y, "time": outcome.time, "weights": self.weights, "strata": self.strata}
        splits = []
        for split, predicted in zip(trial.splits, predictions, strict=True):
            places = np.flatnonzero(split.scored[:, column])
            rows, values = split.test[places], predicted.table[places, column]
            if not len(rows):
                continue
            if (
                column
                and outcome.time is not None
                and trial.needs_follow_up
                and outcome.time[rows].max() < (trial.horizon or 0)
            ):
                continue
            entry = {"rows": rows, "prediction": values if column else _tied(values)}
            if trial.own_censoring:
                own = {name: None if each is None else each[split.test] for name, each in everyone.items()}
                yield own | {"splits": [entry | {"rows": places}]}
            else:
                splits.append(entry)
        if splits:
            yield everyone | {"splits": splits}

    def _mean(self, cohorts: list[dict[str, Any]], values: Floats) -> float:
        defined = ~np.isnan(values)
        if not defined.any():
            return np.nan
        weights = [cohort["weights"][split["rows"]] for cohort in cohorts for split in cohort["splits"]]
        sizes, sums = np.array([len(each) for each in weights]), np.array([each.sum() for each in weights])
        shares = self.trial.scheme.fold_weights(sizes, sums) if self.trial.scheme else None
        return float(np.average(values[defined], weights=None if shares is None else shares[defined]))


def _tied(scores: Floats) -> Floats:
    """Ranks, with rounding error ignored."""
    distinct, position = np.unique(scores, return_inverse=True)
    steps = np.diff(distinct) > _ROUNDING * np.maximum(np.abs(distinct[1:]), np.quantile(np.abs(scores), 0.95))
    ranks: Floats = np.concatenate([[0.0], steps.cumsum()])[position]
    return ranks


def _at_horizon(cohort: dict[str, Any], horizon: float | None) -> tuple[Floats, Floats]:
    """What is predicted of each row, and the row's weight for censoring."""
    y, time, weights = cohort["y"], cohort["time"], cohort["weights"]
    if time is None:
        return y, np.ones(len(y))
    # At a tie the events go first. Removing rows one at a time gives the same product as removing ties together.
    order = np.lexsort((1 - y, time))
    left = weights[order][::-1].cumsum()[::-1]
    uncensored = np.concatenate([[1], np.cumprod(1 - (weights * (1 - y))[order] / left)])
    case = (y == 1) & (time <= horizon)
    before = uncensored[np.searchsorted(time[order], np.minimum(time, horizon or 0))]
    return case.astype(float), np.divide(1, before, out=np.zeros(len(y)), where=case | (time >= horizon))


def _c_index(cohort: dict[str, Any], rows: Ints, scores: Floats) -> float:
    y, weights, strata = (cohort[name][rows] for name in ("y", "weights", "strata"))
    if cohort["time"] is None:
        order, leading = -y, weights
    else:
        order, leading = np.unique(cohort["time"][rows], return_inverse=True)[1] - y / 2, weights * y
    table = np.column_stack([order, scores, leading, weights])
    concordant, pairs = sum(_pairs(table[strata == each]) for each in np.unique(strata)) + np.zeros(2)
    return float(concordant / pairs) if pairs else np.nan


def _pairs(table: Floats) -> Floats:
    """The concordant and the comparable weight. A row should outscore those later in the order, which is halved."""
    order, scores, leading, weights = table.T
    if len(table) <= _FEW_ROWS:
        pairs = (order[:, None] < order) * np.outer(leading, weights)
        return np.array([(pairs * (np.sign(scores[:, None] - scores) + 1) / 2).sum(), pairs.sum()])
    distinct = np.unique(order)
    if len(distinct) == 1:
        return np.zeros(2)
    early = order < distinct[len(distinct) // 2]
    late = table[~early][np.argsort(scores[~early])]
    below = np.concatenate([[0], late[:, 3].cumsum()])
    beaten = (
        below[np.searchsorted(late[:, 1], scores[early])] + below[np.searchsorted(late[:, 1], scores[early], "right")]
    ) / 2
    across = np.array([leading[early] @ beaten, leading[early].sum() * below[-1]])
    total: Floats = across + _pairs(table[early]) + _pairs(late)
    return total
