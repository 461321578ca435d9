"""Carries out one validation, from the caller's side."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..core.dataset import Dataset
from ..core.messages import Message, message
from ..core.plan import Plan
from ..core.predictions import Predictions
from ..schemes import Bootstrap, External, Scheme
from .assessment import Scored, withheld_estimates
from .brief import Brief
from .crew import Crew
from .finals import Finals, predict_external
from .refits import Happenings, Job, Piece, Refits, choose_routes, draw_plans, refit_folds, refit_resamples
from .resampled import score_bootstrap
from .scoring import HeldOut, score_fixed, score_held_out
from .standing import Standing, Tally


@dataclass
class Validated:
    scheme: Scheme
    scored: Scored = field(default_factory=Scored)
    plans: list[tuple[list[str], Plan]] = field(default_factory=list)  # each with the models that met it
    predictions: dict[str, list[Predictions]] = field(default_factory=dict)  # by model, for each repeat
    happenings: Happenings = field(default_factory=Happenings)
    withheld: dict[str, Message] = field(default_factory=dict)
    without_risk: dict[str, Message] = field(default_factory=dict)
    disagreed: list[str] = field(default_factory=list)  # models whose quick route failed its check
    failed_splits: int = 0

    def record(self, standing: Standing) -> None:
        self.withheld |= standing.withheld
        self.without_risk |= {model: why for (model, _), why in standing.without_risk.items()}


def validate_internally(crew: Crew, brief: Brief, scheme: Scheme, finals: Finals) -> Validated:
    validated = Validated(scheme, withheld=_barred(brief, scheme, finals))
    models = [name for name in brief.models if name not in validated.withheld]
    barred = withheld_estimates(
        scheme.label, brief.measures(from_splits=not isinstance(scheme, Bootstrap)), validated.withheld
    )
    plans = crew.ask(draw_plans, scheme)
    if scheme.shared:
        validated.plans = [(models, plans[0])]
    else:
        validated.plans = [([name] * (name in models), plan) for name, plan in zip(brief.models, plans, strict=True)]
    for met, plan in validated.plans:
        if met:
            _run_plan(crew, brief, plan, met, finals, validated)
    validated.scored.estimates += barred
    return validated


def validate_externally(
    crew: Crew,
    brief: Brief,
    scheme: External,
    finals: Finals,
    dataset: Dataset,
    horizons: tuple[float, ...],
    fitted_horizons: tuple[float, ...],
) -> Validated:
    validated = Validated(scheme, withheld=_barred(brief, scheme, finals))
    barred = withheld_estimates(scheme.label, brief.measures(horizons), validated.withheld)
    saved = {name: final.saved for name, final in finals.fits().items() if final.saved is not None}
    predictions = {
        name: at_horizons(each, horizons, fitted_horizons)
        for name, each in crew.ask(predict_external, saved, dataset).items()
    }
    validated.scored, standing = crew.ask(
        score_fixed, scheme.label, predictions, dataset=dataset, horizons=horizons, interval=scheme.interval
    )
    validated.record(standing)
    validated.predictions = {name: [each] for name, each in predictions.items()}
    validated.scored.estimates += barred
    return validated


def at_horizons(predictions: Predictions, horizons: tuple[float, ...], fitted: tuple[float, ...]) -> Predictions:
    if horizons == fitted:
        return predictions
    return Predictions(predictions.table[:, [0, *(1 + fitted.index(each) for each in horizons)]])


def _barred(brief: Brief, scheme: Scheme, finals: Finals) -> dict[str, Message]:
    barred = {}
    for name, model in brief.models.items():
        if name in finals.unfitted:
            barred[name] = message("not_fitted")
        elif model.flexible and isinstance(scheme, Bootstrap) and scheme.trusts_apparent:
            barred[name] = message("optimism_unreliable")
    return barred


def _run_plan(crew: Crew, brief: Brief, plan: Plan, models: list[str], finals: Finals, validated: Validated) -> None:
    scheme = validated.scheme
    job, disagreed, instant = crew.ask(choose_routes, models, plan[:3])
    refit: Callable[..., Refits] = (
        partial(refit_resamples, scheme=scheme) if isinstance(scheme, Bootstrap) else refit_folds
    )
    splits = sum(each.count for each in plan)

    def run(job: Job) -> list[Refits]:
        return crew.share(
            scheme.label,
            splits,
            lambda start, stop: partial(refit, job=job, pieces=list(_pieces(plan, start, stop))),
            first=splits if instant else 1,
        )

    parts = run(job)
    tally = Tally.joined([part.tally for part in parts])
    standing = Standing.judge(models, tally, survival=bool(brief.horizons))
    scored_in_refits = isinstance(scheme, Bootstrap) or "cv_deviance" in brief.metrics
    if scored_in_refits and standing.cost_the_others(models, tally):
        parts = run(replace(job, standing=standing))
    failed = standing.failed_splits(models, tally)
    scores = np.concatenate([part.scores for part in parts])
    apparent = {name: each for name in models if (each := finals.fits()[name].predictions) is not None}
    if isinstance(scheme, Bootstrap):
        scored = crew.ask(score_bootstrap, scheme, apparent, scores[~failed], standing)
        scored.unscored_rows = int(np.concatenate([part.unscored for part in parts])[~failed].sum())
    else:
        predictions = _gathered(brief, plan, models, parts)
        step = 1 + brief.population.rows // 2000
        final = {name: np.nan_to_num(each.responses[::step, 0]) for name, each in apparent.items()}
        deviances = dict(zip(models, scores.T, strict=True))
        scored = crew.ask(score_held_out, scheme, HeldOut(plan, predictions, failed, deviances, final), standing)
        validated.predictions |= {name: [each[name] for each in predictions] for name in models}
    validated.scored.add(scored)
    validated.record(standing)
    validated.disagreed += disagreed
    validated.failed_splits += int(failed.sum())
    for part in parts:
        validated.happenings.add(part.happenings)


def _pieces(plan: Plan, start: int, stop: int) -> Iterator[Piece]:
    passed = 0
    for repeat, each in enumerate(plan):
        if folds := range(max(start - passed, 0), min(stop - passed, each.count)):
            yield Piece(repeat, each, folds)
        passed += each.count


def _gathered(brief: Brief, plan: Plan, models: list[str], parts: list[Refits]) -> list[dict[str, Predictions]]:
    shape = brief.population.rows, brief.prediction_columns - 1
    gathered = [{name: Predictions.blank(*shape) for name in models} for _ in plan]
    for part in parts:
        for repeat, rows, tables in part.held_out:
            for name, table in zip(models, tables, strict=True):
                gathered[repeat][name].table[rows] = table
    return gathered
