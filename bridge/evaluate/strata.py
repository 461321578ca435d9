"""The sampling error that stratifying hides: every split has one mix of outcomes, which a new sample would not."""

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..metrics.base import Sample
from ..metrics.truth import Measure
from ..schemes.population import Population

_STEP = 0.01
_ROUNDING = 1e-10


def between_strata(measure: Measure, sample: Sample, rows: Ints, population: Population) -> Floats | float:
    """Each stratum's part of that standard error, from how the value moves with its share. `rows` are the sample's."""
    # A curve's distance from the diagonal has no derivative at 0, where a well-calibrated model's lies.
    if not len(rows) or measure.metric.gaps:
        return 0
    units, strata = np.bincount(population.strata), population.spread(population.strata)[rows]
    with np.errstate(invalid="ignore"):  # an infinite loss is withheld
        if measure.metric.loss:
            slopes = np.bincount(strata, sample.influence_on_mean(measure.metric.loss(sample)), len(units))
        else:
            slopes = np.array([_slope(measure, sample, strata == each) for each in range(len(units))])
    between: Floats = np.where(np.isfinite(slopes), slopes, 0) / np.sqrt(np.maximum(units, 1))
    return between


def _slope(measure: Measure, sample: Sample, members: Mask) -> float:
    more, less = (
        measure.value_or_nan(sample._replace(weights=sample.row_weights * (1 + step * members)))
        for step in (_STEP, -_STEP)
    )
    return (more - less) / (2 * _STEP) if abs(more - less) > _ROUNDING else 0
