"""Simulated cohorts."""

import numpy as np
import pandas as pd

RESPONSES = {"lm": "y", "glm": "sick", "coxph": "Surv(time, status)"}


def cohort(rows: int, columns: int, seed: int = 0, signal: float = 1.0) -> pd.DataFrame:
    """Normal predictors x1, x2, …, with a continuous, a binary and a survival outcome (in whole days)."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(columns, rows))
    effects = np.cos(np.arange(columns))
    eta = signal * effects @ x / np.linalg.norm(effects)
    event_time, censoring = rng.exponential(1500 * np.exp(-eta)), rng.uniform(200, 3650, rows)
    outcomes = {
        "y": eta + rng.normal(size=rows),
        "sick": (rng.logistic(size=rows) < eta - 1).astype(int),
        "time": np.ceil(np.minimum(event_time, censoring)),
        "status": (event_time <= censoring).astype(int),
    }
    return pd.DataFrame({f"x{position}": values for position, values in enumerate(x, 1)} | outcomes)


def formula(kind: str, columns: int) -> str:
    return f"{RESPONSES[kind]} ~ " + " + ".join(f"x{position}" for position in range(1, columns + 1))
