"""The bootstrap: Harrell's optimism correction, out-of-bag, .632 and .632+ (Efron and Tibshirani 1997)."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from pydantic import Field

from ..core.arrays import Ints
from ..core.plan import Draw, Plan
from .base import RandomScheme
from .population import Population


class Bootstrap(RandomScheme):
    scheme = "bootstrap"
    section = "a bootstrap validation"

    replicates: int = Field(500, ge=2)
    method: Literal["optimism", "oob", ".632", ".632+"] = "optimism"

    @property
    def tests_all_rows(self) -> bool:
        """Each refit is scored on the original rows, or else on those out of its bag."""
        return self.method == "optimism"

    @property
    def trusts_apparent(self) -> bool:
        """The estimate breaks down for a model that can learn its training rows by heart."""
        return self.method in ("optimism", ".632")

    def split_count(self, population: Population) -> int:
        return self.replicates

    def draw(self, population: Population) -> Plan:
        if self.stratify:
            drawn: Iterable[Ints] = (population.draw(replace=True, stratify=True) for _ in range(self.replicates))
        else:
            drawn = population.resamples(population.size, self.replicates)
        return tuple(Draw(rows.astype(np.int32, copy=False), population.rows) for rows in drawn)

    def combine(self, apparent: float, trained: float, tested: float, no_information: float, worse: int) -> float:
        """From the replicates' mean scores on their own rows and on their test rows. `worse` is the sign of worse."""
        if self.method == "optimism":
            return apparent - (trained - tested)
        if self.method == "oob":
            return tested
        estimate = 0.368 * apparent + 0.632 * tested
        if self.method == ".632":
            return estimate
        room = worse * (no_information - apparent)
        gap = min(worse * (tested - apparent), room)
        if gap <= 0:
            return estimate
        overfitting = gap / room
        return estimate + worse * gap * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
