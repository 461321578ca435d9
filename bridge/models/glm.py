"""R's `glm`, with every standard family and link."""

from typing import Literal, Self

from pydantic import model_validator

from ..core.dataset import Outcome
from ..core.errors import InputError
from ..r.fitters import GUIDED
from ..r.session import Script
from .base import Kind
from .lm import Lm, Step

Family = Literal[
    "gaussian", "binomial", "poisson", "Gamma", "inverse.gaussian", "quasibinomial", "quasipoisson", "quasi"
]
Link = Literal["identity", "log", "logit", "probit", "cloglog", "cauchit", "inverse", "sqrt", "1/mu^2"]
Variance = Literal["constant", "mu(1-mu)", "mu", "mu^2", "mu^3"]

# Each family's default link and its variance, which settles the deviance.
_FAMILIES: dict[str, tuple[Link, Variance]] = {
    "gaussian": ("identity", "constant"),
    "binomial": ("logit", "mu(1-mu)"),
    "poisson": ("log", "mu"),
    "Gamma": ("inverse", "mu^2"),
    "inverse.gaussian": ("1/mu^2", "mu^3"),
    "quasibinomial": ("logit", "mu(1-mu)"),
    "quasipoisson": ("log", "mu"),
    "quasi": ("identity", "constant"),
}


class Glm(Kind):
    kind = "glm"
    section = "a glm model"
    outcomes = ("continuous", "binary")
    script = Script(__file__, "glm.R", [Lm.script, Script(__file__, "glm_quick.R", [GUIDED])])
    untunable = (*Kind.untunable, "family", "variance")

    family: Family | None = None
    link: Link | None = None
    variance: Variance | None = None
    step: Step = None

    @model_validator(mode="after")
    def _options_apply(self) -> Self:
        if self.variance and self.family != "quasi":
            raise ValueError('variance is for family = "quasi" only')
        if self.step and self.family and self.family.startswith("quasi"):
            raise ValueError("step needs an AIC, and a quasi family has none")
        return self

    def settle(self, outcome: Outcome) -> Self:
        super().settle(outcome)
        family = self.family or ("binomial" if outcome.type == "binary" else "gaussian")
        settled = self.replace(family=family, link=self.link or _FAMILIES[family][0])
        low, high = outcome.y.min(), outcome.y.max()
        needs = {
            "binomial": "between 0 and 1" if low < 0 or high > 1 else None,
            "poisson": "0 or more" if low < 0 else None,
            "gaussian": None,
        }.get(settled.deviance_family, "above 0" if low <= 0 else None)
        if needs:
            raise InputError(
                f'Model "{self.name}": family = "{family}" needs an outcome that is {needs}, '
                f"and this one runs from {low:g} to {high:g}."
            )
        return settled

    @property
    def deviance_family(self) -> str:
        variance = self.variance or _FAMILIES[self.family or "gaussian"][1]
        return next(family for family, (_, own) in _FAMILIES.items() if own == variance)
