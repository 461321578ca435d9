"""What a metric declares, and the rows that it is computed from."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..core.result.estimates import Direction

Task = Literal["continuous", "binary", "count", "survival"]  # "count" stands for any other glm family too
Scale = Literal["logit", "log", "identity"]


# A risk this near a threshold, relatively, is at it. Else rounding would class a group whose risk is just 1/2 or 1/5.
AT_THRESHOLD = 1e-8


class UndefinedError(Exception):
    """A metric has no value on these rows. The argument is the code of the message that says why."""


class Sample(NamedTuple):
    """Observed outcomes beside one model's predictions. A tuple, as thousands are made in a run."""

    task: Task
    y: Floats
    weights: Floats | None = None
    time: Floats | None = None
    censoring: Floats | None = None  # 1 / G just before the row's own time
    order: Ints | None = None  # of the outcomes, where it is known already
    prediction: Floats = np.empty(0)  # the score or the response, whichever the metric `needs`
    rank: Ints | None = None  # of the predictions, where it is known already
    strata: Ints | None = None  # the model's own
    horizon: float = math.nan
    horizon_censoring: float = math.nan  # 1 / G just before the horizon
    threshold: float = math.nan
    family: str = "gaussian"

    def take(self, rows: Ints | Mask) -> "Sample":
        size = len(self.y)
        return Sample._make(each[rows] if isinstance(each, np.ndarray) and len(each) == size else each for each in self)

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def mean(self, values: Floats | Mask) -> float:
        if self.weights is None:
            return float(values.sum() / len(values))
        return float(values @ self.weights / self.weights.sum())

    def influence_on_mean(self, values: Floats) -> Floats:
        weights = self.row_weights
        influence: Floats = (values - self.mean(values)) * (weights / weights.sum())
        return influence


@dataclass(frozen=True)
class Metric:
    name: str
    direction: Direction
    tasks: tuple[Task, ...]
    value: Callable[[Sample], float]
    needs: Literal["score", "response"] = "response"
    orders_outcomes: bool = False  # it reads `Sample.order`
    timed: bool = True  # for survival, it depends on the horizon
    pooled: bool = False  # small folds would ruin it, so it takes each repeat's predictions together
    bounds: tuple[float, float] = (-math.inf, math.inf)
    loss: Callable[[Sample], Floats] | None = None  # where the value is the mean of this over the rows
    gaps: Callable[[Sample], Floats] | None = None  # where it is the mean size of these, from a fitted curve
    influence: Callable[[Sample], Floats] | None = None  # each row's share of the sampling error
    standard_error: Callable[[Sample], float] | None = None  # on `scale`, for independent rows
    scale: Scale | None = None  # where it is near normal; centres are summarised on it
    no_information: Callable[[Sample], float] | None = None  # its value were outcomes and predictions unrelated
    root: bool = False  # what is reported is the square root of the combined value
    biased_by_noise: bool = False  # resampling adds noise that raises it, so the percentiles need recentring
