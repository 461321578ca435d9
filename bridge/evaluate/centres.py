"""Random-effects summaries of the centres' own figures."""

import math
from collections import defaultdict

import numpy as np

from ..core.arrays import Floats
from ..core.messages import Message, message
from ..core.result.estimates import CentreSummary, Estimate
from ..metrics import METRICS
from ..metrics.base import Scale
from ..r.draws import chi_squared_tail, critical_value
from .spreads import from_scale, to_scale

_MOST_EXTREME_SHARE = 0.1


def summarise_centres(estimates: list[Estimate]) -> tuple[list[CentreSummary], list[Message]]:
    """For each metric with a scale on which it is near normal: logit C, log O/E and the slope."""
    grouped: dict[tuple[str, str, str, float | None, Scale], list[Estimate]] = defaultdict(list)
    for each in estimates:
        if (scale := METRICS[each.metric].scale) and each.value is not None:
            grouped[each.validation, each.model, each.metric, each.horizon, scale].append(each)
    summaries, warnings = [], {}
    for (validation, model, metric, horizon, scale), centres in grouped.items():
        scaled = {each.group or "": _on_scale(each, scale) for each in centres}
        usable = np.array([each for each in scaled.values() if not np.isnan(each).any()])
        if left_out := [name for name, each in scaled.items() if np.isnan(each).any()]:
            # A centre with no event has no log O/E, and leaving out many such would bias the summary.
            biased = sum(math.isnan(each[0]) for each in scaled.values()) > _MOST_EXTREME_SHARE * len(scaled)
            code = "centre_summary_withheld" if biased else "centres_left_out"
            warnings[code, metric, *left_out] = message(code, validation=validation, metric=metric, names=left_out)
            if biased:
                continue
        if len(usable) > 1:
            on_scale, heterogeneity = random_effects(usable[:, 0], usable[:, 1] ** 2)
            summaries.append(
                CentreSummary.model_validate(
                    {"validation": validation, "model": model, "metric": metric, "horizon": horizon, "scale": scale}
                    | {name: from_scale(value, scale) for name, value in on_scale.items()}
                    | heterogeneity
                )
            )
    return summaries, list(warnings.values())


def _on_scale(estimate: Estimate, scale: Scale) -> tuple[float, float]:
    """The value and its standard error; NaN where there is none."""
    value = estimate.value or 0
    slope = {"identity": 1, "log": value, "logit": value * (1 - value)}[scale]
    return to_scale(value, scale), estimate.se / slope if estimate.se and slope else math.nan


def random_effects(values: Floats, variances: Floats) -> tuple[dict[str, float], dict[str, float]]:
    """REML with the Hartung–Knapp interval, and a prediction interval on k − 2 degrees of freedom."""
    count = len(values)
    tau2 = _reml(values, variances)
    weights = 1 / (variances + tau2)
    mean = float(np.average(values, weights=weights))
    se = math.sqrt(np.average((values - mean) ** 2, weights=weights) / (count - 1))
    reach = critical_value(count - 1) * se
    on_scale = {"value": mean, "lower": mean - reach, "upper": mean + reach}
    if count > 2:
        reach = critical_value(count - 2) * math.sqrt(se**2 + tau2)
        on_scale |= {"prediction_lower": mean - reach, "prediction_upper": mean + reach}
    fixed = 1 / variances
    q = float(fixed @ (values - np.average(values, weights=fixed)) ** 2)
    typical_variance = (count - 1) * fixed.sum() / (fixed.sum() ** 2 - fixed @ fixed)
    return on_scale, {
        "centres": count,
        "tau2": tau2,
        "i2": float(tau2 / (tau2 + typical_variance)),
        "q": q,
        "q_p_value": float(chi_squared_tail(np.array([q]), np.array([count - 1.0]))[0]),
    }


def _reml(values: Floats, variances: Floats) -> float:
    """The between-centre variance. The likelihood can have two peaks, so it is searched on a narrowing grid."""
    grid = np.concatenate([[0], np.geomspace(variances.min() * 1e-4, np.ptp(values) ** 2 + variances.max(), 200)])
    for _ in range(6):
        weights = 1 / (variances + grid[:, None])
        total = weights.sum(axis=1)
        residuals = values - (weights @ values / total)[:, None]
        best = int(np.argmin(np.log(total) + (weights * residuals**2 - np.log(weights)).sum(axis=1)))
        found = float(grid[best])
        grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 41)
    return found
