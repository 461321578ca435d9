"""The parts of a Cox model that no Python library computes with Efron's ties: the baseline and the sandwich."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.predictions import Predictions
from .design import Design
from .problem import Problem


class _Deaths(NamedTuple):
    """One stratum, with one entry for each event in order of time."""

    rows: Ints  # the stratum's, in order of time
    at: Ints  # the event's place among `rows`
    tie: Ints  # numbers the distinct event times
    gone: Floats  # the share of its tied events that Efron's method takes to have left the risk set
    hazard: Floats
    mean_x: Floats


def cox_predictor(problem: Problem, coefficients: Floats) -> Callable[[Design, float | None], Predictions]:
    """Risks as `survfit` gives them: a step function with the fit's own tie method, undefined past follow-up."""
    linear = problem.design.linear(coefficients) + problem.design.offset
    centre, time = linear.mean(), problem.time
    assert time is not None

    def predict(design: Design, horizon: float | None) -> Predictions:
        score, baseline = design.linear(coefficients) + design.offset - centre, np.full(len(design.x), np.nan)
        for each in _deaths(problem, np.exp(linear - centre)):
            if horizon is not None and horizon <= time[each.rows[-1]]:
                reached = each.hazard[time[each.rows[each.at]] <= horizon].sum()
                baseline[design.strata == problem.design.strata[each.rows[0]]] = reached
        return Predictions(np.column_stack([score, 1 - np.exp(-baseline * np.exp(score))]))

    return predict


def sandwich_se(problem: Problem, coefficients: Floats, covariance: Floats) -> Floats:
    """Lin and Wei's standard errors, from score residuals summed within clusters."""
    x, time = problem.design.x, problem.time
    assert time is not None
    linear = problem.design.linear(coefficients) + problem.design.offset
    risk, residuals = np.exp(linear - linear.mean()), np.zeros_like(x)
    for each in _deaths(problem, risk):
        dead = each.rows[each.at]
        passed = np.searchsorted(time[dead], time[each.rows], side="right")
        steps = each.hazard[:, None] * np.column_stack([np.ones(len(dead)), each.mean_x])
        exposure = np.vstack([np.zeros(steps.shape[1]), steps.cumsum(axis=0)])[passed]
        exposure[each.at] -= _tie_sums(each.tie, steps * each.gone[:, None])
        residuals[each.rows] = -risk[each.rows, None] * (x[each.rows] * exposure[:, :1] - exposure[:, 1:])
        residuals[dead] += x[dead] - _tie_sums(each.tie, each.mean_x) / np.bincount(each.tie)[each.tie, None]
    by_cluster = np.zeros((problem.clusters.max() + 1, x.shape[1]))
    np.add.at(by_cluster, problem.clusters, residuals * problem.weights[:, None])
    errors: Floats = np.linalg.norm(by_cluster @ covariance, axis=0)
    return errors


def _deaths(problem: Problem, risk: Floats) -> Iterator[_Deaths]:
    time, design = problem.time, problem.design
    assert time is not None
    for stratum in np.unique(design.strata):
        rows = np.flatnonzero(design.strata == stratum)
        rows = rows[np.argsort(time[rows])]
        at = np.flatnonzero(problem.y[rows] == 1)
        _, first, tie, sizes = np.unique(time[rows[at]], return_index=True, return_inverse=True, return_counts=True)
        gone = (np.arange(len(at)) - first[tie]) / sizes[tie] * (problem.recipe.ties != "breslow")
        moments = (problem.weights * risk)[rows, None] * np.column_stack([np.ones(len(rows)), design.x[rows]])
        at_risk = moments[::-1].cumsum(axis=0)[::-1][np.searchsorted(time[rows], time[rows[at]])]
        at_risk -= gone[:, None] * _tie_sums(tie, moments[at])
        mean_weight = _tie_sums(tie, problem.weights[rows[at]]) / sizes[tie]
        yield _Deaths(rows, at, tie, gone, mean_weight / at_risk[:, 0], at_risk[:, 1:] / at_risk[:, :1])


def _tie_sums(tie: Ints, values: Floats) -> Floats:
    """For each event, the sum over those tied with it."""
    sums = np.zeros_like(values)
    np.add.at(sums, tie, values)
    return sums[tie]
