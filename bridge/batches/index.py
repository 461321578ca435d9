"""The batch's index, as HTML with links and as CSV."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..core.messages import locale
from ..output.folder import RESULTS, staged
from ..output.rows import write_csv
from ..report import numbers
from ..report.text import printable
from ..report.writers.html import environment
from .outcome import BatchResult

INDEX_FILES = INDEX_HTML, INDEX_CSV = "index.html", "index.csv"


def write_index(result: BatchResult, reports: Sequence[str], language: str, inputs: Iterable[Path]) -> None:
    page = (
        environment(None)
        .get_template("batch.html")
        .render(
            studies=result.studies,
            counts=Counter(each.status for each in result.studies),
            links={**{each.upper(): f"report.{each}" for each in reports}, "JSON": RESULTS},
            table_file=INDEX_CSV,
            language=language,
            words=locale(language)["batch"],
            count=numbers.count,
        )
    )
    with staged(result.folder, inputs) as stage:
        (stage / INDEX_HTML).write_text(printable(page), encoding="utf-8")
        write_csv(result.table, stage / INDEX_CSV)
