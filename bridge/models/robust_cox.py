"""Bednarski's outlier-resistant Cox estimator."""

from pydantic import Field

from ..core.dataset import Formula
from ..core.errors import InputError
from ..r.session import Script
from .base import Kind
from .engine import Context, Engine
from .r_engine import FEATURES, REGRESSION


class RobustCox(Kind):
    kind = "robust_cox"
    section = "a robust_cox model"
    outcomes = ("survival",)
    script = Script(__file__, "robust_cox.R", [REGRESSION, FEATURES])
    packages = ("survival",)

    trunc: float = Field(0.95, gt=0, le=1)

    @property
    def partial_likelihood_ties(self) -> str | None:
        # This judges its predictions and is no part of its fit, so it follows the other kinds' default.
        return "efron"

    def engine(self, formula: Formula, context: Context) -> Engine:
        if self.weights:
            raise InputError(
                f'Model "{self.name}": robust_cox sets the weights of its rows itself, and cannot use '
                f'weights = "{self.weights}". Use coxph with robust = true.'
            )
        return super().engine(formula, context)
