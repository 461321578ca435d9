"""The command that runs many studies."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from .options import Allow, Formats, Templates


def batch(
    studies: Annotated[list[Path], Argument(metavar="STUDY_OR_FOLDER…", help="Study files, or folders of them.")],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="Where to write a folder for each study.")],
    formats: Formats = "pdf",
    jobs: Annotated[int | None, Option("--jobs", "-j", min=1, help="Worker processes. By default, one a core.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="Stop any study that takes longer.")] = None,
    force: Annotated[bool, Option("--force", help="Also redo the studies that are up to date.")] = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    templates: Templates = None,
    allow: Allow = None,
) -> None:
    """Run many studies, skipping those that are up to date, and write an index."""
    from ..r import pool

    # loky's helper process inherits this. It frees a killed worker's semaphores, and need not list them.
    sys.warnoptions.append("ignore:resource_tracker:UserWarning")
    pool.warm()
    from .. import api
    from ..batches.index import INDEX_FILES
    from ..report.text import printable
    from . import terminal

    with terminal.progress_display() as progress:
        result = api.batch(
            studies,
            out,
            formats=formats,
            jobs=jobs,
            timeout=timeout,
            force=force,
            scheduler=scheduler,
            allow=allow or (),
            templates=templates,
            progress=progress,
        )
    for each in result.failed:
        terminal.out.print(printable(f"Failed: {each.name} ({each.file}): {each.error}"), soft_wrap=True)
    done, skipped = len(result.with_status("done")), len(result.with_status("up_to_date"))
    terminal.out.print(f"{done:,} done, {skipped:,} up to date, {len(result.failed):,} failed.")
    terminal.show_files(out, list(INDEX_FILES))
    if result.failed:
        raise Exit(1)
