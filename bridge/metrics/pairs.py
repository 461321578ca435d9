"""Counts concordant pairs in O(n log n)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Ints

# Identical rows can get predictions that differ in the last bits, and must still tie.
_TIE_TOLERANCE = 1e-12
_BLOCK = 24
_EARLIER = np.tri(_BLOCK, k=-1, dtype=bool)
_WORD = 64
_BITS = np.arange(_WORD, dtype=np.uint64)
_BELOW = (np.uint64(1) << _BITS) - np.uint64(1)


def ranks(values: Floats, *, tolerant: bool = False) -> Ints:
    """0, 1, … with equal values sharing a rank."""
    order = np.argsort(values)
    ordered = values[order]
    gap: Floats | float = 0.0
    if tolerant:
        tail = len(values) // 20
        gap = _TIE_TOLERANCE * np.maximum(np.abs(ordered[1:]), max(abs(ordered[tail]), abs(ordered[-1 - tail])))
    ranked = np.empty(len(values), np.intp)
    ranked[order[0]] = 0
    ranked[order[1:]] = np.cumsum(ordered[1:] - ordered[:-1] > gap)
    return ranked


def credit(key: Ints, rank: Ints, weights: Floats) -> Floats:
    """For each row, the weight of the rows with a smaller key and a greater rank, and half that of an equal rank."""
    size, keys, distinct = len(key), int(key.max()) + 1, int(rank.max()) + 1
    if keys <= 2:
        at_rank = np.bincount(rank, weights * (key == 0), distinct)
        above: Floats = (np.cumsum(at_rank[::-1])[::-1] - at_rank / 2)[rank] * key
        return above
    by_key = np.argsort(key * distinct + rank)
    if distinct == size:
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
    unweighted = bool(((weights == 0) | (weights == 1)).all())
    widest, multiple = (_WORD * _WORD, _WORD) if unweighted else (_BLOCK, 1)
    halvings = max(0, (size - 1) // widest).bit_length()
    width = -(-size // (multiple << halvings)) * (multiple << halvings)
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
    totals[values] += (_within_by_bits if unweighted else _within_by_pairs)(groups - starts, weights.take(groups))
    return totals[:size]


def _within_by_pairs(groups: Ints, weights: Floats) -> Floats:
    width, small = groups.shape[1], groups.astype(np.int8)
    inverted = (small[:, None, :] > small[:, :, None]) & _EARLIER[:width, :width]
    found: Floats = np.matmul(inverted, weights[:, :, None]).ravel()
    return found


def _within_by_bits(groups: Ints, weights: Floats) -> Floats:
    """For weights of 0 and 1. Places and values are cut into runs of 64, so that a set of them is one word."""
    count, runs = len(groups), groups.shape[1] // _WORD
    counted, value_run = weights.astype(np.uint64).reshape(-1, _WORD), groups >> 6
    # Greater runs of values: first in earlier runs of places, then earlier in the same one.
    cell = (runs - 1 - value_run).reshape(-1, _WORD) + runs * np.arange(count * runs)[:, None]
    places = np.zeros((count, runs, runs), np.uint64)
    np.add.at(places.ravel(), cell.ravel(), (counted << _BITS).ravel())
    greater = places.cumsum(axis=2) - places
    sizes = np.bitwise_count(greater)
    found = (sizes.cumsum(axis=1, dtype=np.int32) - sizes).take(cell) + np.bitwise_count(greater.take(cell) & _BELOW)
    # The same run of values, in order of place.
    order = _stable_order((value_run + runs * np.arange(count)[:, None]).ravel(), count * runs).reshape(-1, _WORD)
    bit = (groups.take(order) & 63).astype(np.uint64)
    flat = found.ravel()
    flat[order] += np.bitwise_count((counted.take(order) << bit).cumsum(axis=1) >> bit >> np.uint64(1))
    return np.asarray(flat, np.float64)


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
