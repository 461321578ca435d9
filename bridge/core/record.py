"""The base of everything stored in `results.json`."""

import math
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict


def finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


Number = Annotated[float | None, AfterValidator(finite)]  # strict JSON has no NaN or infinity


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)
