"""Scores all of a repeat's tested rows together: for a fixed model, and for the metrics that small folds ruin."""

import math
from collections.abc import Callable

import numpy as np

from ..core.arrays import Floats, Ints
from ..metrics.base import Sample, UndefinedError
from ..metrics.censoring import check_follow_up, status_at_horizon
from ..metrics.truth import Measure
from ..r import draws
from ..schemes.base import FixedInterval
from ..schemes.population import Population, renumber
from .assessment import Assessment
from .brief import Brief
from .cohort import Cohort
from .spreads import OverCurves, OverReplicates, OverRows, Spread, Wald, median_centred

# A larger set is resampled m out of n, and the spread rescaled, so that an interval's cost stays bounded.
_ENOUGH_ROWS = 2000
_ENOUGH_EVENTS = 200
_FEWEST_CASES = 5


def assess_pooled(
    brief: Brief, cohort: Cohort, measure: Measure, models: list[str], fixed: FixedInterval | None
) -> dict[str, Assessment]:
    """`fixed` is None where the predictions come from many fits, which no closed form allows for."""
    assessments, values = {}, {}
    samples = {
        model: [cohort.sample(index, model, measure) for index in range(len(cohort.repeats))] for model in models
    }
    for model in models:
        found, why = _values(measure, samples[model])
        if np.isnan(found).all():
            assessments[model] = Assessment.withheld(why)
        elif np.isinf(found).any():
            assessments[model] = Assessment.withheld("not_finite")
        else:
            values[model] = found
    spreads: dict[str, Spread | None] = {}
    if fixed == "closed_form":
        ids = None if cohort.ids is None else renumber(cohort.ids[cohort.rows(0, measure.column)])
        spreads = {model: _closed_form(measure, samples[model][0], ids) for model in values}
    if fixed and values and _too_few_to_rank(measure, samples[models[0]][0]):
        spreads = dict.fromkeys(values)
    elif resampled := {model: found for model, found in values.items() if spreads.get(model) is None}:
        spreads |= _row_bootstrap(brief, cohort, measure, samples, resampled, fixed)
    return assessments | {model: Assessment.of(float(np.nanmean(values[model])), spreads[model]) for model in values}


def _values(measure: Measure, samples: list[Sample]) -> tuple[Floats, str]:
    values, why = np.full(len(samples), np.nan), ""
    for index, sample in enumerate(samples):
        try:
            values[index] = measure.value(sample)
        except UndefinedError as error:
            why = str(error)
    return values, why


def _too_few_to_rank(measure: Measure, sample: Sample) -> bool:
    """With a case or two, the variation between cases is all but missing from a rank metric's interval."""
    if measure.metric.pooled or measure.metric.loss or sample.task not in ("binary", "survival"):
        return False
    cases = int((sample.y if measure.horizon is None else status_at_horizon(sample)[0]).sum())
    return (cases if sample.task == "survival" else min(cases, len(sample.y) - cases)) < _FEWEST_CASES


def _closed_form(measure: Measure, sample: Sample, ids: Ints | None) -> Spread | None:
    metric = measure.metric
    if metric.influence:
        return OverRows(metric.influence(sample), ids, is_mean=metric.loss is not None)
    independent = sample.weights is None and (ids is None or ids.max() + 1 == len(ids))
    if metric.standard_error and metric.scale and independent:
        return Wald(metric.standard_error(sample), metric.scale)
    return None


def _row_bootstrap(
    brief: Brief,
    cohort: Cohort,
    measure: Measure,
    samples: dict[str, list[Sample]],
    values: dict[str, Floats],
    fixed: FixedInterval | None,
) -> dict[str, Spread]:
    """Every model meets the same resamples. The repeats take turns, each against its own value."""
    deviations: dict[str, list[float]] = {model: [] for model in values}
    noise: dict[str, list[float]] = {model: [] for model in values}
    gaps_of = measure.metric.gaps if fixed else None
    gaps = {model: gaps_of(samples[model][0]) for model in values} if gaps_of else {}
    repeats = np.flatnonzero(~np.isnan(np.array(list(values.values()))).any(axis=0))
    draws.set_seed(brief.seed, brief.context.sample_kind)
    for turn, repeat in enumerate(repeats.tolist()):
        observed = samples[next(iter(values))][repeat]
        ids = None if cohort.ids is None else renumber(cohort.ids[cohort.rows(repeat, measure.column)])
        population = Population(observed.y, observed.task in ("binary", "survival"), ids)
        size = population.size if fixed == "bootstrap" else _resample_size(population)
        shrink = math.sqrt(size / population.size)
        for drawn in population.resamples(size, len(range(turn, brief.interval_replicates, len(repeats)))):
            rows = drawn.astype(np.intp)
            for model, found in values.items():
                resample = samples[model][repeat].take(rows)
                if gaps_of:
                    resampled, moved = _distances(gaps_of, resample, gaps[model][rows])
                    noise[model].append(shrink * moved)
                else:
                    resampled = measure.value_or_nan(resample)
                deviations[model].append(shrink * (resampled - found[repeat]))
    return {model: _spread(measure, np.array(deviations[model]), np.array(noise[model])) for model in values}


def _spread(measure: Measure, deviations: Floats, noise: Floats) -> Spread:
    if len(noise):
        return OverCurves(deviations, noise)
    return OverReplicates(median_centred(deviations) if measure.metric.biased_by_noise else deviations, "row_bootstrap")


def _distances(gaps_of: Callable[[Sample], Floats], resample: Sample, estimated: Floats) -> tuple[float, float]:
    """Of a resample's curve: from the diagonal, and from the estimated curve."""
    try:
        check_follow_up(resample)
        gaps = gaps_of(resample)
    except UndefinedError:
        return math.nan, math.nan
    return resample.mean(np.abs(gaps)), resample.mean(np.abs(gaps - estimated))


def _resample_size(population: Population) -> int:
    rarer = min(population.y.mean(), 1 - population.y.mean()) if population.has_event else 1
    wanted = max(_ENOUGH_ROWS, _ENOUGH_EVENTS / rarer) if rarer else population.size
    return min(population.size, math.ceil(wanted))
