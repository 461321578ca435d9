"""The commands that run a study."""

import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from ..core import STUDY_FILE
from ..core.errors import FoldbridgeError, InputError, MissingDependencyError
from .options import (
    Against,
    Allow,
    Assignments,
    DryRun,
    Encoding,
    Figures,
    Formats,
    Jobs,
    Language,
    Out,
    Sheet,
    Templates,
    given,
    parse_assignments,
    parse_value,
)

if TYPE_CHECKING:
    from ..evaluate.study import Study
    from ..result import CrossChecked, Result

StudyFile = Annotated[
    Path, Argument(metavar="[STUDY.toml]", help=f"A study file, or a folder that holds {STUDY_FILE}.")
]


def run(
    study: StudyFile = Path(STUDY_FILE),
    out: Out = None,
    formats: Formats = "pdf",
    jobs: Jobs = None,
    dry_run: DryRun = False,
    figures: Figures = None,
    templates: Templates = None,
    allow: Allow = None,
    crosscheck: Annotated[bool, Option("--crosscheck", help="Also refit the models in Python, and compare.")] = False,
    against: Against = "",
) -> None:
    """Run a study file, and write its report."""
    loaded, folder = open_study(study, out)
    libraries = against if crosscheck or against else None
    _carry_out(loaded, folder, formats, jobs, allow or (), dry_run, figures, templates, libraries)


def compare(
    data: Annotated[str, Argument(help="A data file, or an R data set such as ISLR::Auto.")],
    model: Annotated[
        list[str], Option("--model", "-m", metavar="FORMULA", help="An R formula; repeat for each model.")
    ],
    out: Out = None,
    name: Annotated[list[str] | None, Option(help="A name for each model, in order.")] = None,
    validation: Annotated[
        list[str] | None, Option("--validation", "-v", metavar="SCHEME", help="Such as loocv or kfold:k=5,repeats=10.")
    ] = None,
    family: Annotated[str | None, Option(help="A glm family, such as poisson.")] = None,
    event: Annotated[str | None, Option(help="The outcome or status value that is the event.")] = None,
    horizon: Annotated[list[float] | None, Option(help="For survival, the time at which risk is judged.")] = None,
    id_column: Annotated[str | None, Option("--id", help="Rows of one id stay on one side of every split.")] = None,
    seed: Annotated[int | None, Option(help="As R's set.seed. The default is 1.")] = None,
    title: Annotated[str | None, Option(help="The report's title.")] = None,
    language: Language = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    assignments: Assignments = None,
    formats: Formats = "pdf",
    jobs: Jobs = None,
    dry_run: DryRun = False,
    figures: Figures = None,
    templates: Templates = None,
    allow: Allow = None,
) -> None:
    """Compare formulas on a data file, with no study file."""
    _start_r()
    from ..studyfile import study_from_table

    if name and len(name) != len(model):
        raise InputError(f"There are {len(name)} of --name for {len(model)} of --model. Name every model, or none.")
    names: Sequence[str | None] = name or [None] * len(model)
    table = parse_assignments(assignments) | given(
        source=data,
        models=[given(formula=formula, name=label, family=family) for formula, label in zip(model, names, strict=True)],
        validation=[_scheme_table(each) for each in validation or ()],
        event=None if event is None else parse_value(event),
        horizon=horizon,
        id=id_column,
        seed=seed,
        title=title,
        language=language,
        encoding=encoding,
        sheet=sheet,
    )
    folder = out or Path(f"{Path(data.rpartition('::')[2]).stem}-results")
    _carry_out(study_from_table(table, Path()), folder, formats, jobs, allow or (), dry_run, figures, templates)


def open_study(path: Path, out: Path | None) -> "tuple[Study, Path]":
    """The study, and where its output goes."""
    _start_r()
    from ..studyfile import read_study

    file = path / STUDY_FILE if path.is_dir() else path
    return read_study(file), out or file.with_name(f"{file.stem}-results")


def evaluate_with_progress(study: "Study", jobs: int | None, allow: Sequence[str], *, for_pdf: bool) -> "Result":
    from .. import api
    from .terminal import progress_display

    if for_pdf:
        threading.Thread(target=_warm_up_report, args=(study.settings.language,)).start()
    with progress_display() as progress:
        return api.run(study, jobs=jobs, allow=allow, progress=progress)


def show_crosscheck(result: "Result", against: str) -> "CrossChecked":
    from .. import api
    from ..report import terminal_crosscheck
    from .terminal import out, progress_display

    with progress_display() as progress:
        checked = api.crosscheck(result, against=against, progress=progress)
    out.print(terminal_crosscheck(checked.findings))
    return checked


def _start_r() -> None:
    from ..r import pool

    pool.warm("foldbridge.evaluate.validation")


def _warm_up_report(language: str) -> None:
    from ..report import warm_up

    with suppress(Exception):  # writing the report meets the same fault, and reports it
        warm_up(language)


def _carry_out(
    study: "Study",
    folder: Path,
    formats: str,
    jobs: int | None,
    allow: Sequence[str],
    dry_run: bool,
    figures: str | None,
    templates: Path | None,
    against: str | None = None,
) -> None:
    if dry_run:
        from .dry_run import show_dry_run

        show_dry_run(study, allow)
        return
    from ..evaluate.crosscheck.libraries import chosen_libraries
    from ..output.folder import RESULTS, check_free
    from ..output.run_files import check_request
    from ..report import terminal_summary
    from .terminal import out, show_files

    reports = check_request(folder, formats, figures, templates)
    check_free(folder, [RESULTS, *(f"report.{each}" for each in reports), *["reproduce.R"] * bool(reports)])
    if against:
        chosen_libraries(against)
    result = evaluate_with_progress(study, jobs, allow, for_pdf="pdf" in reports)
    out.print(terminal_summary(result.findings))
    if against is not None:
        result = show_crosscheck(result, against)
    try:
        result.save(folder, formats, figures=figures, templates=templates)
    except MissingDependencyError as error:
        if (folder / RESULTS).exists():  # an earlier run stays as it was
            raise
        result.save(folder, "json")
        raise FoldbridgeError(
            f"{error} The numbers are in {folder / 'results.json'}, for `foldbridge render`."
        ) from None
    show_files(folder, [*(f"report.{each}" for each in reports), "results.json"])
    if result.findings.crosscheck and not result.findings.crosscheck.agrees:
        raise Exit(1)


def _scheme_table(text: str) -> dict[str, Any]:
    scheme, _, options = text.partition(":")
    table = parse_assignments(re.split(r",(?=\s*\w+=)", options) if options else [])
    return {"scheme": scheme.strip(), **table}
