"""Gridded curves and binned counts for the figures."""

from typing import Literal

from pydantic import Field

from ..record import Number, Record


class Curve(Record):
    """From held-out predictions, averaged over repeats, unless `validation` is "apparent"."""

    validation: str
    model: str
    horizon: float | None = None


class RocCurve(Curve):
    false_positive_rate: list[float]
    sensitivity: list[Number]


class CalibrationBin(Record):
    rows: int
    predicted: Number
    observed: Number
    lower: Number = None
    upper: Number = None


class CalibrationCurve(Curve):
    predicted: list[float]
    observed: list[Number]  # smoothed
    bins: list[CalibrationBin]  # by quantile of the prediction
    histogram_edges: list[float]
    histogram_counts: list[int]


class DecisionCurve(Curve):
    thresholds: list[float]
    net_benefit: list[Number]
    treat_all: list[Number]


class RiskGroup(Record):
    level: Literal["low", "middle", "high"]
    rows: int
    survival: list[Number]  # Kaplan–Meier at `times`; null past the group's follow-up
    at_risk: list[int]  # at `risk_times`


class RiskGroupCurves(Curve):
    """Thirds of the predicted risk, from the first repeat."""

    times: list[float]
    risk_times: list[float]
    cuts: list[float]
    groups: list[RiskGroup]


class AgreementGrid(Curve):
    """Observed against predicted for a continuous or count outcome, from the first repeat."""

    edges: list[float]  # of both axes
    counts: list[list[int]]  # [predicted][observed]
    bins: list[CalibrationBin]


class Curves(Record):
    roc: list[RocCurve] = Field(default_factory=list)
    calibration: list[CalibrationCurve] = Field(default_factory=list)
    decision: list[DecisionCurve] = Field(default_factory=list)
    risk_groups: list[RiskGroupCurves] = Field(default_factory=list)
    agreement: list[AgreementGrid] = Field(default_factory=list)
