"""Runs a study from its data to its findings."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..core.errors import FoldbridgeError, InputError
from ..core.result import Findings
from ..models.engine import FinalFit
from ..r import pool
from ..schemes import External
from .crew import Crew, Progress, crew_for
from .finals import fit_finals
from .findings import assemble_findings, logo_uri
from .setup import Setup, set_up
from .study import Study
from .validation import Validated, validate_externally, validate_internally


@dataclass(frozen=True)
class Evaluation:
    """The findings, with the rows, splits, predictions and fits behind them."""

    findings: Findings
    setup: Setup
    finals: dict[str, FinalFit]
    validated: dict[str, Validated]
    final_fit_seconds: float


def evaluate(
    study: Study, *, jobs: int | None = None, allow: Sequence[str] = (), progress: Progress | None = None
) -> Evaluation:
    check_jobs(jobs)
    logo = logo_uri(study.settings.report.logo)
    with pool.lane() as lane:
        setup = set_up(study, allow, lane)
        with crew_for(lane, setup.brief, jobs, progress or _unwatched) as crew:
            crew.wait_until_ready()
            began = time.perf_counter()
            finals = _fit_finals(crew, setup)
            seconds = time.perf_counter() - began
            validated = {name: _validate(crew, setup, name, finals) for name in setup.validations}
            findings = assemble_findings(crew, lane, setup, finals, validated, logo)
    return Evaluation(findings, setup, finals, validated, seconds)


def check(study: Study, allow: Sequence[str] = ()) -> Setup:
    """Raises what a run would raise before its first fit."""
    logo_uri(study.settings.report.logo)
    with pool.lane() as lane:
        setup = set_up(study, allow, lane)
        with crew_for(lane, setup.brief, 1, _unwatched) as crew:
            crew.wait_until_ready()
    return setup


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and not 1 <= jobs <= 1024:
        raise InputError(f"jobs = {jobs} is not allowed: it should be from 1 to 1024.")


def _unwatched(stage: str, done: int, total: int) -> None:
    pass


def _fit_finals(crew: Crew, setup: Setup) -> dict[str, FinalFit]:
    names = list(setup.brief.models)
    parts = crew.share(
        "all rows",
        len(names),
        lambda start, stop: partial(fit_finals, models=names[start:stop], horizons=setup.fitted_horizons),
    )
    finals = {name: final for part in parts for name, final in part.items()}
    if all(final.saved is None for final in finals.values()):
        raise FoldbridgeError(f'Model "{names[0]}" could not be fitted: {finals[names[0]].notes[0].name}')
    return finals


def _validate(crew: Crew, setup: Setup, name: str, finals: dict[str, FinalFit]) -> Validated:
    scheme = setup.validations[name]
    if not isinstance(scheme, External):
        return validate_internally(crew, setup.brief, scheme, finals)
    dataset, horizons = setup.data.externals[name][0], setup.external_horizons[name]
    return validate_externally(crew, setup.brief, scheme, finals, dataset, horizons, setup.fitted_horizons)
