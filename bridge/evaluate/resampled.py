"""Turns the bootstrap's scores into estimates and differences. Runs in a worker."""

import math
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.predictions import Predictions
from ..metrics.base import Sample, UndefinedError
from ..metrics.truth import Measure
from ..schemes import Bootstrap
from .assessment import Assessment, Assessments, Scored, differences_of, estimates_of
from .brief import Brief
from .cohort import Cohort, Repeat
from .spreads import OverReplicates, centred
from .standing import Standing
from .strata import between_strata

_MOST_OFFSET = 0.5  # in standard deviations of the replicates


def score_bootstrap(
    brief: Brief, scheme: Bootstrap, apparent: dict[str, Predictions], scores: Floats, standing: Standing
) -> Scored:
    """`scores` is [replicate, model, measure, own rows or test rows], without the replicates that failed."""
    cohort = Cohort.of(brief, None, [Repeat(np.zeros(brief.population.rows, np.intp), 1, apparent)], standing)
    assessments: Assessments = {}
    for slot, measure in enumerate(brief.measures()):
        assessments[measure] = {}
        for position, model in enumerate(apparent):
            if why := standing.why_not(model, measure.column):
                assessment = Assessment(why=why)
            else:
                sample, flexible = cohort.sample(0, model, measure), brief.models[model].flexible
                rows = cohort.rows(0, measure.column)
                between = between_strata(measure, sample, rows, brief.population) if scheme.stratify else 0
                trained, tested = scores[:, position, slot].T
                assessment = _assess(scheme, measure, sample, trained, tested, between, flexible=flexible)
            assessments[measure][model] = assessment
    return Scored(estimates_of(scheme.label, assessments), differences_of(brief, scheme.label, assessments))


def _assess(
    scheme: Bootstrap,
    measure: Measure,
    sample: Sample,
    trained: Floats,
    tested: Floats,
    between: Floats | float,
    *,
    flexible: bool,
) -> Assessment:
    metric = measure.metric
    if scheme.method == ".632+" and metric.no_information is None:
        return Assessment.withheld("no_information_rate")
    try:
        apparent = measure.value(sample)
        no_information = metric.no_information(sample) if metric.no_information and scheme.method == ".632+" else 0
    except UndefinedError as error:
        if scheme.method != "oob":
            return Assessment.withheld(str(error))
        apparent = no_information = math.nan
    defined = ~np.isnan(tested + trained if scheme.tests_all_rows else tested)
    undefined = int((~defined).sum())
    if not defined.any():
        return Assessment.withheld("undefined_in_every_replicate", undefined_splits=undefined)
    with np.errstate(invalid="ignore"):
        own_mean, test_mean = float(trained[defined].mean()), float(tested[defined].mean())
    value = scheme.combine(apparent, own_mean, test_mean, no_information, 1 if metric.direction == "lower" else -1)
    if not math.isfinite(value):
        return Assessment.withheld("not_finite")
    if not metric.bounds[0] <= value <= metric.bounds[1]:
        return Assessment.withheld("corrected_out_of_range")
    # A fit's calibration on its own rows is perfect by construction, and a flexible model's every score nearly so.
    # Their spread says nothing, so the refits' test scores give the width instead.
    if flexible or metric.direction == "one" or metric.biased_by_noise:
        spread = OverReplicates(centred(tested), "refit_bootstrap")
    else:
        # Percentiles of the replicates' apparent values, shifted by the optimism (Noma et al. 2021).
        # A replicate overfits more than the sample does, which unchecked can carry the interval off its estimate.
        spread = OverReplicates(centred(trained - apparent, _MOST_OFFSET), "shifted_bootstrap", centred(tested))
    return Assessment.of(
        value, replace(spread, between_strata=between), undefined_splits=undefined, optimism=apparent - value
    )
