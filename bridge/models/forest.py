"""Random forests, by `ranger`."""

from typing import Literal, Self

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
    split_rule: Literal["extratrees", "maxstat"] | None = None
    time_points: int | None = Field(None, ge=2)

    def settle(self, outcome: Outcome) -> Self:
        if outcome.type == "survival":
            return self.replace(time_points=self.time_points or _TIME_POINTS)
        if outcome.type == "binary" and "maxstat" in self.tune.get("split_rule", (self.split_rule,)):
            raise InputError(f'Model "{self.name}": split_rule = "maxstat" is not for a binary outcome.')
        if self.time_points:
            raise InputError(
                f'Model "{self.name}": time_points is for a survival outcome, and this one is {outcome.type}.'
            )
        return self
