"""`survival::coxph`."""

from typing import Literal

from ..r.fitters import COX_NEWTON
from ..r.session import Script
from .base import Kind
from .lm import Step
from .r_engine import REGRESSION


class Coxph(Kind):
    kind = "coxph"
    section = "a coxph model"
    outcomes = ("survival",)
    script = Script(__file__, "coxph.R", [REGRESSION, Script(__file__, "coxph_quick.R", [COX_NEWTON], busy=True)])
    packages = ("survival",)
    untunable = (*Kind.untunable, "robust", "cluster")

    ties: Literal["efron", "breslow", "exact"] = "efron"
    robust: bool | None = None  # as in R, None means yes with a cluster or fractional weights
    cluster: str | None = None
    step: Step = None

    @property
    def partial_likelihood_ties(self) -> str | None:
        return None if self.ties == "exact" or "ties" in self.tune else self.ties

    @property
    def cluster_column(self) -> str | None:
        return self.cluster
