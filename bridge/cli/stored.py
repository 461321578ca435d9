"""The commands that work from an earlier run's folder."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.errors import InputError
from .options import Assignments, Encoding, Figures, Language, Out, Sheet, Templates, given, parse_assignments


def render(
    results: Annotated[Path, Argument(help="A results.json, or the folder that holds it.")],
    out: Out = None,
    formats: Annotated[str, Option("--format", help="Any of pdf, html and docx, with commas.")] = "pdf",
    language: Language = None,
    figures: Figures = None,
    templates: Templates = None,
) -> None:
    """Make the report again from results.json, without R."""
    from ..output.run_files import check_request
    from ..result import load
    from .terminal import show_files

    folder = out or (results if results.is_dir() else results.parent)
    result = load(results)
    reports = check_request(folder, formats, figures, templates)
    if not reports and not figures:
        raise InputError("There is nothing to render: give a --format other than json, or --figures.")
    result.render(folder, formats, figures=figures, language=language, templates=templates)
    show_files(folder, [*(f"report.{each}" for each in reports), *(["figures"] if figures else [])])


def predict(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run's output folder.")],
    data: Annotated[str, Argument(metavar="NEW_DATA", help="The rows to predict.")],
    out: Annotated[
        Path, Option("--out", "-o", metavar="FILE.csv", help="Where to write the rows with their predictions.")
    ],
    model: Annotated[str | None, Option(metavar="NAME", help="By default, the selected model.")] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    assignments: Assignments = None,
) -> None:
    """Apply a run's final model to new rows."""
    from ..r import pool

    pool.warm()
    import pandas as pd

    from ..core.data_options import ReadOptions
    from ..output.folder import staged
    from ..output.rows import write_csv
    from ..output.saved_models import SavedModels
    from . import terminal

    read = ReadOptions(**parse_assignments(assignments) | given(source=data, encoding=encoding, sheet=sheet))
    rows, predictions = SavedModels.read(folder).predict(read, model)
    unscored = int(predictions["reason"].notna().sum())
    while rows.columns.isin(predictions.columns).any():
        predictions = predictions.add_prefix("new_")
    with staged(out.parent, [Path(data)], replacing=True) as stage:
        write_csv(pd.concat([rows, predictions], axis=1), stage / out.name)
    terminal.out.print(
        f"{len(rows) - unscored:,} of {len(rows):,} rows predicted."
        + " The reason column says why not." * bool(unscored)
    )
    terminal.show_files(out.parent, [out.name])
