"""The lasso, ridge and elastic net, by `glmnet`."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, field_validator

from ..core.dataset import Outcome
from ..core.errors import InputError
from ..r.session import Script
from .base import Kind
from .r_engine import FEATURES, LINEAR

Terms = Annotated[tuple[str, ...], BeforeValidator(lambda terms: (terms,) if isinstance(terms, str) else terms)]


class Lasso(Kind):
    kind = "lasso"
    section = "a lasso model"
    outcomes = ("continuous", "binary", "survival")
    script = Script(__file__, "lasso.R", [LINEAR, FEATURES, Script(__file__, "lasso_search.R")])
    packages = ("glmnet",)
    untunable = (*Kind.untunable, "unpenalised", "ties")

    alpha: float = Field(1, ge=0, le=1)
    lambda_: Literal["min", "1se"] | float = Field("min", alias="lambda")
    unpenalised: Terms = ()
    ties: Literal["efron", "breslow"] | None = None

    @field_validator("lambda_", mode="before")
    @classmethod
    def _is_rule_or_penalty(cls, value: Any) -> Any:
        if value not in ("min", "1se") and (isinstance(value, str | bool) or not value >= 0):
            raise ValueError('it should be "min", "1se" or a number from 0 up')
        return value

    def settle(self, outcome: Outcome) -> Self:
        if outcome.type == "survival":
            return self.replace(ties=self.ties or "efron")
        if self.ties:
            raise InputError(f'Model "{self.name}": ties is for a survival outcome, and this one is {outcome.type}.')
        return self

    def shown_options(self) -> dict[str, JsonValue]:
        shown = {option: value for option, value in super().shown_options().items() if value != []}
        return shown | {"inner_folds": self.inner_folds} if self.takes_inner_folds else shown

    @property
    def partial_likelihood_ties(self) -> str | None:
        return self.ties

    @property
    def takes_inner_folds(self) -> bool:
        return isinstance(self.lambda_, str)

    @property
    def tunes_itself(self) -> bool:
        return self.takes_inner_folds and set(self.tune) == {"alpha"}
