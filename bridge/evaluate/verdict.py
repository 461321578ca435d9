"""Which model leads, and how firmly."""

import math

from ..core.result.estimates import Difference, Estimate, Quantity, Verdict
from ..core.result.models import ModelSummary
from ..metrics import METRICS
from .assessment import badness


def reach_verdict(
    validation: str, metric: str, estimates: list[Estimate], differences: list[Difference], models: list[ModelSummary]
) -> Verdict:
    overall = [each for each in estimates if each.validation == validation and each.group is None]
    # The first is at the main horizon and threshold.
    first = next((each for each in overall if each.metric == metric), None)
    if first is None:
        return Verdict(validation=validation, metric=metric, leader=None)

    def decides(each: Quantity) -> bool:
        same_point = (each.horizon, each.threshold) == (first.horizon, first.threshold)
        return (each.validation, each.metric) == (validation, metric) and same_point

    size = {each.name: math.inf if each.parameters is None else each.parameters for each in models}
    ranked = _ranked([each for each in overall if decides(each)], size)
    verdict = Verdict(
        validation=validation, metric=metric, horizon=first.horizon, threshold=first.threshold, leader=None
    )
    if not ranked:
        return verdict
    leader = ranked[0]
    paired = {
        each.reference if each.model == leader.model else each.model: each.lower <= 0 <= each.upper
        for each in differences
        if decides(each)
        and leader.model in (each.model, each.reference)
        and each.lower is not None
        and each.upper is not None
    }
    level_with = [each.model for each in ranked if paired.get(each.model)]
    all_paired = len(paired) == len(ranked) - 1 > 0
    near = [each for each in ranked if leader.se is not None and _badness(each) <= _badness(leader) + leader.se]
    best_by = {metric: leader.model}
    if by_concordance := _ranked([each for each in overall if each.metric == "c_index"], size):
        best_by.setdefault("c_index", by_concordance[0].model)
    return verdict.model_copy(
        update={
            "leader": leader.model,
            "runner_up": ranked[1].model if len(ranked) > 1 else None,
            "clear": False if level_with else all_paired or None,
            "level_with": level_with,
            "simplest": min(near, key=lambda each: size[each.model]).model if near else None,
            "best_by": best_by | _best_by_criteria(models),
        }
    )


def _badness(estimate: Estimate) -> float:
    assert estimate.value is not None
    return badness(estimate.value, METRICS[estimate.metric].direction)


def _ranked(estimates: list[Estimate], size: dict[str, float]) -> list[Estimate]:
    """Best first. Of those level with the best to within rounding, the smallest model leads."""
    scored = [each for each in estimates if each.value is not None]
    best = min(map(_badness, scored), default=0)
    floor = best + 1e-10 * abs(best)
    return sorted(scored, key=lambda each: (max(_badness(each), floor), size[each.model]))


def _best_by_criteria(models: list[ModelSummary]) -> dict[str, str]:
    """Only where there is one ranking to speak of."""
    ranked = [each for each in models if each.delta_aic is not None]
    if len(ranked) < 2 or len({each.likelihood for each in ranked}) > 1:
        return {}
    return {
        "aic": min(ranked, key=lambda each: round(each.delta_aic or 0, 6)).name,
        "bic": min(ranked, key=lambda each: round(each.delta_bic or 0, 6)).name,
    }
