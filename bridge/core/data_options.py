"""The study's `[data]` table."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from .dataset import ColumnType, OutcomeType
from .options import Options

Value = bool | int | float | str


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, Value) else value


OneOrMore = BeforeValidator(_as_list)
Horizons = Annotated[tuple[PositiveFloat, ...], OneOrMore, Field(max_length=20)]


class ReadOptions(Options):
    """How one table is read. An external validation and `predict` take these too."""

    section = "[data]"

    source: Any = None  # a path, an R data set such as "ISLR::Auto", or a DataFrame
    encoding: str = "utf-8"
    sheet: str | int | None = None
    missing_values: Annotated[tuple[Value, ...], OneOrMore] = ()
    missing_by_column: dict[str, Annotated[tuple[Value, ...], OneOrMore]] = Field(default_factory=dict)
    separator: Annotated[str, Field(pattern=r'^[^"\r\n]$')] | None = None
    decimal: Literal[".", ","] | None = None  # the other mark then groups thousands
    header_row: PositiveInt | None = None  # as a spreadsheet numbers its rows
    skip_rows: Annotated[tuple[PositiveInt, ...], OneOrMore] = ()  # numbered likewise
    where: dict[str, Value] = Field(default_factory=dict)  # only the rows that hold these values, by column


class DataOptions(ReadOptions):
    event: Value | None = None
    horizon: Horizons = ()
    id: str | None = None
    weights: str | None = None
    exclude: Annotated[tuple[str, ...], OneOrMore] = ()  # columns that a formula's `.` does not stand for
    outcome_type: OutcomeType | None = None
    missing: Literal["complete", "impute"] = "complete"
    labels: dict[str, str] = Field(default_factory=dict)
    units: dict[str, str] = Field(default_factory=dict)
    types: dict[str, ColumnType] = Field(default_factory=dict)
    levels: dict[str, tuple[Value, ...]] = Field(default_factory=dict)  # all of a column's levels, in order
    reference: dict[str, Value] = Field(default_factory=dict)
