"""Kaplan–Meier estimates, and the weights that make up for censoring."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from .base import Sample, UndefinedError


@dataclass(frozen=True)
class RiskTable:
    """Weighted counts at each distinct time."""

    times: Floats
    at_risk: Floats
    events: Floats
    censored: Floats

    @classmethod
    def of(cls, sample: Sample) -> "RiskTable":
        assert sample.time is not None
        times, position = np.unique(sample.time, return_inverse=True)
        weights = sample.row_weights
        events, censored = np.bincount(position, weights * sample.y), np.bincount(position, weights * (1 - sample.y))
        return cls(times, np.cumsum((events + censored)[::-1])[::-1], events, censored)

    def survival(self, at: Floats) -> Floats:
        """NaN past the follow-up, unless everyone has had the event by then."""
        steps = np.concatenate([[1], np.cumprod(1 - self.events / self.at_risk)])
        survival = steps[np.searchsorted(self.times, at, side="right")]
        known: Floats = np.where((at > self.times[-1]) & (survival > 0), np.nan, survival)
        return known

    def greenwood(self, at: float) -> float:
        """The variance of the log survival."""
        usable = (self.times <= at) & (self.at_risk > self.events)
        at_risk, events = self.at_risk[usable], self.events[usable]
        return float(np.sum(events / (at_risk * (at_risk - events))))

    def censoring_weights(self, at: Floats) -> Floats:
        """1 / G just before each time. At a tie the event comes first, so it is not at risk of censoring."""
        exposed = np.append(self.at_risk[1:], 0) + self.censored
        hazard = np.divide(self.censored, exposed, out=np.zeros_like(exposed), where=exposed > 0)
        uncensored = np.concatenate([[1], np.cumprod(1 - hazard)])[np.searchsorted(self.times, at)]
        weights: Floats = np.divide(1, uncensored, out=np.full_like(uncensored, np.nan), where=uncensored > 0)
        return weights


def check_follow_up(sample: Sample) -> None:
    if sample.time is not None and sample.time.max() < sample.horizon:
        raise UndefinedError("horizon_past_follow_up")


def status_at_horizon(sample: Sample) -> tuple[Floats, Floats | float]:
    """Who has had the event, and each row's censoring weight: 0 for those lost before the horizon."""
    if sample.time is None:
        return sample.y, 1.0
    assert sample.censoring is not None
    case = (sample.y == 1) & (sample.time <= sample.horizon)
    event_free = np.where(sample.time >= sample.horizon, sample.horizon_censoring, 0)
    return case.astype(float), np.where(case, sample.censoring, event_free)


def observed_risk(sample: Sample) -> float:
    """The share with the event; for survival, one minus Kaplan–Meier at the horizon."""
    if sample.time is None:
        return sample.mean(sample.y)
    return 1 - float(RiskTable.of(sample).survival(np.array([sample.horizon]))[0])


def observed_risk_se(sample: Sample) -> float:
    """Binomial, or Greenwood's, with the weights scaled to Kish's effective number of rows."""
    risk, weights = observed_risk(sample), sample.row_weights
    effective = weights * (weights.sum() / (weights @ weights))
    if sample.time is None:
        return float(np.sqrt(risk * (1 - risk) / effective.sum()))
    return (1 - risk) * math.sqrt(RiskTable.of(sample._replace(weights=effective)).greenwood(sample.horizon))
