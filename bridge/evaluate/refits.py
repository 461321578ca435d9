"""Refits models over a run of splits. Runs in a worker."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..core.plan import Draw, Plan, Round, Split
from ..core.predictions import Predictions
from ..metrics.pairs import ranks
from ..metrics.partial_likelihood import CV_DEVIANCE, held_out_deviance
from ..metrics.truth import Measure
from ..models.engine import HAT_VALUES, Note, Refit, Routes
from ..schemes import Bootstrap, Scheme
from .brief import Brief
from .route_check import checked_routes
from .standing import Standing, Tally

_ROWS_AT_ONCE = 100_000


class Piece(NamedTuple):
    """Some folds of one repeat."""

    repeat: int
    round: Round
    folds: range


class Order(NamedTuple):
    """Some models to be fitted to one split."""

    place: tuple[int, int]  # the repeat and the fold
    split: Split
    models: list[str]


@dataclass
class Happenings:
    """Counts of what fits reported, by model."""

    notes: Counter[tuple[str, Note]] = field(default_factory=Counter)
    noted_fits: Counter[tuple[str, str]] = field(default_factory=Counter)  # by the note's code
    kept: Counter[tuple[str, str]] = field(default_factory=Counter)  # by term
    fitted: Counter[str] = field(default_factory=Counter)

    def note(self, model: str, notes: Sequence[Note]) -> None:
        self.notes.update((model, note) for note in notes)
        self.noted_fits.update((model, code) for code in dict.fromkeys(note.code for note in notes))

    def record(self, model: str, refit: Refit) -> None:
        if refit.notes:
            self.note(model, refit.notes)
        if refit.kept is not None:
            self.fitted[model] += 1
            self.kept.update((model, term) for term in refit.kept)

    def add(self, other: "Happenings") -> None:
        for name, counts in vars(other).items():
            getattr(self, name).update(counts)


@dataclass(frozen=True)
class Refits:
    tally: Tally
    happenings: Happenings
    scores: Floats  # those that only the refit can give: [split, model] or, for the bootstrap, more
    held_out: list[tuple[int, Ints, Floats]] = field(default_factory=list)  # repeat, rows, [model, row, column]
    unscored: list[int] = field(default_factory=list)  # the bootstrap's test rows that went unscored, by split


@dataclass(frozen=True)
class Job:
    routes: dict[str, Routes]  # by model, in order
    standing: Standing


def draw_plans(brief: Brief, scheme: Scheme) -> list[Plan]:
    return scheme.plans(brief.population, brief.seed, brief.context.sample_kind, len(brief.models))


def choose_routes(brief: Brief, models: Sequence[str], rounds: Plan) -> tuple[Job, list[str], bool]:
    """Checks each quick route against the formula call. Also names those that failed, and says if all is instant."""
    leaves_one_out = rounds[0].count == brief.population.rows and brief.population.ids is None
    splits = [each.split(fold) for each in rounds for fold in range(min(each.count, 3))][:3]
    checked = {
        name: checked_routes(brief, brief.engines[name], splits, leaves_one_out=leaves_one_out) if brief.quick else ()
        for name in models
    }
    job = Job({name: routes or () for name, routes in checked.items()}, Standing(brief.context.task == "survival"))
    disagreed = [name for name, routes in checked.items() if routes is None]
    return job, disagreed, all(HAT_VALUES in routes for routes in job.routes.values())


def refit_folds(brief: Brief, *, job: Job, pieces: Sequence[Piece]) -> Refits:
    happenings = Happenings()
    tallies, deviances = [], []
    held_out: list[tuple[int, Ints, Floats]] = []
    for piece in pieces:
        labels = piece.round.labels
        rows = np.flatnonzero((labels >= piece.folds.start) & (labels < piece.folds.stop))
        folds = labels[rows] - piece.folds.start
        tables, failed, deviance = _refit_piece(brief, job, piece, rows, folds, happenings)
        lost = np.zeros((*failed.shape, tables.shape[2]), int)
        model, row, column = np.nonzero(np.isnan(tables))
        np.add.at(lost, (folds[row], model, column), 1)
        tallies.append(Tally(failed, lost, np.bincount(folds, minlength=len(failed))))
        deviances.append(deviance)
        held_out.append((piece.repeat, rows, tables))
    return Refits(Tally.joined(tallies), happenings, np.concatenate(deviances), held_out)


def refit_resamples(brief: Brief, *, job: Job, pieces: Sequence[Piece], scheme: Bootstrap) -> Refits:
    """Scores each replicate at once, on its own rows and on its test rows, as its predictions are not kept."""
    measures, truth, size = brief.measures(), brief.context.truth, brief.population.rows
    happenings, everyone, columns = Happenings(), np.arange(size), brief.prediction_columns
    shape = (len(pieces), len(job.routes))
    tally = Tally(np.ones(shape, bool), np.zeros((*shape, columns), int), np.zeros(len(pieces), int))
    scores = np.full((*shape, len(measures), 2), np.nan)
    unscored = []
    draws = [(piece.repeat, piece.round) for piece in pieces if isinstance(piece.round, Draw)]
    orders = (Order((repeat, 0), (draw.train.astype(np.intp), everyone), list(job.routes)) for repeat, draw in draws)
    for index, (order, predictions) in enumerate(_fulfilled(brief, job, orders, happenings)):
        train, tested = order.split if scheme.tests_all_rows else (order.split[0], pieces[index].round.split(0)[1])
        own_rows, test_rows = [train] * columns, [tested] * columns
        if has_gaps := any(np.isnan(each.table).any() for each in predictions.values()):
            usable = [job.standing.usable(predictions, column, size) for column in range(columns)]
            own_rows, test_rows = ([rows[each[rows]] for each in usable] for rows in (train, tested))
        tally.tested[index] = len(tested)
        unscored.append(len(tested) - min(map(len, test_rows)))
        for position, name in enumerate(job.routes):
            if name not in predictions:
                continue
            tally.failed[index, position] = False
            if has_gaps:
                tally.lost[index, position] = np.isnan(predictions[name].table[tested]).sum(axis=0)
            strata, family = brief.engines[name].strata(brief.context.dataset), brief.models[name].deviance_family
            for slot, measure in enumerate(measures):
                if job.standing.why_not(name, measure.column):
                    continue
                sample = truth.sample(measure, predictions[name], strata, family)
                if measure.metric.orders_outcomes and sample.task != "binary" and not has_gaps:
                    sample = sample._replace(rank=ranks(sample.prediction, tolerant=True))  # once, for both
                own = sample.take(own_rows[measure.column])
                test = sample if len(test_rows[measure.column]) == size else sample.take(test_rows[measure.column])
                scores[index, position, slot] = measure.value_or_nan(own), measure.value_or_nan(test)
    return Refits(tally, happenings, scores, unscored=unscored)


def _refit_piece(
    brief: Brief, job: Job, piece: Piece, rows: Ints, folds: Ints, happenings: Happenings
) -> tuple[Floats, Mask, Floats]:
    models, size = list(job.routes), brief.population.rows
    tables = np.full((len(models), len(rows), brief.prediction_columns), np.nan)
    pending = np.ones((len(piece.folds), len(models)), bool)
    for position, name in enumerate(models):
        if HAT_VALUES in job.routes[name]:
            tables[position] = brief.engines[name].leave_one_out().table[rows]
            pending[folds, position] = np.isnan(tables[position, :, 0])
    failed, deviances = np.zeros_like(pending), np.full(pending.shape, np.nan)
    wants_deviance = CV_DEVIANCE.name in brief.metrics

    def order_for(index: int) -> Order:
        train, test = piece.round.split(piece.folds[index])
        due = [name for name, is_due in zip(models, pending[index], strict=True) if is_due]
        return Order((piece.repeat, piece.folds[index]), (train, np.arange(size) if wants_deviance else test), due)

    orders = map(order_for, np.flatnonzero(pending.any(axis=1)).tolist())
    for order, predictions in _fulfilled(brief, job, orders, happenings):
        index = order.place[1] - piece.folds.start
        slots = np.flatnonzero(folds == index)
        train, test = order.split[0], rows[slots]
        for name in order.models:
            position = models.index(name)
            if name not in predictions:
                failed[index, position] = True
                continue
            tables[position, slots] = predictions[name].table[test] if wants_deviance else predictions[name].table
            if wants_deviance and (ties := brief.models[name].partial_likelihood_ties):
                strata = brief.engines[name].strata(brief.context.dataset)
                sample = brief.context.truth.sample(Measure(CV_DEVIANCE), predictions[name], strata)
                usable = job.standing.usable(predictions, 0, size) & ~np.isnan(sample.prediction)
                deviances[index, position] = held_out_deviance(sample, train, test[usable[test]], ties)
    return tables, failed, deviances


def _fulfilled(
    brief: Brief, job: Job, orders: Iterator[Order], happenings: Happenings
) -> Iterator[tuple[Order, dict[str, Predictions]]]:
    """Each order with the predictions of the models that could be fitted."""
    horizons = brief.refit_horizons
    # Going to and fro between Python and R empties the processor's caches, so the quick routes take several at once.
    while batch := list(islice(orders, 1 + _ROWS_AT_ONCE // (brief.population.rows * len(job.routes)))):
        quick = {}
        for name, routes in job.routes.items():
            if routes and (splits := [order.split for order in batch if name in order.models]):
                quick[name] = iter(brief.engines[name].quick_refits(splits, horizons, routes))
        for order in batch:
            predictions = {}
            for name in order.models:
                refit = next(quick[name]) if name in quick else None
                refit = refit or brief.engines[name].refit(*order.split, brief.fit_seed(name, order.place), horizons)
                happenings.record(name, refit)
                if refit.predictions is not None:
                    predictions[name] = refit.predictions
            yield order, predictions
