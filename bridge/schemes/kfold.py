"""k-fold cross-validation, perhaps repeated."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.plan import Folds, Plan
from ..r import draws
from .base import RandomScheme
from .population import Population


class KFold(RandomScheme):
    scheme = "kfold"
    section = "a kfold validation"

    k: int = Field(10, ge=2)
    repeats: int = Field(1, ge=1)
    style: Literal["standard", "cv.glm"] = "standard"

    @model_validator(mode="after")
    def _style_allows(self) -> Self:
        if self.style == "cv.glm" and self.stratify:
            raise ValueError('style = "cv.glm" draws as boot::cv.glm does, which cannot stratify')
        return self

    def split_count(self, population: Population) -> int:
        if self.k > population.size:
            raise InputError(f"k = {self.k} is more than the {population.size} {population.noun} that there are.")
        return self.repeats * (_cv_glm_k(self.k, population.size) if self.style == "cv.glm" else self.k)

    def draw(self, population: Population) -> Plan:
        if self.style == "cv.glm":
            return tuple(self._draw_as_cv_glm(population) for _ in range(self.repeats))
        return tuple(Folds(population.draw_folds(self.k, stratify=self.stratify), self.k) for _ in range(self.repeats))

    def fold_weights(self, sizes: Ints, weight_sums: Floats) -> Floats | None:
        return sizes.astype(float) if self.style == "cv.glm" else None

    def _draw_as_cv_glm(self, population: Population) -> Folds:
        size = population.size
        k = _cv_glm_k(self.k, size)
        # Drawing from a padded list can leave a fold empty.
        used, labels = np.unique(draws.sample(k * -(-size // k), size) % k, return_inverse=True)
        return Folds(population.spread(labels), len(used))


def _cv_glm_k(k: int, size: int) -> int:
    """The nearest k that gives folds of about equal size; of two as near, the larger."""
    even = np.round(size / np.arange(1, size // 2 + 1))
    return int(even[np.argmin(np.abs(even - k))])
