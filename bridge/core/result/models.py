"""What a result says of each model, as fitted to all development rows."""

from typing import Literal

from pydantic import Field, JsonValue

from ..messages import Message
from ..record import Number, Record


class Coefficient(Record):
    term: str  # R's name
    estimate: Number  # on the scale of the linear predictor; null where aliased
    se: Number = None
    lower: Number = None
    upper: Number = None
    p_value: Number = None
    column: str | None = None  # where the term is a bare column, or one level of a column
    level: str | None = None
    reason: Message | None = None  # why the estimate or its interval is withheld


class BaselineSurvival(Record):
    """S(horizon | x) = survival ** exp(Σ coefficient × x + offset − the model's `centre`)."""

    horizon: float
    stratum: str | None = None
    survival: Number


class TermBasis(Record):
    """The constants that a term such as `ns`, `poly` or `scale` learnt from the data."""

    term: str
    call: str  # R source that gives the same columns for new rows
    knots: list[float] = Field(default_factory=list)
    boundary_knots: list[float] = Field(default_factory=list)


class HazardsTest(Record):
    term: str  # "GLOBAL" for the whole model
    statistic: Number
    df: Number
    p_value: Number


class NomogramAxis(Record):
    column: str
    values: list[float] = Field(default_factory=list)  # an even grid, for a number
    levels: list[str] = Field(default_factory=list)  # or else the levels
    effects: list[float]  # each one's share of the linear predictor


class NomogramScale(Record):
    """The response (mean, probability, or risk at the horizon) along a grid of the linear predictor."""

    horizon: float | None = None
    stratum: str | None = None
    linear_predictor: list[float]
    response: list[Number]


class Nomogram(Record):
    constant: float  # linear predictor = constant + one effect from each axis
    axes: list[NomogramAxis]
    scales: list[NomogramScale]


class TuningPoint(Record):
    options: dict[str, JsonValue]
    error: Number
    se: Number = None


class Tuning(Record):
    metric: str
    folds: int
    points: list[TuningPoint]
    chosen: dict[str, JsonValue]


class LassoPath(Record):
    penalties: list[float]  # lambda, decreasing
    coefficients: dict[str, list[float]]  # by term; the largest only, where there are many
    kept: list[int]  # the number of non-zero terms at each penalty
    error: list[Number] = Field(default_factory=list)  # inner cross-validation; empty for a given lambda
    error_se: list[Number] = Field(default_factory=list)
    measure: Literal["mse", "deviance"] = "deviance"
    chosen: float
    at_minimum: Number = None
    at_one_se: Number = None


class ModelSummary(Record):
    name: str
    kind: str
    formula: str
    options: dict[str, JsonValue] = Field(default_factory=dict)  # family, link, ties, step, …; a list is tuned
    predictors: list[str] = Field(default_factory=list)
    parameters: Number = None  # estimated coefficients, less the intercept; null for a forest
    failure: Message | None = None  # it could not be fitted to all rows

    aic: Number = None
    bic: Number = None
    minus2loglik: Number = None
    delta_aic: Number = None
    delta_bic: Number = None
    akaike_weight: Number = None
    likelihood: str | None = None  # criteria are ranked only among models that share this
    criteria_approximate: bool = False
    criteria_reason: Message | None = None  # why they are withheld, or unranked

    coefficients: list[Coefficient] = Field(default_factory=list)
    ratio: Literal["odds", "hazard", "rate", "risk", "mean"] | None = None  # what exp(coefficient) is
    coefficient_interval: Literal["t", "wald", "sandwich", "bootstrap"] | None = None
    residual_sd: Number = None
    centre: Number = None
    baseline_survival: list[BaselineSurvival] = Field(default_factory=list)
    bases: list[TermBasis] = Field(default_factory=list)
    imputation: dict[str, float | str] = Field(default_factory=dict)  # what fills each column's gaps
    proportional_hazards: list[HazardsTest] = Field(default_factory=list)
    nomogram: Nomogram | None = None  # the selected model's; with none selected, each model's
    nomogram_reason: Message | None = None

    kept_terms: list[str] | None = None  # lasso and stepwise
    kept_share: dict[str, float] = Field(default_factory=dict)  # of the selecting validation's splits
    path: LassoPath | None = None
    tuning: Tuning | None = None
    importance: dict[str, float] = Field(default_factory=dict)  # permutation importance, largest first
    notes: list[Message] = Field(default_factory=list)  # to print beside the model


class LikelihoodRatioTest(Record):
    smaller: str
    larger: str
    statistic: float
    df: int
    p_value: float
    direct: bool  # no other model is nested between the two
