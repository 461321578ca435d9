"""External validation: the models fitted to all development rows are applied, unchanged, to other rows."""

from typing import Annotated, Self

from pydantic import model_validator

from ..core.data_options import Horizons, OneOrMore, ReadOptions, Value
from ..core.errors import InputError
from ..core.plan import Plan
from ..data.request import ExternalRequest
from .base import FixedInterval, Scheme
from .population import Population


class External(Scheme, ReadOptions):
    scheme = "external"
    section = "an external validation"

    column: str | None = None
    values: Annotated[tuple[Value, ...], OneOrMore] = ()
    horizon: Horizons = ()
    interval: FixedInterval = "closed_form"

    @model_validator(mode="after")
    def _names_its_rows(self) -> Self:
        by_column = self.column is not None and self.values and not self._read_options
        by_source = self.source is not None and self.column is None and not self.values
        if not (by_column or by_source):
            raise ValueError("give either source (with the options that read it), or column and values")
        return self

    @property
    def _read_options(self) -> set[str]:
        return self.model_fields_set & ReadOptions.model_fields.keys()

    @property
    def fixed_interval(self) -> FixedInterval:
        return self.interval

    def request(self) -> ExternalRequest:
        if self.column is not None:
            return ExternalRequest(column=self.column, values=self.values)
        return ExternalRequest(ReadOptions(**{option: getattr(self, option) for option in self._read_options}))

    def split_count(self, population: Population) -> int:
        return 0

    def draw(self, population: Population) -> Plan:
        raise InputError("An external validation has no splits.")
