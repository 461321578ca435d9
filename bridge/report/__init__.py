"""Findings as a report. Importing this is cheap: each writer loads its libraries when it is first called."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.result import Findings
from .edition import Edition, language_text, typesetting
from .pango import require_pango
from .sections import crosscheck_document, full_document, summary_document
from .subject import Subject
from .writers.spreadsheet import spreadsheet_text, write_spreadsheets

if TYPE_CHECKING:
    from rich.console import RenderableType

__all__ = [
    "FIGURE_FORMATS",
    "REPORT_FORMATS",
    "notebook_html",
    "spreadsheet_text",
    "terminal_crosscheck",
    "terminal_summary",
    "warm_up",
    "write_crosscheck_report",
    "write_figures",
    "write_report",
    "write_reports",
    "write_tables",
]

REPORT_FORMATS = ("pdf", "html", "docx")  # each has a module of that name in writers/
FIGURE_FORMATS = ("svg", "pdf", "png", "tiff")


def write_report(findings: Findings, path: Path, *, language: str | None = None, templates: Path | None = None) -> None:
    """The path's suffix picks the format."""
    _write(Edition(full_document(Subject(findings, language)), findings, templates), [path])


def write_reports(
    findings: Findings,
    folder: Path,
    formats: Sequence[str],
    *,
    language: str | None = None,
    templates: Path | None = None,
) -> list[Path]:
    """`report.<format>` for each format, from content and figures that are built once."""
    paths = [folder / f"report.{format}" for format in formats]
    _write(Edition(full_document(Subject(findings, language)), findings, templates), paths)
    return paths


def write_crosscheck_report(
    findings: Findings, path: Path, *, language: str | None = None, templates: Path | None = None
) -> None:
    _write(Edition(crosscheck_document(Subject(findings, language)), findings, templates), [path])


def write_tables(findings: Findings, folder: Path, *, language: str | None = None) -> list[Path]:
    """Each of the report's tables as CSV, and the estimates, differences and coefficients at full precision."""
    return write_spreadsheets(full_document(Subject(findings, language)), findings, folder)


def write_figures(findings: Findings, folder: Path, format: str, *, language: str | None = None) -> list[Path]:
    from .writers.figures import write_images

    _require(format, FIGURE_FORMATS, "figure")
    with typesetting():
        return write_images(Edition(full_document(Subject(findings, language)), findings), folder, format)


def terminal_summary(findings: Findings, language: str | None = None) -> "RenderableType":
    from .writers.terminal import renderable

    return renderable(summary_document(Subject(findings, language)))


def terminal_crosscheck(findings: Findings, language: str | None = None) -> "RenderableType":
    from .writers.terminal import renderable

    return renderable(crosscheck_document(Subject(findings, language), brief=True))


def notebook_html(findings: Findings) -> str:
    from .writers.html import fragment

    return fragment(summary_document(Subject(findings)))


def warm_up(language: str = "en") -> None:
    """Loads the libraries, fonts and templates that a PDF needs, so that the first report is as quick as the rest."""
    with typesetting():
        require_pango()
        from .fonts import typefaces
        from .writers import pdf

        pdf.warm_up(typefaces(language_text(language)))


def _require(format: str, known: Sequence[str], what: str) -> None:
    if format not in known:
        raise InputError(f'"{format}" is not a {what} format. The formats are {", ".join(known)}.')


def _writer(path: Path) -> Callable[[Edition], bytes]:
    format = path.suffix.lower().removeprefix(".")
    _require(format, REPORT_FORMATS, "report")
    if format == "pdf":
        require_pango()
    render: Callable[[Edition], bytes] = import_module(f".writers.{format}", __name__).render
    return render


def _write(edition: Edition, paths: Sequence[Path]) -> None:
    for path, render in [(path, _writer(path)) for path in paths]:
        with typesetting():
            content = render(edition)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
