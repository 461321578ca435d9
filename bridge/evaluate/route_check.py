"""Checks a model's quick routes against the formula call. Runs in a worker."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..core.plan import Split
from ..core.predictions import Predictions
from ..models.engine import HAT_VALUES, Engine, Routes
from .brief import Brief

TOLERANCE = 1e-8
_MOST_ROWS = 5000
_THINNED_ROWS = 2500
_FEW_LEFT_OUT = 5


def checked_routes(brief: Brief, engine: Engine, splits: Sequence[Split], *, leaves_one_out: bool) -> Routes | None:
    """Those that answered one of these splits as the formula call does; None if any answered otherwise."""
    rows, as_they_are = brief.population.rows, [(engine, split) for split in splits]
    if leaves_one_out and HAT_VALUES in engine.quick_routes:
        passed = _passing((HAT_VALUES,), as_they_are, brief.refit_horizons)
        if passed != ():
            return passed
    if not (offered := tuple(each for each in engine.quick_routes if each != HAT_VALUES)):
        return ()
    # A large table is tried thinned first, as one formula call on it can cost more than all the quick refits.
    passed = _passing(offered, _thinned(engine, splits, rows), brief.refit_horizons) if rows > _MOST_ROWS else ()
    return _passing(offered, as_they_are, brief.refit_horizons) if passed == () else passed


def _passing(offered: Routes, trials: Iterable[tuple[Engine, Split]], horizons: Sequence[float]) -> Routes | None:
    passed: set[str] = set()
    for engine, split in trials:
        tried = {route: _answer(engine, split, horizons, route) for route in offered if route not in passed}
        if answers := {route: each for route, each in tried.items() if each and not np.isnan(each.score).all()}:
            plain = engine.refit(*split, 0, horizons).predictions
            if plain is None or not all(_same(each, plain) for each in answers.values()):
                return None
            passed.update(answers)
        if {offered[0], offered[-1]} <= passed:  # the quickest, and the one for any split
            break
    return tuple(each for each in offered if each in passed)


def _answer(engine: Engine, split: Split, horizons: Sequence[float], route: str) -> Predictions | None:
    if route == HAT_VALUES:
        return engine.leave_one_out().take(split[1])
    [refit] = engine.quick_refits([split], horizons, (route,))
    return refit.predictions if refit else None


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
        gaps, scale = quick.table - plain.table, np.fmax.reduce(np.abs(plain.table), axis=0, initial=1)
    return not (np.abs(gaps) > TOLERANCE * scale).any()
