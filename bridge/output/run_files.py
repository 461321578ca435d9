"""Everything that a run writes."""

from collections.abc import Sequence
from pathlib import Path

from ..core.errors import InputError, suggest
from ..core.result import Findings
from ..report import FIGURE_FORMATS, REPORT_FORMATS, write_figures, write_reports, write_tables
from .folder import RESULTS, check_writable
from .stored import read_record

FORMATS = (*REPORT_FORMATS, "json")


def parse_formats(formats: str | Sequence[str]) -> list[str]:
    """The report formats among those asked for; none for json alone."""
    names = [each.strip().lower() for each in (formats.split(",") if isinstance(formats, str) else formats)]
    for name in names:
        if name not in FORMATS:
            raise InputError(f'Unknown format "{name}".{suggest(name, FORMATS)} The formats are {", ".join(FORMATS)}.')
    return [name for name in dict.fromkeys(names) if name != "json"]


def check_request(
    folder: Path, formats: str | Sequence[str], figures: str | None = None, templates: Path | None = None
) -> list[str]:
    """Refuses before a long run what would fail after it. Returns the report formats."""
    check_writable(folder)
    if figures and figures not in FIGURE_FORMATS:
        raise InputError(f'Unknown figure format "{figures}". The formats are {", ".join(FIGURE_FORMATS)}.')
    if templates and not templates.is_dir():
        raise InputError(f"The templates folder {templates} was not found.")
    return parse_formats(formats)


def holds_results(folder: Path, findings: Findings) -> bool:
    """Whether the folder's results are these, whatever cross-check either has."""
    try:
        stored = read_record(Findings, folder / RESULTS)
    except InputError:
        return False
    return stored.model_dump_json(exclude={"crosscheck"}) == findings.model_dump_json(exclude={"crosscheck"})


def write_results(findings: Findings, folder: Path) -> None:
    (folder / RESULTS).write_text(findings.model_dump_json() + "\n", encoding="utf-8")


def write_documents(
    findings: Findings,
    folder: Path,
    formats: Sequence[str],
    *,
    figures: str | None = None,
    language: str | None = None,
    templates: Path | None = None,
) -> None:
    if formats:
        write_reports(findings, folder, formats, language=language, templates=templates)
        write_tables(findings, folder / "tables", language=language)
    if figures:
        write_figures(findings, folder / "figures", figures, language=language)
