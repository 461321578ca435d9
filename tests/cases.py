"""Simulated data, and short ways to read a result."""

from pathlib import Path

import numpy as np
import pandas as pd

EXAMPLES = Path(__file__).parents[1] / "reports"
FIXTURES = Path(__file__).parent / "fixtures"


def patients(rows=200, seed=0):
    """Predictors x, z, group; outcomes y, positive, count, sick and (time, status); and exposure, w, centre, id."""
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=rows), rng.uniform(1, 5, rows).round(1)
    group = rng.choice(["a", "b", "c"], rows, p=[0.5, 0.3, 0.2])
    signal = 0.8 * x + 0.3 * (z - 3) + 0.5 * (group == "b")
    exposure = rng.uniform(0.5, 2, rows)
    event_time, censoring = rng.exponential(5 * np.exp(-signal)), rng.uniform(1, 15, rows)
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "group": group,
            "y": signal + rng.normal(size=rows),
            "positive": rng.gamma(8, np.exp(0.2 * signal) / 8),
            "count": rng.poisson(exposure * np.exp(0.5 * signal)),
            "sick": (rng.random(rows) < 1 / (1 + np.exp(0.5 - signal))).astype(int),
            "time": np.ceil(np.minimum(event_time, censoring) * 4) / 4,  # quarters, so that there are ties
            "status": (event_time <= censoring).astype(int),
            "exposure": exposure,
            "w": rng.uniform(0.5, 3, rows).round(2),
            "centre": rng.choice(["east", "north", "south", "west"], rows),
            "id": rng.integers(1, rows // 2, rows),
        }
    )


def estimate(result, metric, model=None, validation=None, **where):
    """The one estimate that matches; by default of the first model under the first validation."""
    findings = result.findings
    wanted = {
        "metric": metric,
        "model": model or findings.models[0].name,
        "validation": validation or findings.validations[0].name,
        "group": None,
    } | where
    (found,) = [each for each in findings.estimates if all(getattr(each, key) == wanted[key] for key in wanted)]
    return found


def values(result, metric, validation=None, **where):
    """One for each model, in order."""
    return [estimate(result, metric, model.name, validation, **where).value for model in result.findings.models]


def warning_codes(result):
    return {each.code for each in result.findings.warnings}
