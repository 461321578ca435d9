"""Checks a model's quick routes against the formula call. Runs in a worker."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Ints
from ..core.predictions import Predictions
from ..models.engine import HAT_VALUES, Engine, Routes
from .brief import Brief

TOLERANCE = 1e-8
_MOST_ROWS = 5000
_THINNED_ROWS = 2500
_FEW_LEFT_OUT = 5

Split = tuple[Ints, Ints]


def checked_routes(brief: Brief, engine: Engine, offered: Routes, splits: Sequence[Split]) -> Routes | None:
    """Those that answered one of these splits as the formula call does; None if any answered otherwise."""
    passed: set[str] = set()
    rows = brief.population.rows
    # A large table is tried thinned first, as one formula call on it can cost more than all the quick refits.
    thinned = _thinned(engine, splits, rows) if offered and rows > _MOST_ROWS and HAT_VALUES not in offered else ()
    for trials in (thinned, [(engine, split) for split in splits]):
        for trial, (train, test) in trials:
            if not (unproven := tuple(each for each in offered if each not in passed)):
                break
            answers = trial.quick_refits(train, test, brief.refit_horizons, unproven)
            if HAT_VALUES in unproven:
                answers[HAT_VALUES] = trial.leave_one_out().take(test)
            if answers := {route: each for route, each in answers.items() if not np.isnan(each.score).all()}:
                plain = trial.refit(train, test, 0, brief.refit_horizons).predictions
                if plain is None or not all(_same(each, plain) for each in answers.values()):
                    return None
                passed.update(answers)
        if passed:
            break
    return tuple(each for each in offered if each in passed)


def _thinned(engine: Engine, splits: Sequence[Split], rows: int) -> Iterator[tuple[Engine, Split]]:
    """Each split on other rows, with all of those to be predicted."""
    step = -(-rows // _THINNED_ROWS)
    for first, split in enumerate(splits):
        kept = np.arange(first, rows, step)
        train, test = (each[each % step == first] // step for each in split)
        if 3 * len(test) <= len(train):
            # The routes for a split that is much like all rows need fewer left out of a smaller table.
            train = np.concatenate([train, test[_FEW_LEFT_OUT:]])
        yield engine.within(kept), (train, np.arange(len(kept)))


def _same(quick: Predictions, plain: Predictions) -> bool:
    if not np.array_equal(np.isnan(quick.table), np.isnan(plain.table)):
        return False
    with np.errstate(invalid="ignore"):  # R's NA is a NaN that signals
        gaps, scale = quick.table - plain.table, np.nanmax(np.abs(plain.table), axis=0, initial=1)
    return not (np.abs(gaps) > TOLERANCE * scale).any()
