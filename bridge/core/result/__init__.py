"""The schema of `results.json`: all that a report needs, and no id, row or per-row value."""

from typing import Literal

from pydantic import Field

from ..messages import Message
from ..record import Record
from .crosscheck import CrossCheck
from .curves import Curves
from .data import BaselineTable, DataSummary
from .estimates import CentreSummary, Difference, Estimate, MetricSummary, ValidationSummary, Verdict
from .models import LikelihoodRatioTest, ModelSummary

APPARENT = "apparent"


class StudySummary(Record):
    title: str | None = None
    authors: list[str] = Field(default_factory=list)
    logo: str | None = None  # a data: URI
    language: str = "en"
    paper: Literal["A4", "Letter"] = "A4"
    seed: int
    sample_kind: str
    refit: Literal["quick", "formula"]
    interval_replicates: int
    cv_error: str  # the metric that is this outcome's CV error
    horizons: list[float] = Field(default_factory=list)  # the first is the main one
    horizon_given: bool = False  # or else it is the median observed time
    weights: str | None = None  # the column that weights the scores


class Findings(Record):
    format_version: Literal[1] = 1
    study: StudySummary
    data: DataSummary
    baseline: list[BaselineTable] = Field(default_factory=list)
    metrics: list[MetricSummary]
    models: list[ModelSummary]
    validations: list[ValidationSummary]
    estimates: list[Estimate]
    differences: list[Difference] = Field(default_factory=list)
    likelihood_ratio_tests: list[LikelihoodRatioTest] = Field(default_factory=list)
    centre_summaries: list[CentreSummary] = Field(default_factory=list)
    curves: Curves = Field(default_factory=Curves)
    selected: str | None
    verdict: Verdict
    warnings: list[Message] = Field(default_factory=list)
    crosscheck: CrossCheck | None = None
    versions: dict[str, str]  # foldbridge, Python, R and the packages that were used
