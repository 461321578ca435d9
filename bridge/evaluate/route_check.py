"""Checks a model's quick routes against the formula call. Runs in a worker."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Ints
from ..core.predictions import Predictions
from ..models.engine import Engine
from .brief import Brief

TOLERANCE = 1e-8
_MOST_ROWS = 5000
_THINNED_ROWS = 2500
_FEW_LEFT_OUT = 5

Split = tuple[Ints, Ints]


def agrees_with_formula(brief: Brief, engine: Engine, splits: Sequence[Split], leaves_one_out: bool) -> bool | None:
    """By the first split that a quick route answers; None where they answer none."""
    at_once = leaves_one_out and engine.leaves_one_out_at_once
    for checked, (train, test) in _trials(engine, splits, brief.population.rows, thin=not at_once):
        answers = _answered([checked.leave_one_out().take(test)] if at_once else [])
        if answers := answers or _answered(checked.quick_refits(train, test, brief.refit_horizons)):
            plain = checked.refit(train, test, 0, brief.refit_horizons, "formula").predictions
            return plain is not None and all(_same(each, plain) for each in answers)
    return None


def _trials(engine: Engine, splits: Sequence[Split], rows: int, *, thin: bool) -> Iterator[tuple[Engine, Split]]:
    """A large table is tried thinned first, as one formula call on it can cost more than all the quick refits."""
    if thin and rows > _MOST_ROWS:
        step = -(-rows // _THINNED_ROWS)
        kept = np.arange(0, rows, step)
        train, test = (each[each % step == 0] // step for each in splits[0])
        if 3 * len(test) <= len(train):
            # The routes for a split that is much like all rows need fewer left out of a smaller table.
            train = np.concatenate([train, test[_FEW_LEFT_OUT:]])
        yield engine.within(kept), (train, np.arange(len(kept)))
    for split in splits:
        yield engine, split


def _answered(answers: list[Predictions]) -> list[Predictions]:
    return [each for each in answers if not np.isnan(each.score).all()]


def _same(quick: Predictions, plain: Predictions) -> bool:
    if not np.array_equal(np.isnan(quick.table), np.isnan(plain.table)):
        return False
    gaps, scale = quick.table - plain.table, np.nanmax(np.abs(plain.table), axis=0, initial=1)
    return not (np.abs(gaps) > TOLERANCE * scale).any()
