"""What a result says of performance."""

from typing import Literal

from pydantic import Field, JsonValue

from ..messages import Message
from ..record import Number, Record
from .data import RowFlow

Direction = Literal["lower", "higher", "one"]  # which is better; "one" is nearest to 1

IntervalMethod = Literal[
    "nadeau_bengio",  # corrected resampled t, over the splits
    "row_bootstrap",  # percentiles over resampled rows (or ids), with the predictions fixed
    "influence",  # closed form: the standard error of a mean, infinitesimal jackknife or delta method
    "wald",  # closed form: the slope's standard error, or that of log O/E
    "shifted_bootstrap",  # percentiles of the apparent value over the replicates, shifted by the optimism
    "refit_bootstrap",  # percentiles of the refits' scores on the original or out-of-bag rows
]

Adjustment = Literal[
    "between_strata",  # the variance that stratified sampling hides was added
    "curve_noise",  # the lower limit allows for what noise alone adds to a curve's distance from the diagonal
]


class MetricSummary(Record):
    name: str
    direction: Direction
    pooled: bool  # from each repeat's pooled predictions, not averaged over folds
    ranked: bool = True  # false where the models' values are on different scales


class Quantity(Record):
    validation: str  # a validation's name, or "apparent"
    model: str
    metric: str
    horizon: float | None = None  # where the metric depends on one
    threshold: float | None = None  # net benefit
    value: Number
    lower: Number = None  # 95%
    upper: Number = None
    se: Number = None
    method: IntervalMethod | None = None


class Estimate(Quantity):
    group: str | None = None  # a centre, or null for the overall figure
    reason: str | None = None  # `why`, in English
    why: Message | None = None  # the value is withheld
    why_no_interval: Message | None = None
    adjustment: Adjustment | None = None  # to the interval that `method` names
    split_values: list[Number] = Field(default_factory=list)  # for the figure; not for folds of a few rows
    undefined_splits: int = 0
    optimism: Number = None  # apparent minus corrected


class Difference(Quantity):
    """`model` minus `reference`, on the same splits."""

    reference: str


class CentreSummary(Record):
    """Random-effects summary over centres (REML, Hartung–Knapp), back on the metric's own scale."""

    validation: str
    model: str
    metric: str
    horizon: float | None = None
    scale: Literal["logit", "log", "identity"]  # of the analysis, and of tau2
    centres: int
    value: float
    lower: float
    upper: float
    prediction_lower: Number = None  # needs three centres
    prediction_upper: Number = None
    tau2: float
    i2: float  # 0 to 1
    q: float
    q_p_value: float


class Centre(Record):
    name: str
    rows: int
    events: int | None = None


class ValidationSummary(Record):
    name: str
    scheme: str
    options: dict[str, JsonValue]  # all of the scheme's, defaults included
    splits: int
    horizons: list[float] = Field(default_factory=list)
    training_rows: float  # the mean over splits
    test_rows: float
    failed_splits: int = 0
    unscored_rows: int = 0  # summed over splits
    centres: list[Centre] = Field(default_factory=list)
    data: RowFlow | None = None  # external validation


class Verdict(Record):
    """By the selecting validation or, with none, the first external one; `Result.selected` is then null."""

    validation: str
    metric: str
    horizon: float | None = None
    threshold: float | None = None
    leader: str | None  # null where no model has the figure
    runner_up: str | None = None
    clear: bool | None = None  # every paired interval against the leader excludes 0; null where there are none
    level_with: list[str] = Field(default_factory=list)  # the models whose paired interval includes 0
    simplest: str | None = None  # the fewest parameters within one standard error of the leader
    best_by: dict[str, str] = Field(default_factory=dict)  # the metric, "c_index", "aic" and "bic", where ranked
