"""R's `lm`."""

from typing import Literal

from ..r.session import Script
from .base import Kind
from .r_engine import REGRESSION

Step = Literal["aic", "bic"] | None


class Lm(Kind):
    kind = "lm"
    section = "an lm model"
    outcomes = ("continuous", "binary")
    script = Script(__file__, "lm.R", [REGRESSION])

    step: Step = None
