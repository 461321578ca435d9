"""What a result says of the cross-check against Python's libraries."""

from typing import Literal

from pydantic import Field, computed_field

from ..messages import Message
from ..record import Number, Record

Agreement = Literal["agrees", "differs", "not_comparable"]


class Check(Record):
    model: str
    library: str  # statsmodels, sklearn, lifelines, or foldbridge for its own metrics
    setting: Literal["default", "aligned"]
    quantity: str  # coefficients, se, loglik, aic, bic, predictions, or a metric's name
    term: str | None = None  # of several values, the one that differs most
    r_value: Number = None  # null for predictions, which are rows' values
    python_value: Number = None
    difference: Number = None
    tolerance: Number = None
    relative: bool = False
    verdict: Agreement
    cause: Message | None = None  # the setting that closes the gap, or why the two cannot be compared


class CrossCheck(Record):
    validation: str | None  # whose splits were used
    checks: list[Check]
    notes: list[Message] = Field(default_factory=list)
    versions: dict[str, str] = Field(default_factory=dict)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def agrees(self) -> bool:
        return not any(check.setting == "aligned" and check.verdict == "differs" for check in self.checks)
