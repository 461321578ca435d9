"""Turns a validation's predictions into its estimates, differences and curves. Runs in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.dataset import Dataset
from ..core.plan import UNTESTED, Draw, Plan
from ..core.predictions import Predictions
from ..core.result import APPARENT
from ..metrics.partial_likelihood import CV_DEVIANCE
from ..metrics.truth import Measure
from ..schemes import LeaveCentreOut, Scheme
from ..schemes.base import FixedInterval
from .assessment import Assessment, Assessments, Scored, differences_of, estimates_of
from .brief import Brief
from .by_split import Averager
from .centres import summarise_centres
from .cohort import Cohort, Repeat
from .curves import curves_of
from .pooled import assess_pooled
from .standing import Standing, Tally


@dataclass(frozen=True)
class HeldOut:
    """A plan with the predictions that it gave."""

    plan: Plan
    predictions: list[dict[str, Predictions]]  # for each repeat
    failed: Mask  # by split
    deviances: dict[str, Floats]  # by split


def score_fixed(
    brief: Brief,
    name: str,
    predictions: dict[str, Predictions],
    *,
    dataset: Dataset | None = None,
    horizons: Sequence[float] | None = None,
    interval: FixedInterval = "closed_form",
    with_curves: bool = True,
) -> tuple[Scored, Standing]:
    """The final models on external rows or, with no `dataset`, on their own."""
    tally = Tally.of_one_split(list(predictions.values()))
    standing = Standing.judge(list(predictions), tally, survival=bool(brief.horizons))
    cohort = Cohort.of(brief, dataset, [Repeat(np.zeros(tally.tested[0], np.intp), 1, predictions)], standing)
    assessments = _assess_fixed(brief, cohort, brief.measures(horizons), interval)
    scored = Scored(estimates_of(name, assessments), unscored_rows=cohort.unscored_rows())
    if name != APPARENT:
        scored.differences = differences_of(brief, name, assessments)
    if with_curves:
        scored.curves = [curves_of(brief, cohort, name, brief.horizons if horizons is None else horizons)]
    return scored, standing


def score_held_out(brief: Brief, scheme: Scheme, held_out: HeldOut, standing: Standing) -> Scored:
    cohort = Cohort.of(brief, None, _repeats(held_out), standing)
    averager = Averager(cohort, scheme, held_out.plan, int(held_out.failed.sum()))
    scored = Scored(unscored_rows=cohort.unscored_rows())
    centres = _assess_centres(brief, cohort, scheme, scored) if isinstance(scheme, LeaveCentreOut) else []

    def assess(measure: Measure, models: list[str]) -> dict[str, Assessment]:
        if measure.metric is CV_DEVIANCE:
            return {
                model: averager.average(
                    measure, np.where(held_out.failed, np.nan, held_out.deviances[model]), "no_rows"
                )
                if brief.models[model].partial_likelihood_ties
                else Assessment.withheld("no_partial_likelihood")
                for model in models
            }
        # Each repeat of a hold-out is one split, so there is nothing to pool.
        if scheme.fixed_interval or (measure.metric.pooled and not isinstance(held_out.plan[0], Draw)):
            return assess_pooled(brief, cohort, measure, models, scheme.fixed_interval)
        if centres:
            return {
                model: _over_centres(averager, measure, [each[measure][model] for each in centres]) for model in models
            }
        return {model: averager.assess(model, measure) for model in models}

    assessments = _for_each(cohort, brief.measures(from_splits=True), assess)
    scored.estimates[:0] = estimates_of(scheme.label, assessments)
    scored.differences = differences_of(brief, scheme.label, assessments)
    scored.curves = [curves_of(brief, cohort, scheme.label, brief.horizons, can_rank=scheme.ranks_within_folds)]
    return scored


def _repeats(held_out: HeldOut) -> list[Repeat]:
    repeats, start = [], 0
    for each, predictions in zip(held_out.plan, held_out.predictions, strict=True):
        labels, failed = each.labels, held_out.failed[start : start + each.count]
        repeats.append(
            Repeat(np.where(failed[labels], UNTESTED, labels) if failed.any() else labels, each.count, predictions)
        )
        start += each.count
    return repeats


def _for_each(
    cohort: Cohort, measures: list[Measure], assess: Callable[[Measure, list[str]], dict[str, Assessment]]
) -> Assessments:
    """Assesses the models that are in the running, and gives the others their reason."""
    assessments = {}
    for measure in measures:
        whys = {model: cohort.standing.why_not(model, measure.column) for model in cohort.models}
        found = assess(measure, [model for model, why in whys.items() if why is None])
        assessments[measure] = {
            model: found[model] if why is None else Assessment(why=why) for model, why in whys.items()
        }
    return assessments


def _assess_fixed(brief: Brief, cohort: Cohort, measures: list[Measure], interval: FixedInterval) -> Assessments:
    return _for_each(cohort, measures, lambda measure, models: assess_pooled(brief, cohort, measure, models, interval))


def _assess_centres(brief: Brief, cohort: Cohort, scheme: LeaveCentreOut, scored: Scored) -> list[Assessments]:
    centres, measures = [], brief.measures()
    for fold, label in enumerate(scheme.group_labels(brief.population)):
        if (cohort.repeats[0].labels == fold).any():
            centres.append(_assess_fixed(brief, cohort.fold(fold), measures, scheme.interval))
        else:
            centres.append(
                {each: dict.fromkeys(cohort.models, Assessment.withheld("split_failed")) for each in measures}
            )
        scored.estimates += estimates_of(scheme.label, centres[-1], label)
    scored.centre_summaries = summarise_centres(scored.estimates)
    return centres


def _over_centres(averager: Averager, measure: Measure, centres: list[Assessment]) -> Assessment:
    codes = [each.why.code for each in centres if each.why]
    if "not_finite" in codes:
        return Assessment.withheld("not_finite")
    return averager.average(measure, np.array([each.value for each in centres]), codes[0] if codes else "no_rows")
