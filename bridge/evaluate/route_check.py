"""Checks a model's quick routes against the formula call. Runs in a worker."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.plan import Split
from ..core.predictions import Predictions
from ..models.engine import HAT_VALUES, Engine, Routes
from .brief import Brief

TOLERANCE = 1e-8
_MOST_ROWS = 5000
_THINNED_ROWS = 2500
_FEW_LEFT_OUT = 5


def checked_routes(brief: Brief, engine: Engine, offered: Routes, splits: Sequence[Split]) -> Routes | None:
    """Those that answered one of these splits as the formula call does; None if any answered otherwise."""
    if not offered:
        return ()
    passed: set[str] = set()
    rows = brief.population.rows
    # A large table is tried thinned first, as one formula call on it can cost more than all the quick refits.
    thinned = _thinned(engine, splits, rows) if rows > _MOST_ROWS and HAT_VALUES not in offered else ()
    for trials in (thinned, [(engine, split) for split in splits]):
        for trial, (train, test) in trials:
            unproven = tuple(each for each in offered if each not in passed)
            if answers := _answers(trial, (train, test), brief.refit_horizons, unproven):
                plain = trial.refit(train, test, 0, brief.refit_horizons).predictions
                if plain is None or not all(_same(each, plain) for each in answers.values()):
                    return None
                passed.update(answers)
            if offered[0] in passed and offered[-1] in passed:  # the quickest, and the one for any split
                break
        if passed:
            break
    return tuple(each for each in offered if each in passed)


def _answers(engine: Engine, split: Split, horizons: Sequence[float], routes: Routes) -> dict[str, Predictions]:
    answers = {}
    for route in routes:
        if route == HAT_VALUES:
            answers[route] = engine.leave_one_out().take(split[1])
        elif (refit := engine.quick_refits([split], horizons, (route,))[0]) and refit.predictions:
            answers[route] = refit.predictions
    return {route: each for route, each in answers.items() if not np.isnan(each.score).all()}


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
