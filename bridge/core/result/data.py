"""What a result says of the data: counts and summaries, never rows."""

from typing import Literal

from pydantic import Field

from ..dataset import ColumnType, OutcomeType
from ..record import Number, Record


class ColumnSummary(Record):
    name: str
    type: ColumnType
    role: Literal["predictor", "outcome", "time", "id", "weights", "centre"] = "predictor"
    label: str | None = None
    unit: str | None = None
    levels: list[str] = Field(default_factory=list)  # the reference level first; never an id column's


class OutcomeSummary(Record):
    type: OutcomeType
    response: str  # the formula's left side
    column: str | None = None  # the outcome or status column, where the response reads just one
    time_column: str | None = None
    event: str | None = None  # the value that is the event


class RowFlow(Record):
    """rows_read = rows_used + rows_incomplete + rows_external + rows_outside."""

    source: str  # a file's name without its folder, an R data set, or "DataFrame"
    sha256: str  # of the analysis rows
    rows_read: int
    rows_used: int
    rows_incomplete: int = 0
    rows_external: int = 0  # set aside for external validation by `column` and `values`
    rows_outside: int = 0  # of the subgroup
    subgroup: dict[str, str] = Field(default_factory=dict)  # the values that `where` kept, by column
    missing: dict[str, int] = Field(default_factory=dict)  # by column, only where there are some
    events: int | None = None
    ids: int | None = None
    median_time: Number = None


class DataSummary(RowFlow):
    outcome: OutcomeSummary
    columns: list[ColumnSummary]
    imputed: bool = False  # missing predictors were imputed, and their rows kept


class Cohort(Record):
    role: Literal["development", "training", "test", "external", "centre"]
    name: str | None = None  # of the external validation or the centre
    rows: int


class BaselineCell(Record):
    """One variable in one cohort: `counts` by level, or else the summaries of a number."""

    missing: int = 0
    counts: list[int] = Field(default_factory=list)
    mean: Number = None
    sd: Number = None
    median: Number = None
    q1: Number = None
    q3: Number = None


class BaselineRow(Record):
    column: str
    levels: list[str] = Field(default_factory=list)
    cells: list[BaselineCell]  # one for each cohort
    smd: Number = None  # absolute; with more than two cohorts, the largest of one against the rest
    p_value: Number = None
    test: Literal["wilcoxon", "kruskal", "chi_squared", "fisher"] | None = None


class BaselineTable(Record):
    cohorts: list[Cohort]
    rows: list[BaselineRow]
    columns_left_out: int = 0  # of a very wide data set
