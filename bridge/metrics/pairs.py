"""Counts concordant pairs in O(n log n)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Ints

# Identical rows can get predictions that differ in the last bits, and must still tie.
_TIE_TOLERANCE = 1e-12
_BLOCK = 24
_EARLIER = np.tri(_BLOCK, k=-1, dtype=bool)


def ranks(values: Floats, *, tolerant: bool = False) -> Ints:
    """0, 1, … with equal values sharing a rank."""
    order = np.argsort(values)
    ordered = values[order]
    rises = np.zeros(len(values), np.intp)
    rises[1:] = ordered[1:] - ordered[:-1] > (tie_gaps(ordered[1:], ordered) if tolerant else 0.0)
    return _placed(rises.cumsum(), order)


def tie_gaps(values: Floats, ordered: Floats) -> Floats:
    """How near each value another must be to tie, given the sorted values that set the scale."""
    tail = len(ordered) // 20
    gaps: Floats = _TIE_TOLERANCE * np.maximum(np.abs(values), max(abs(ordered[tail]), abs(ordered[-1 - tail])))
    return gaps


def credit(key: Ints, rank: Ints, weights: Floats) -> Floats:
    """For each row, the weight of the rows with a smaller key and a greater rank, and half that of an equal rank."""
    size, keys, distinct = len(key), int(key.max()) + 1, int(rank.max()) + 1
    if keys <= 2:
        at_rank = np.bincount(rank, weights * (key == 0), distinct)
        above: Floats = (np.cumsum(at_rank[::-1])[::-1] - at_rank / 2)[rank] * key
        return above
    by_key = np.argsort(key * distinct + rank)
    if distinct == size and np.bincount(rank).all():  # a resample's ranks have gaps and repeats
        untied: Floats = _earlier_and_greater(rank[by_key], _placed(weights, rank))[rank]
        return untied
    # Equal ranks are ordered as by key, so that they make no inversion.
    by_rank = by_key[_stable_order(rank[by_key], distinct)]
    place = _placed(np.arange(size), by_rank)
    sorted_weights = weights[by_rank]
    before = np.cumsum(sorted_weights) - sorted_weights
    sorted_rank = rank[by_rank]
    tied = _at_run_start(before, sorted_rank * keys + key[by_rank]) - _at_run_start(before, sorted_rank)
    total: Floats = (_earlier_and_greater(place[by_key], sorted_weights) + tied / 2)[place]
    return total


def weight_below(key: Ints, weights: Floats) -> Floats:
    """For each row, the weight of the rows with a smaller key."""
    at_key = np.bincount(key, weights)
    below: Floats = (np.cumsum(at_key) - at_key)[key]
    return below


def _earlier_and_greater(values: Ints, weights: Floats) -> Floats:
    """For a permutation, the weight of the greater values that come before each. Both are indexed by value.

    The values are halved again and again, keeping their order as in a wavelet tree, until each group is small.
    """
    size = len(values)
    halvings = max(0, (size - 1) // _BLOCK).bit_length()
    width = -(-size >> halvings) << halvings
    values = np.concatenate([values, np.arange(size, width)])
    weights = np.concatenate([weights, np.zeros(width - size)])
    totals = np.zeros(width)
    starts = np.zeros((1, 1), np.intp)
    for _ in range(halvings):
        groups = values.reshape(-1, width)
        width //= 2
        middles = starts + width
        upper = groups >= middles
        passed = (weights.take(groups) * upper).cumsum(axis=1)
        lower_at = (~upper).ravel().nonzero()[0]
        lower = values.take(lower_at)
        totals[lower] += passed.take(lower_at)
        values = np.concatenate([lower, values.compress(upper.ravel())])
        starts = np.concatenate([starts, middles])
    groups = values.reshape(-1, width)
    totals[values] += _within_groups(groups - starts, weights.take(groups))
    return totals[:size]


def _within_groups(groups: Ints, weights: Floats) -> Floats:
    width, small = groups.shape[1], groups.astype(np.int8)
    inverted = (small[:, None, :] > small[:, :, None]) & _EARLIER[:width, :width]
    found: Floats = np.matmul(inverted, weights[:, :, None]).ravel()
    return found


def _placed(values: NDArray[Any], places: Ints) -> NDArray[Any]:
    placed = np.empty_like(values)
    placed[places] = values
    return placed


def _stable_order(values: Ints, distinct: int) -> Ints:
    # NumPy radix-sorts 16-bit integers, which is several times quicker.
    return np.argsort(values.astype(np.uint16) if distinct <= 1 << 16 else values, kind="stable")


def _at_run_start(rising: Floats, runs: Ints) -> Floats:
    starts = np.concatenate([[True], runs[1:] != runs[:-1]])
    at_start: Floats = np.maximum.accumulate(rising * starts)
    return at_start
