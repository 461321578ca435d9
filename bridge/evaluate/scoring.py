"""Turns a validation's predictions into its estimates, differences and curves. Runs in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.dataset import Dataset
from ..core.plan import UNTESTED, Draw, Plan
from ..core.predictions import Predictions
from ..core.result import APPARENT
from ..metrics.pairs import ranks
from ..metrics.partial_likelihood import CV_DEVIANCE
from ..metrics.truth import Measure
from ..schemes import LeaveCentreOut, Scheme
from ..schemes.base import FixedInterval
from .assessment import Assessment, Assessments, Scored, differences_of, estimates_of
from .brief import Brief
from .by_split import SMALL_FOLD, Averager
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
    final: dict[str, Floats]  # the final models' predictions, or enough of them to judge their ties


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
    averager = Averager(cohort, scheme, held_out.plan, int(held_out.failed.sum()), brief.population)
    scored = Scored(unscored_rows=cohort.unscored_rows())
    centres = _assess_centres(brief, cohort, scheme, scored) if isinstance(scheme, LeaveCentreOut) else []
    pools = not isinstance(held_out.plan[0], Draw)  # each repeat of a hold-out is one split
    jittered = {model: _spoilt_by_jitter(each) if pools else {} for model, each in held_out.final.items()}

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
        if scheme.fixed_interval or (measure.metric.pooled and pools):
            spoilt = {model: why for model in models if (why := jittered[model].get(measure.metric.name))}
            found = assess_pooled(
                brief, cohort, measure, [each for each in models if each not in spoilt], scheme.fixed_interval
            )
            return found | {model: Assessment.withheld(why) for model, why in spoilt.items()}
        if centres:
            return {
                model: _over_centres(averager, measure, [each[measure][model] for each in centres]) for model in models
            }
        return {model: averager.assess(model, measure) for model in models}

    assessments = _for_each(cohort, brief.measures(from_splits=True), assess)
    scored.estimates[:0] = estimates_of(scheme.label, assessments)
    scored.differences = differences_of(brief, scheme.label, assessments)
    curves = curves_of(brief, cohort, scheme.label, brief.horizons, can_rank=scheme.ranks_within_folds)
    binned = ("calibration", "risk_groups", "agreement")
    kept = {name: [each for each in getattr(curves, name) if not jittered[each.model]] for name in binned}
    scored.curves = [curves.model_copy(update=kept)]
    return scored


def _spoilt_by_jitter(final: Floats) -> dict[str, str]:
    """Rows that one fit ties differ between folds only by what each fold left out, so they run against the outcome.

    A calibration model fitted to pooled predictions would trace that. Gives the reason by metric.
    """
    tied = np.sort(np.bincount(ranks(final, tolerant=True)))
    if len(tied) == 1:
        return dict.fromkeys(("calibration_slope", "ici"), "constant_prediction")
    return {"ici": "few_distinct_predictions"} if 2 * tied[-2:].sum() > len(final) else {}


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
        if (rows := np.count_nonzero(cohort.repeats[0].labels == fold)) >= SMALL_FOLD:
            centres.append(_assess_fixed(brief, cohort.fold(fold), measures, scheme.interval))
        else:
            withheld = Assessment.withheld("centre_too_small" if rows else "split_failed")
            centres.append({each: dict.fromkeys(cohort.models, withheld) for each in measures})
        scored.estimates += estimates_of(scheme.label, centres[-1], label)
    scored.centre_summaries, scored.warnings = summarise_centres(scored.estimates)
    return centres


def _over_centres(averager: Averager, measure: Measure, centres: list[Assessment]) -> Assessment:
    codes = [each.why.code for each in centres if each.why]
    if "not_finite" in codes:
        return Assessment.withheld("not_finite")
    return averager.average(measure, np.array([each.value for each in centres]), codes[0] if codes else "no_rows")
