"""The fits to all development rows, and what is done with them. Runs in a worker."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.dataset import Column, Dataset
from ..core.errors import FoldbridgeError
from ..core.messages import message
from ..core.predictions import Predictions
from ..core.result.models import LikelihoodRatioTest, ModelSummary
from ..models import Kind
from ..models.engine import FinalFit
from ..r import session
from ..r.draws import chi_squared_tail
from .assessment import on_one_scale
from .brief import Brief


@dataclass(frozen=True)
class Finals:
    """In the caller: the fits, which may still be under way."""

    fits: Callable[[], dict[str, FinalFit]]
    unfitted: Sequence[str] = ()


def fit_finals(brief: Brief, *, models: Sequence[str], horizons: Sequence[float]) -> dict[str, FinalFit]:
    fits = {}
    for name in models:
        began = time.perf_counter()
        final = brief.engines[name].fit_all(brief.fit_seed(name), horizons)
        fits[name] = replace(final, seconds=time.perf_counter() - began)
    return fits


def fit_lone_final(brief: Brief, *, horizons: Sequence[float]) -> dict[str, FinalFit]:
    fits = fit_finals(brief, models=list(brief.models), horizons=horizons)
    require_one_fitted(fits)
    return fits


def require_one_fitted(fits: dict[str, FinalFit]) -> None:
    if all(final.saved is None for final in fits.values()):
        name, final = next(iter(fits.items()))
        raise FoldbridgeError(f'Model "{name}" could not be fitted: {final.notes[0].name}')


def survey(brief: Brief) -> tuple[dict[str, tuple[str, ...]], dict[str, bool], list[str], dict[str, str]]:
    """The columns that each model reads, which metrics can rank the models, the odd strata, and R's versions."""
    engines, strata = brief.engines, {name: brief.strata_key(name) for name in brief.models}
    return (
        {name: engine.columns for name, engine in engines.items()},
        {metric: on_one_scale(brief, metric, *engines) for metric in brief.metrics},
        [name for name, codes in strata.items() if codes] if len(set(strata.values())) > 1 else [],
        session.versions(brief.packages),
    )


def apply_saved(kind: type[Kind], saved: bytes, columns: Mapping[str, Column], rows: int) -> Predictions:
    session.require(kind.packages)
    return kind.predict(saved, columns, rows)


def predict_external(brief: Brief, saved: dict[str, bytes], dataset: Dataset) -> dict[str, Predictions]:
    return {
        name: apply_saved(
            type(brief.models[name]),
            each,
            {key: dataset.columns[key] for key in brief.engines[name].columns},
            len(dataset),
        )
        for name, each in saved.items()
    }


def nomograms(brief: Brief, saved: dict[str, bytes]) -> dict[str, dict[str, Any]]:
    """Fields of each model's summary."""
    found = {name: brief.models[name].nomogram(each, brief.context) for name, each in saved.items()}
    return {
        name: {"nomogram_reason": message(each)} if isinstance(each, str) else {"nomogram": each}
        for name, each in found.items()
    }


def likelihood_ratio_tests(brief: Brief, summaries: list[ModelSummary]) -> list[LikelihoodRatioTest]:
    """Among models that share a likelihood and a link, where one's design lies within another's."""
    ids = brief.context.dataset.ids
    if ids is not None and ids.max() + 1 < len(ids):
        return []  # the test takes the rows to be independent
    groups: dict[tuple[Any, ...], list[ModelSummary]] = {}
    for each in summaries:
        ordinary = not (each.tuning or each.criteria_approximate) and each.coefficient_interval != "sandwich"
        if each.likelihood and ordinary:
            groups.setdefault((each.likelihood, each.options.get("link", "identity")), []).append(each)
    nested = [pair for group in groups.values() if len(group) > 1 for pair in _nested_pairs(brief, group)]
    if not nested:
        return []
    statistics = np.array([max((small.minus2loglik or 0) - (large.minus2loglik or 0), 0) for small, large in nested])
    dfs = np.array([_rank(large) - _rank(small) for small, large in nested], float)
    names = {(small.name, large.name) for small, large in nested}
    return [
        LikelihoodRatioTest(
            smaller=small.name,
            larger=large.name,
            statistic=statistic,
            df=round(df),
            p_value=p_value,
            direct=not any(
                (small.name, between) in names and (between, large.name) in names for between in brief.models
            ),
        )
        for (small, large), statistic, df, p_value in zip(
            nested, statistics, dfs, chi_squared_tail(statistics, dfs), strict=True
        )
    ]


def _rank(summary: ModelSummary) -> int:
    return sum(each.estimate is not None for each in summary.coefficients)


def _nested_pairs(brief: Brief, group: list[ModelSummary]) -> list[tuple[ModelSummary, ModelSummary]]:
    probes = {each.name: probe for each in group if (probe := brief.engines[each.name].design_probe()) is not None}
    ranks = {each.name: _rank(each) for each in group}
    group = [each for each in group if each.name in probes]
    pairs = []
    for large in group:
        if smaller := [each for each in group if ranks[each.name] < ranks[large.name]]:
            within = brief.engines[large.name].spans(np.column_stack([probes[each.name] for each in smaller]))
            pairs += [(small, large) for small, is_within in zip(smaller, within, strict=True) if is_within]
    return pairs
