"""A study's settings. Each model kind and each scheme declares its own options."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .data_options import DataOptions, OneOrMore
from .messages import known_language
from .options import Options

SampleKind = Literal["Rejection", "Rounding"]
Seed = Annotated[int, Field(ge=-(2**31 - 1), le=2**31 - 1)]


class ReportOptions(Options):
    section = "[report]"

    authors: Annotated[tuple[str, ...], OneOrMore] = ()
    logo: Path | None = None
    paper: Literal["A4", "Letter"] = "A4"
    p_values: bool = False


class Settings(Options):
    """A study, less its models and validations."""

    title: str | None = None
    language: Annotated[str, AfterValidator(known_language)] = "en"
    seed: Seed = 1
    sample_kind: SampleKind = "Rejection"
    metrics: Annotated[tuple[str, ...], OneOrMore, Field(min_length=1)] | None = None
    select_by: str | None = None
    thresholds: Annotated[tuple[Annotated[float, Field(gt=0, lt=1)], ...], OneOrMore, Field(max_length=20)] = ()
    refit: Literal["quick", "formula"] = "quick"
    interval_replicates: int = Field(200, ge=50, le=10_000)
    data: DataOptions
    report: ReportOptions = Field(default_factory=ReportOptions)
