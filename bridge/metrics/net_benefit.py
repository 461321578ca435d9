"""Net benefit of treating those whose risk reaches a threshold (Vickers and Elkin 2006; Vickers et al. 2008)."""

import math

import numpy as np

from ..core.arrays import Floats
from .base import AT_THRESHOLD, Metric, Sample, UndefinedError
from .censoring import observed_risk


def net_benefit(sample: Sample, thresholds: Floats) -> Floats:
    """NaN where those treated are not followed to the horizon."""
    order = np.argsort(-sample.prediction)
    ordered = sample.take(order)
    treated = np.searchsorted(-ordered.prediction, -thresholds * (1 - AT_THRESHOLD), side="right")
    weights = ordered.row_weights / ordered.row_weights.sum()
    share = np.concatenate([[0], np.cumsum(weights)])[treated]
    if ordered.time is None:
        true_positives = np.concatenate([[0], np.cumsum(weights * ordered.y)])[treated]
    else:
        counts, position = np.unique(treated, return_inverse=True)
        true_positives = share * _risks_of_first(ordered, counts.tolist())[position]
    benefit: Floats = true_positives - (share - true_positives) * thresholds / (1 - thresholds)
    return benefit


def treat_all(sample: Sample, thresholds: Floats) -> Floats:
    risk = observed_risk(sample)
    return risk - (1 - risk) * thresholds / (1 - thresholds)


def _risks_of_first(sample: Sample, counts: list[int]) -> Floats:
    """One minus Kaplan–Meier for each rising number of leading rows, adding rows to one table as it goes."""
    assert sample.time is not None
    had_event = (sample.y == 1) & (sample.time <= sample.horizon)
    times = np.unique(sample.time[had_event])
    last_at_risk = np.searchsorted(times, sample.time, side="right")
    weights, follow_up = sample.row_weights, np.maximum.accumulate(sample.time)
    leaving, events = np.zeros(len(times) + 1), np.zeros(len(times) + 1)
    risks, done = np.zeros(len(counts)), 0
    for index, count in enumerate(counts):
        if count:
            added = slice(done, count)
            leaving += np.bincount(last_at_risk[added], weights[added], len(leaving))
            events += np.bincount(last_at_risk[added], weights[added] * had_event[added], len(events))
            at = np.flatnonzero(events)
            survival = np.prod(1 - events[at] / np.cumsum(leaving[::-1])[::-1][at])
            risks[index] = math.nan if follow_up[count - 1] < sample.horizon and survival > 0 else 1 - survival
            done = count
    return risks


def _at_threshold(sample: Sample) -> float:
    benefit = float(net_benefit(sample, np.array([sample.threshold]))[0])
    if math.isnan(benefit):
        raise UndefinedError("horizon_past_follow_up")
    return benefit


def _unrelated(sample: Sample) -> float:
    treated = sample.mean(sample.prediction >= sample.threshold * (1 - AT_THRESHOLD))
    return treated * float(treat_all(sample, np.array([sample.threshold]))[0])


METRICS = (
    Metric(
        "net_benefit",
        "higher",
        ("binary", "survival"),
        _at_threshold,
        pooled=True,
        bounds=(-math.inf, 1),
        no_information=_unrelated,
    ),
)
