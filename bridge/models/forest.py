"""Random forests, by `ranger`."""

from typing import Self

from pydantic import Field

from ..core.dataset import Outcome
from ..core.errors import InputError
from ..r.session import Script
from .base import Kind
from .r_engine import FEATURES

_TIME_POINTS = 150


class Forest(Kind):
    """An option left as None has ranger's default."""

    kind = "forest"
    section = "a forest model"
    outcomes = ("continuous", "binary", "survival")
    script = Script(__file__, "forest.R", [FEATURES])
    packages = ("ranger",)
    flexible = True

    num_trees: int = Field(500, ge=1, le=100_000)
    mtry: int | None = Field(None, ge=1)
    min_node_size: int | None = Field(None, ge=1)
    max_depth: int | None = Field(None, ge=1)
    time_points: int | None = Field(None, ge=2)

    def settle(self, outcome: Outcome) -> Self:
        if outcome.type == "survival":
            return self.replace(time_points=self.time_points or _TIME_POINTS)
        if self.time_points:
            raise InputError(
                f'Model "{self.name}": time_points is for a survival outcome, and this one is {outcome.type}.'
            )
        return self
