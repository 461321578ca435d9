"""Puts a run's fits and validations together as its findings."""

import base64
import mimetypes
import platform
from concurrent.futures import Executor
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.messages import message
from ..core.result import APPARENT, Findings, StudySummary
from ..core.result.curves import Curves
from ..core.result.estimates import MetricSummary
from ..core.result.models import ModelSummary
from ..metrics import METRICS
from ..models.engine import FinalFit
from ..schemes import Bootstrap
from . import cautions
from .assessment import Scored, withheld_estimates
from .crew import Crew
from .criteria import summarise_models
from .finals import likelihood_ratio_tests, nomograms, survey
from .participants import baseline_tables, summarise_validation
from .scoring import score_fixed
from .setup import Setup
from .study import deciding_validation
from .validation import Validated, at_horizons
from .verdict import reach_verdict

_MOST_LOGO_BYTES = 1_000_000
_LOGO_TYPES = ("image/png", "image/jpeg", "image/svg+xml")
_MOST_KEPT_TERMS = 200


def _score_apparent(crew: Crew, setup: Setup, finals: dict[str, FinalFit]) -> Scored:
    brief = setup.brief
    predictions = {
        name: at_horizons(final.predictions, brief.horizons, setup.fitted_horizons)
        for name, final in finals.items()
        if final.predictions is not None
    }
    # Apparent curves flatter a model, so they are drawn only where no validation has held-out ones.
    with_curves = all(isinstance(scheme, Bootstrap) for scheme in setup.validations.values())
    scored, _ = crew.ask(score_fixed, APPARENT, predictions, with_curves=with_curves)
    unfitted = {name: message("not_fitted") for name in finals if name not in predictions}
    scored.estimates += withheld_estimates(APPARENT, brief.measures(), unfitted)
    return scored


def assemble_findings(
    crew: Crew,
    lane: Executor,
    setup: Setup,
    finals: dict[str, FinalFit],
    validated: dict[str, Validated],
    logo: str | None,
) -> Findings:
    brief, runs = setup.brief, list(validated.values())
    columns, ranked, stratified, r_versions = crew.ask(survey)
    if stratified:
        ranked |= {name: False for name in ("c_index", "uno_c") if name in ranked and name != brief.select_by}
    models = summarise_models(brief, finals, columns)
    scored = Scored()
    for part in (*(each.scored for each in runs), _score_apparent(crew, setup, finals)):
        scored.add(part)
    deciding, selects = deciding_validation(setup.validations)
    comparable = [each for each in scored.estimates if ranked[each.metric]]
    verdict = reach_verdict(deciding, brief.select_by, comparable, scored.differences, models)
    selected = verdict.leader if selects else None
    summaries = [summarise_validation(setup, each) for each in runs]
    baseline = baseline_tables(setup, runs, lane)

    outcome = setup.data.summary.outcome
    labels = {each.name: each.label or each.name for each in setup.data.summary.columns}
    for key, column in {".y": outcome.column, ".time": outcome.time_column}.items():
        labels[key] = labels.get(column or "", outcome.response)
    warnings = [*setup.warnings, *cautions.verdict_cautions(verdict, comparable, ranked=ranked[brief.select_by])]
    warnings += [*cautions.fit_cautions(finals, runs), *cautions.model_cautions(brief, models, stratified)]
    for summary, each in zip(summaries, runs, strict=True):
        warnings += cautions.validation_cautions(brief, summary, each)
        if summary.name in baseline:
            warnings += cautions.difference_cautions(summary.name, baseline[summary.name], labels)

    return Findings(
        study=_study_summary(setup, logo),
        data=setup.data.summary,
        baseline=list(baseline.values()),
        metrics=[
            MetricSummary(
                name=name, direction=METRICS[name].direction, pooled=METRICS[name].pooled, ranked=ranked[name]
            )
            for name in brief.metrics
        ],
        models=_completed(crew, models, finals, selected, validated[deciding], brief.id_column),
        validations=summaries,
        estimates=scored.estimates,
        differences=scored.differences,
        likelihood_ratio_tests=crew.ask(likelihood_ratio_tests, models) if len(models) > 1 else [],
        centre_summaries=scored.centre_summaries,
        curves=Curves(
            **{name: [curve for each in scored.curves for curve in getattr(each, name)] for name in Curves.model_fields}
        ),
        selected=selected,
        verdict=verdict,
        warnings=warnings,
        versions=_python_versions() | r_versions,
    )


def _completed(
    crew: Crew,
    models: list[ModelSummary],
    finals: dict[str, FinalFit],
    selected: str | None,
    deciding: Validated,
    id_column: str | None,
) -> list[ModelSummary]:
    """With what only the validation could tell: whose nomogram is wanted, and how often each term was kept."""
    by_id = {each.name for each in models if id_column in each.predictors}  # its scales would name the ids
    shown = {
        name: final.saved
        for name, final in finals.items()
        if final.saved and selected in (name, None) and name not in by_id
    }
    updates: dict[str, dict[str, Any]] = {name: {} for name in finals} | crew.ask(nomograms, shown)
    happenings = deciding.happenings
    for (name, term), count in sorted(happenings.kept.items(), key=lambda item: (-item[1], item[0])):
        if len(shares := updates[name].setdefault("kept_share", {})) < _MOST_KEPT_TERMS:
            shares[term] = count / happenings.fitted[name]
    return [each.model_copy(update=updates[each.name]) for each in models]


def _study_summary(setup: Setup, logo: str | None) -> StudySummary:
    settings = setup.study.settings
    return StudySummary(
        title=settings.title,
        authors=list(settings.report.authors),
        logo=logo,
        language=settings.language,
        paper=settings.report.paper,
        seed=settings.seed,
        sample_kind=settings.sample_kind,
        refit=settings.refit,
        interval_replicates=settings.interval_replicates,
        cv_error=setup.cv_error,
        horizons=list(setup.brief.horizons),
        horizon_given=bool(settings.data.horizon),
        weights=setup.brief.context.weights,
    )


def logo_uri(logo: Path | None) -> str | None:
    if logo is None:
        return None
    kind = mimetypes.guess_type(logo)[0]
    if not logo.is_file():
        raise InputError(f"The logo {logo} was not found.")
    if kind not in _LOGO_TYPES or logo.stat().st_size > _MOST_LOGO_BYTES:
        raise InputError(f"The logo {logo} should be a PNG, JPEG or SVG file of at most 1 MB.")
    return f"data:{kind};base64,{base64.b64encode(logo.read_bytes()).decode()}"


@cache
def _python_versions() -> dict[str, str]:
    return {"foldbridge": version("foldbridge"), "Python": platform.python_version(), "rpy2": version("rpy2")}
