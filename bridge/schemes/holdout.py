"""Hold-out: fit to a random share of the rows and test on the rest."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from ..core.errors import InputError
from ..core.plan import Draw, Plan
from .base import FixedInterval, RandomScheme
from .population import Population


class Holdout(RandomScheme):
    scheme = "holdout"
    section = "a holdout validation"

    train: float | str = 0.7
    repeats: int = Field(1, ge=1)
    interval: FixedInterval = "closed_form"

    @field_validator("train")
    @classmethod
    def _is_share(cls, train: float | str) -> float | str:
        try:
            numerator, denominator = _fraction(train)
            if 0 < numerator < denominator:
                return train
        except ValueError:
            pass
        raise ValueError('it should be a share between 0 and 1, such as 0.7 or "2/3"')

    @model_validator(mode="after")
    def _interval_applies(self) -> Self:
        if self.repeats > 1 and self.interval == "bootstrap":
            raise ValueError('interval = "bootstrap" is for a single split, and repeats is above 1')
        return self

    @property
    def fixed_interval(self) -> FixedInterval | None:
        return self.interval if self.repeats == 1 else None

    def split_count(self, population: Population) -> int:
        numerator, denominator = _fraction(self.train)
        if population.size * numerator / denominator < 2:
            raise InputError(
                f"train = {self.train} leaves under 2 of the {population.size} {population.noun} to fit to."
            )
        return self.repeats

    def draw(self, population: Population) -> Plan:
        return tuple(
            Draw(population.draw(_fraction(self.train), replace=False, stratify=self.stratify), population.rows)
            for _ in range(self.repeats)
        )


def _fraction(train: float | str) -> tuple[float, float]:
    numerator, _, denominator = str(train).partition("/")
    return float(numerator), float(denominator or 1)
