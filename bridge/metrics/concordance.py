"""How often a model ranks two rows rightly. A tied prediction counts half; 0.5 is chance, and nothing is flipped."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints
from .base import Metric, Sample, Task, UndefinedError
from .censoring import status_at_horizon
from .pair_totals import MOST_ROWS, credit_over_controls, total_credit
from .pairs import credit, ranks, weight_below


class Pairs(NamedTuple):
    """Rows i and j of one stratum make a pair where key[i] < key[j], and it is concordant where i scores higher."""

    key: Ints
    as_first: Floats
    as_second: Floats
    strata: Ints | None = None


def outcome_order(sample: Sample) -> Ints:
    """As survival::concordance: an event precedes a censoring at the same time, and tied events make no pair."""
    if sample.time is not None:
        return 2 * ranks(sample.time) + (sample.y == 0)
    return (sample.y == 0).astype(np.intp) if sample.task == "binary" else ranks(-sample.y)


def _harrell(sample: Sample) -> Pairs:
    key, weights = outcome_order(sample) if sample.order is None else sample.order, sample.row_weights
    return Pairs(key, weights if sample.time is None else weights * sample.y, weights, sample.strata)


def _uno(sample: Sample) -> Pairs:
    """Uno et al. 2011: events up to the horizon, weighted by the inverse square of the chance of being uncensored."""
    pairs = _harrell(sample)
    case, censoring = status_at_horizon(sample)
    return pairs._replace(as_first=pairs.as_first * case * np.square(censoring))


def cases_and_controls(sample: Sample) -> Pairs:
    """Cumulative cases against dynamic controls, weighted for censoring."""
    case, censoring = status_at_horizon(sample)
    weights = sample.row_weights * censoring
    return Pairs((case == 0).astype(np.intp), weights * case, weights)


def _counts(pairs: Pairs, rank: Ints) -> tuple[Floats, Floats]:
    """For each row as the second of a pair: the weight of its concordant partners, and of all its partners."""
    key, weights = pairs.key, pairs.as_first
    if pairs.strata is None:
        return credit(key, rank, weights), weight_below(key, weights)
    # With both shifted by stratum, an earlier stratum has a smaller key but never a greater rank.
    key, rank = (np.unique(pairs.strata * (each.max() + 1) + each, return_inverse=True)[1] for each in (key, rank))
    return credit(key, rank, weights), weight_below(key, weights) - weight_below(pairs.strata, weights)


def _totals(pairs: Pairs, sample: Sample) -> tuple[float, float]:
    """The weight of the concordant pairs, and of all pairs."""
    key, as_first, as_second, strata = pairs
    if strata is None and key.max() == 1:
        cases, controls = key == 0, (key == 1) & (as_second > 0)
        if len(weights := as_second[controls]) and weights.min() == weights.max():
            found = credit_over_controls(sample.prediction[cases], as_first[cases], sample.prediction[controls])
            return found * weights[0], as_first[cases].sum() * len(weights) * weights[0]
    rank = ranks(sample.prediction, tolerant=True) if sample.rank is None else sample.rank
    if strata is None and len(key) <= MOST_ROWS and (as_second == 1).all():
        return total_credit(key, rank, as_first), np.bincount(key, as_first).cumsum()[:-1] @ np.bincount(key)[1:]
    concordant, comparable = _counts(pairs, rank)
    return as_second @ concordant, as_second @ comparable


def _share(pairs: Pairs, concordant: float, total: float) -> float:
    # Weighted sums that cancel leave rounding error where there is no pair.
    if not total > 1e-13 * pairs.as_first.sum() * pairs.as_second.sum():
        raise UndefinedError("no_comparable_pair")
    return float(concordant / total)


def _concordance(
    name: str, pairs_of: Callable[[Sample], Pairs], needs: Literal["score", "response"], *tasks: Task
) -> Metric:
    def value(sample: Sample) -> float:
        pairs = pairs_of(sample)
        return _share(pairs, *_totals(pairs, sample))

    def influence(sample: Sample) -> Floats:
        """The infinitesimal jackknife, as survival::concordance has it."""
        pairs, rank = pairs_of(sample), ranks(sample.prediction, tolerant=True)
        concordant, comparable = _counts(pairs, rank)
        total = float(pairs.as_second @ comparable)
        share = _share(pairs, float(pairs.as_second @ concordant), total)
        mirrored = Pairs(pairs.key.max() - pairs.key, pairs.as_second, pairs.as_first, pairs.strata)
        leads, partners = _counts(mirrored, rank.max() - rank)
        return (
            pairs.as_second * (concordant - share * comparable) + pairs.as_first * (leads - share * partners)
        ) / total

    return Metric(
        name,
        "higher",
        tasks,
        value,
        needs=needs,
        orders_outcomes=pairs_of is not cases_and_controls,
        timed=pairs_of is not _harrell,
        bounds=(0, 1),
        influence=influence,
        scale="logit" if pairs_of is _harrell else None,
        no_information=lambda sample: 0.5,
    )


METRICS = (
    _concordance("c_index", _harrell, "score", "continuous", "binary", "count", "survival"),
    _concordance("uno_c", _uno, "score", "survival"),
    _concordance("auc_t", cases_and_controls, "response", "survival"),
)
