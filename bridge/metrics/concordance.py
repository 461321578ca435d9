"""How often a model ranks two rows rightly. A tied prediction counts half; 0.5 is chance, and nothing is flipped."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints
from .base import Metric, Sample, Task, UndefinedError
from .censoring import status_at_horizon
from .pairs import credit, ranks, weight_below


class Pairs(NamedTuple):
    """Rows i and j of one stratum make a pair where key[i] < key[j], and it is concordant where i scores higher."""

    key: Ints
    as_first: Floats
    as_second: Floats
    strata: Ints | None = None


def _harrell(sample: Sample) -> Pairs:
    """As survival::concordance: an event precedes a censoring at the same time, and tied events make no pair."""
    weights = sample.row_weights
    if sample.time is not None:
        return Pairs(2 * ranks(sample.time) + (sample.y == 0), weights * sample.y, weights, sample.strata)
    return Pairs((sample.y == 0).astype(np.intp) if sample.task == "binary" else ranks(-sample.y), weights, weights)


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


def _share(pairs: Pairs, concordant: Floats, comparable: Floats) -> tuple[float, float]:
    total = float(pairs.as_second @ comparable)
    # Weighted sums that cancel leave rounding error where there is no pair.
    if not total > 1e-13 * pairs.as_first.sum() * pairs.as_second.sum():
        raise UndefinedError("no_comparable_pair")
    return float(pairs.as_second @ concordant) / total, total


def _concordance(
    name: str, pairs_of: Callable[[Sample], Pairs], needs: Literal["score", "response"], *tasks: Task
) -> Metric:
    def value(sample: Sample) -> float:
        pairs = pairs_of(sample)
        return _share(pairs, *_counts(pairs, ranks(sample.prediction, tolerant=True)))[0]

    def influence(sample: Sample) -> Floats:
        """The infinitesimal jackknife, as survival::concordance has it."""
        pairs, rank = pairs_of(sample), ranks(sample.prediction, tolerant=True)
        concordant, comparable = _counts(pairs, rank)
        share, total = _share(pairs, concordant, comparable)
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
