"""The command that checks Python's libraries against R."""

from pathlib import Path

from typer import Exit

from ..core import STUDY_FILE
from .options import Against, Allow, Jobs, Out, Templates
from .studies import StudyFile, evaluate_with_progress, open_study, show_crosscheck


def crosscheck(
    study: StudyFile = Path(STUDY_FILE),
    out: Out = None,
    against: Against = "",
    jobs: Jobs = None,
    templates: Templates = None,
    allow: Allow = None,
) -> None:
    """Refit a study's models in Python, and say where and why they differ from R."""
    loaded, folder = open_study(study, out)
    from ..evaluate.crosscheck.libraries import chosen_libraries
    from ..output.run_files import check_request
    from .terminal import show_files

    check_request(folder, "pdf", templates=templates)
    chosen_libraries(against)
    checked = show_crosscheck(evaluate_with_progress(loaded, jobs, allow or (), for_pdf=True), against)
    checked.save_crosscheck(folder, templates=templates)
    show_files(folder, ["crosscheck.pdf", "crosscheck.json", "results.json"])
    if not checked.agrees:
        raise Exit(1)
