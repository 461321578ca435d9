"""A neural net with one hidden layer, by `nnet`."""

from pydantic import Field

from ..r.session import Script
from .base import Kind
from .r_engine import FEATURES


class Nnet(Kind):
    kind = "nnet"
    section = "an nnet model"
    outcomes = ("continuous", "binary")
    script = Script(__file__, "nnet.R", [FEATURES])
    packages = ("nnet",)
    flexible = True

    size: int = Field(3, ge=1)
    decay: float = Field(0.1, ge=0)
    maxit: int = Field(1000, ge=1, le=1_000_000)
