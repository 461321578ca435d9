"""The total credit of all pairs, where the second rows weigh the same. Several times quicker than each row's."""

from functools import lru_cache

import numpy as np

from ..core.arrays import Floats, Ints
from .pairs import tie_gaps

MOST_ROWS = 1 << 16  # the tables grow with the square of the rows
_FEW_PAIRS = 50_000
_WORD = 64
_ONE = np.uint64(1)


def credit_over_controls(cases: Floats, weights: Floats, controls: Floats) -> float:
    """Each case's weight, times the controls that score lower and half those that tie."""
    controls, order = np.sort(controls), np.argsort(cases)
    cases = cases[order]
    gaps = tie_gaps(cases, controls)
    lower = np.searchsorted(controls, cases - gaps) + np.searchsorted(controls, cases + gaps, side="right")
    return float(weights[order] @ lower) / 2


def total_credit(key: Ints, rank: Ints, weights: Floats) -> float:
    """Each row's weight, times the rows with a greater key and a lower rank, and half those with an equal rank."""
    firsts = (weights != 0).nonzero()[0]
    if len(key) * len(firsts) <= _FEW_PAIRS and (key.max() | rank.max() | len(key)) < 1 << 15:
        key, rank = key.astype(np.int16), rank.astype(np.int16)
        halves = (rank[firsts, None] > rank).view(np.uint8) + (rank[firsts, None] >= rank).view(np.uint8)
        halves *= (key[firsts, None] < key).view(np.uint8)
        return float(weights[firsts] @ halves.sum(axis=1, dtype=np.uint16)) / 2
    shift = int(key.max()).bit_length()
    # Rows in order of key, each with its place in order of rank. Neither kind of tie then makes an inversion.
    by_rank, cells = _sorted((rank << shift) | key)
    places = _sorted(key[by_rank])[0]
    weights = weights[by_rank]
    ordered_weights = weights[places]
    firsts = (ordered_weights != 0).nonzero()[0]
    credit = ordered_weights[firsts] @ _later_and_lower(places, firsts)
    # The last row of each cell after which the rank stays and the key does not.
    changed = cells[1:] ^ cells[:-1]
    ends = ((changed != 0) & (changed < 1 << shift)).nonzero()[0]
    if len(ends):
        passed, last = weights.cumsum(), cells[ends]
        starts = cells.searchsorted(last)
        greater = cells.searchsorted(((last >> shift) + 1) << shift) - ends - 1
        credit += (passed[ends] - passed[starts] + weights[starts]) @ greater / 2
    return float(credit)


def _sorted(values: Ints) -> tuple[Ints, Ints]:
    """A stable order, and the values in it. Sorting values is far quicker than argsort, so each carries its row."""
    shift = len(values).bit_length()
    packed = (values << shift) | np.arange(len(values))
    packed.sort()
    return packed & ((1 << shift) - 1), packed >> shift


@lru_cache(4)
def _layout(runs: int) -> tuple[Ints, Ints, Ints, Ints]:
    """The places, with each one's row of the table, its place within its run, and its run's first place."""
    places = np.arange(runs * _WORD)
    return places, (runs - (places >> 6)) * runs, (places & 63).astype(np.int32), places & -_WORD


def _later_and_lower(values: Ints, asked: Ints) -> Ints:
    """For some places of a permutation, how many lower values come later.

    Places and values are cut into runs of 64, so that a set of them is one word.
    """
    runs = -(-len(values) // _WORD)
    places, table_rows, within_run, run_starts = _layout(runs)
    values = np.concatenate([values, places[len(values) :]])
    # In later runs of places, which come first in this table: lower runs of values, then lower in the same one.
    bits = _ONE << (values & 63).view(np.uint64)
    cells = table_rows + (values >> 6)
    table = np.zeros((runs + 1, runs), np.uint64)
    np.add.at(table.ravel(), cells, bits)
    table.cumsum(axis=0, out=table)
    cells = cells[asked] - runs
    counts = np.bitwise_count(table)
    found = counts.cumsum(axis=1, dtype=np.int32).take(cells) - np.bitwise_count(table.take(cells) & -bits[asked])
    # In the same run of places, taken in order of value.
    within = ((values.astype(np.int32) << 6) | within_run).reshape(runs, _WORD)
    within.sort(axis=1)
    own = (within & 63).astype(np.uint64)
    later = np.empty(len(values), np.uint8)
    later[run_starts + own.view(np.intp).ravel()] = np.bitwise_count((_ONE << own).cumsum(axis=1) >> own).ravel()
    total: Ints = found + later[asked] - 1
    return total
