"""R's random numbers and distributions."""

from functools import lru_cache

import numpy as np

from ..core.arrays import Floats, Ints
from .session import BASE


def set_seed(seed: int, sample_kind: str) -> None:
    BASE.handle("seed_r", seed, sample_kind)


def sample(n: int, size: float | None = None, *, replace: bool = False) -> Ints:
    """R's `sample(n, size, replace)`, counted from 0. R rounds a fractional size down."""
    drawn: Ints = BASE("sample.int", n, n if size is None else size, replace)
    return drawn - 1


@lru_cache(256)
def critical_value(df: float = np.inf) -> float:
    """The t quantile for a two-sided 95% interval."""
    return float(BASE("qt", 0.975, df)[0])


def chi_squared_tail(statistics: Floats, df: Floats) -> Floats:
    tail: Floats = BASE("pchisq_upper", statistics, df)
    return tail
