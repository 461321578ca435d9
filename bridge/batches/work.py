"""What a worker does with one study."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from ..evaluate.run import evaluate
from ..evaluate.study import Study
from ..r import pool, session
from ..report import warm_up
from ..result import Result
from .supervision import Supervisor


@dataclass(frozen=True)
class Order:
    """What a batch asks of each of its studies."""

    reports: tuple[str, ...]
    allow: tuple[str, ...]
    templates: Path | None

    @property
    def template_files(self) -> list[Path]:
        """Relative to the templates folder."""
        folder = self.templates
        return sorted(each.relative_to(folder) for each in folder.rglob("*") if each.is_file()) if folder else []


def run_here(supervisor: Supervisor, order: Order, study: Study, stage: Path, workers: int = 1) -> None:
    """Fills `stage` with the study's files, using this machine's workers."""
    language = study.settings.language if "pdf" in order.reports else None
    supervisor.in_lane(partial(_carry_out, order, study, stage, workers), partial(_warm_up, language))


@cache
def _warm_up(pdf_language: str | None) -> None:
    if pdf_language:
        with suppress(Exception):  # writing the report meets the same fault, and reports it
            warm_up(pdf_language)


def _carry_out(order: Order, study: Study, stage: Path, workers: int) -> None:
    with pool.delegating(workers) if workers > 1 else nullcontext():
        evaluation = evaluate(study, allow=order.allow)
        Result(evaluation.findings, evaluation).fill_stage(stage, order.reports, templates=order.templates)
    if workers == 1:
        _size_r_heap(tuple(evaluation.setup.brief.packages))


@cache
def _size_r_heap(packages: tuple[str, ...]) -> None:
    """R makes room for newly loaded packages at its next full collection, which could be dozens of studies away."""
    session.BASE.handle("gc", False)
