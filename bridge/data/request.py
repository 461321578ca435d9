"""What the evaluation asks of the data, and what it gets back."""

from dataclasses import dataclass, field

from ..core.data_options import DataOptions, ReadOptions, Value
from ..core.dataset import Column, Dataset, Formula
from ..core.messages import Message
from ..core.result.data import DataSummary, RowFlow


@dataclass(frozen=True)
class ExternalRequest:
    """A second table, or else the rows of the main one whose `column` holds one of `values`."""

    read: ReadOptions | None = None  # only the options in `model_fields_set` differ from the main table's
    column: str | None = None
    values: tuple[Value, ...] = ()


@dataclass(frozen=True)
class DataRequest:
    options: DataOptions
    formulas: dict[str, str]  # by model
    weights: tuple[str, ...] = ()  # columns that models weight their fits by, beside `options.weights`
    clusters: tuple[str, ...] = ()  # columns that models cluster their standard errors by
    centres: tuple[str, ...] = ()  # columns to leave out one value of at a time
    externals: dict[str, ExternalRequest] = field(default_factory=dict)  # by validation
    allow: tuple[str, ...] = ()  # R functions that the person running the study allows in formulas


@dataclass(frozen=True)
class PreparedData:
    development: Dataset
    summary: DataSummary
    formulas: dict[str, Formula]  # by model
    names: dict[str, str]  # each role's column as the study wrote it, to its key in `Dataset.columns`
    centres: dict[str, Column]  # by the name that the study wrote: categorical, whatever the column's own type
    externals: dict[str, tuple[Dataset, RowFlow]]  # by validation
    warnings: list[Message]
