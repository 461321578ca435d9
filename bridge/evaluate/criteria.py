"""Each model's summary, with its information criteria ranked among the models that share its likelihood."""

import math
from collections import Counter
from typing import Any

from ..core.messages import message
from ..core.result.models import ModelSummary
from ..models.engine import FinalFit
from .brief import Brief


def summarise_models(
    brief: Brief, finals: dict[str, FinalFit], columns: dict[str, tuple[str, ...]]
) -> list[ModelSummary]:
    details = {name: dict(final.details) for name, final in finals.items()}
    for name, each in details.items():
        model = brief.models[name]
        if finals[name].saved is None:
            each["failure"] = message("final_fit_failed", serious=True, model=name, cause=finals[name].notes[0].name)
        elif "aic" not in each:
            each.setdefault("criteria_reason", message("no_likelihood"))
        elif "likelihood" in each and model.weights:
            each["likelihood"] += f", weighted by {model.weights}"
        if brief.population.size < brief.population.rows:
            clustered = bool(model.cluster_column) or brief.formulas[name].clustered
            _allow_for_ids(each, by_id=brief.id_column in columns[name], clustered=clustered)
    _rank_criteria([each for each in details.values() if "likelihood" in each])
    return [
        ModelSummary(
            name=name,
            kind=model.kind,
            formula=brief.formulas[name].text,
            options=model.shown_options(),
            predictors=list(columns[name]),
            **details[name],
        )
        for name, model in brief.models.items()
    ]


def _allow_for_ids(details: dict[str, Any], *, by_id: bool, clustered: bool) -> None:
    """Rows of one id are not independent, unless the model is stratified by it; and then its strata are the ids."""
    if by_id:
        details["baseline_survival"] = []
    elif not clustered and details.get("coefficient_interval"):
        reason, withheld = {"reason": message("rows_not_independent")}, dict.fromkeys(("lower", "upper", "p_value"))
        details["coefficients"] = [reason | row | withheld for row in details["coefficients"]]


def _rank_criteria(details: list[dict[str, Any]]) -> None:
    sizes = Counter(each["likelihood"] for each in details)
    for likelihood, size in sizes.items():
        group = [each for each in details if each["likelihood"] == likelihood]
        if size == 1 and len(sizes) > 1:
            group[0]["criteria_reason"] = message("likelihoods_differ")
            continue
        least_aic, least_bic = min(each["aic"] for each in group), min(each["bic"] for each in group)
        total = sum(math.exp((least_aic - each["aic"]) / 2) for each in group)
        for each in group:
            each["delta_aic"], each["delta_bic"] = each["aic"] - least_aic, each["bic"] - least_bic
            each["akaike_weight"] = math.exp(-each["delta_aic"] / 2) / total
