"""From each model's score and its sampling error to the estimates and paired differences of a result."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from ..core.messages import Message, message
from ..core.result.curves import Curves
from ..core.result.estimates import CentreSummary, Difference, Direction, Estimate
from ..metrics.truth import Measure
from .brief import Brief
from .spreads import OverSplits, Spread

_MOST_MODELS_FOR_ALL_PAIRS = 6
_IN_THE_OUTCOME_S_UNIT = ("mse", "rmse", "mae", "deviance")


@dataclass(frozen=True)
class Assessment:
    """One model on one measure, before any square root."""

    value: float = math.nan
    spread: Spread | None = None
    why: Message | None = None
    extras: dict[str, Any] = field(default_factory=dict)  # more fields of Estimate

    @classmethod
    def withheld(cls, code: str, **extras: Any) -> "Assessment":
        return cls(why=message(code), extras=extras)

    @classmethod
    def of(cls, value: float, spread: Spread | None, **extras: Any) -> "Assessment":
        return cls(value, spread, None, extras) if math.isfinite(value) else cls.withheld("not_finite")


Assessments = dict[Measure, dict[str, Assessment]]


@dataclass
class Scored:
    """A validation's part of the result."""

    estimates: list[Estimate] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    centre_summaries: list[CentreSummary] = field(default_factory=list)
    curves: list[Curves] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
    unscored_rows: int = 0

    def add(self, other: "Scored") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


def badness(value: float, direction: Direction) -> float:
    return abs(value - 1) if direction == "one" else value if direction == "lower" else -value


def estimates_of(validation: str, assessments: Assessments, group: str | None = None) -> list[Estimate]:
    return [
        _estimate(validation, model, measure, assessment, group)
        for measure, by_model in assessments.items()
        for model, assessment in by_model.items()
    ]


def withheld_estimates(validation: str, measures: list[Measure], reasons: Mapping[str, Message]) -> list[Estimate]:
    withheld = {model: Assessment(why=why) for model, why in reasons.items()}
    return estimates_of(validation, dict.fromkeys(measures, withheld))


def differences_of(brief: Brief, validation: str, assessments: Assessments) -> list[Difference]:
    """Each later model minus each earlier one; among many models, only the pairs that hold the leader."""
    deciding = next((measure for measure in assessments if measure.metric.name == brief.select_by), None)
    leader = None
    if deciding is not None:
        values = {model: each.value for model, each in assessments[deciding].items() if each.why is None}
        leader = min(values, key=lambda model: badness(values[model], deciding.metric.direction), default=None)
    differences = []
    for measure, by_model in assessments.items():
        if measure.metric.direction == "one":
            continue
        scored = [model for model, each in by_model.items() if each.why is None]
        for reference, model in combinations(scored, 2):
            wanted = len(scored) <= _MOST_MODELS_FOR_ALL_PAIRS or (leader or scored[0]) in (reference, model)
            if wanted and on_one_scale(brief, measure.metric.name, reference, model):
                fields = _difference(measure, by_model[model], by_model[reference])
                differences.append(Difference(reference=reference, **_identity(validation, model, measure), **fields))
    return differences


def on_one_scale(brief: Brief, metric: str, *models: str) -> bool:
    """Only in a worker. Deviances compare within one family, or one tie method and set of strata."""
    if metric == "deviance":
        return len({brief.models[model].deviance_family for model in models}) <= 1
    if metric != "cv_deviance":
        return True
    ties = {model: brief.models[model].partial_likelihood_ties for model in models}
    return len({(method, brief.strata_key(model)) for model, method in ties.items() if method}) <= 1


def _identity(validation: str, model: str, measure: Measure) -> dict[str, Any]:
    return {
        "validation": validation,
        "model": model,
        "metric": measure.metric.name,
        "horizon": measure.horizon,
        "threshold": measure.threshold,
    }


def _estimate(validation: str, model: str, measure: Measure, assessment: Assessment, group: str | None) -> Estimate:
    identity, why = _identity(validation, model, measure) | {"group": group}, assessment.why
    if why is not None:
        return Estimate(**identity, value=None, reason=why.text, why=why, **assessment.extras)
    metric, value = measure.metric, assessment.value
    interval = assessment.spread.interval(value) if assessment.spread else None
    fields = dict(assessment.extras)
    if interval is None or not math.isfinite(interval.se):
        fields["why_no_interval"] = message("interval_unavailable")
    elif interval.se <= 1e-12 * (abs(value) if metric.name in _IN_THE_OUTCOME_S_UNIT else 1):
        fields["why_no_interval"] = message("no_variation")
    else:
        lower, upper = (min(max(end, metric.bounds[0]), metric.bounds[1]) for end in interval[:2])
        fields |= {"lower": lower, "upper": upper, "se": interval.se, "method": interval.method}
        fields["adjustment"] = interval.adjustment
    if metric.root:
        fields |= {end: math.sqrt(fields[end]) for end in ("lower", "upper") if end in fields}
        fields["split_values"] = [math.sqrt(each) for each in fields.get("split_values", ())]
        if "optimism" in fields:
            fields["optimism"] = math.sqrt(max(value + fields["optimism"], 0)) - math.sqrt(value)
        value = math.sqrt(value)
        if "se" in fields:
            fields["se"] = fields["se"] / (2 * value) if value else None
    return Estimate(**identity, value=value, **fields)


def _difference(measure: Measure, model: Assessment, reference: Assessment) -> dict[str, Any]:
    spread = None
    if model.spread is not None and type(model.spread) is type(reference.spread):
        spread = model.spread.minus(reference.spread)  # type: ignore[arg-type]
    value = spread.mean if isinstance(spread, OverSplits) else model.value - reference.value
    # √a − √b is (a − b) / (√a + √b).
    scale = (math.sqrt(model.value) + math.sqrt(reference.value) or 1) if measure.metric.root else 1
    fields: dict[str, Any] = {"value": value / scale}
    if spread is not None and (interval := spread.interval(value)):
        # Two spellings of one model differ by rounding alone, which must not pass for a clear difference.
        noise = 1e-9 * max(abs(model.value), abs(reference.value))
        lower, upper = (0.0 if abs(end) <= noise else end / scale for end in interval[:2])
        fields |= {"lower": lower, "upper": upper, "se": interval.se / scale, "method": interval.method}
    return fields
