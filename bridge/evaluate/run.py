"""Runs a study from its data to its findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..core.errors import InputError
from ..core.result import Findings
from ..models.engine import FinalFit
from ..r import pool
from ..schemes import External
from .crew import Crew, Progress, Task, crew_for
from .finals import Finals, fit_finals, fit_lone_final, require_one_fitted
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

    @property
    def final_fit_seconds(self) -> float:
        return sum(each.seconds for each in self.finals.values())


def evaluate(
    study: Study, *, jobs: int | None = None, allow: Sequence[str] = (), progress: Progress | None = None
) -> Evaluation:
    check_jobs(jobs)
    logo = logo_uri(study.settings.report.logo)
    with pool.lane() as lane:
        setup = set_up(study, allow, lane)
        with crew_for(lane, setup.brief, jobs, progress or _unwatched) as crew:
            crew.wait_until_ready()
            finals = _fit_finals(crew, setup)
            validated = {name: _validate(crew, setup, name, finals) for name in setup.validations}
            findings = assemble_findings(crew, lane, setup, finals.fits(), validated, logo)
    return Evaluation(findings, setup, finals.fits(), validated)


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


def _fit_finals(crew: Crew, setup: Setup) -> Finals:
    names = list(setup.brief.models)

    def task_for(start: int, stop: int) -> Task[dict[str, FinalFit]]:
        return partial(fit_finals, models=names[start:stop], horizons=setup.fitted_horizons)

    # A lone model's fit would leave the other workers idle. The splits need not wait, as its failure ends the run.
    if len(names) == 1 and (pending := crew.set_aside(partial(fit_lone_final, horizons=setup.fitted_horizons))):
        return Finals(pending.result)
    fits = {name: final for part in crew.share("all rows", len(names), task_for) for name, final in part.items()}
    require_one_fitted(fits)
    return Finals(lambda: fits, [name for name, final in fits.items() if final.saved is None])


def _validate(crew: Crew, setup: Setup, name: str, finals: Finals) -> Validated:
    scheme = setup.validations[name]
    if not isinstance(scheme, External):
        return validate_internally(crew, setup.brief, scheme, finals)
    dataset, horizons = setup.data.externals[name][0], setup.external_horizons[name]
    return validate_externally(crew, setup.brief, scheme, finals, dataset, horizons, setup.fitted_horizons)
