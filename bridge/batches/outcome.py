"""What became of each study of a batch."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ..core.result.estimates import Estimate
from ..output.folder import RESULTS
from ..report.subject import Subject
from ..result import Result, load

if TYPE_CHECKING:
    import pandas as pd

Status = Literal["done", "up_to_date", "failed", "not_run"]
_BOUNDS = ("value", "lower", "upper")


@dataclass(frozen=True)
class Headline:
    """The figures that lead a study's report: those of the leading model, in the validation that decided."""

    title: str | None
    selected: str | None
    model: str | None
    validation: str
    validation_label: str
    rows: int
    events: int | None
    deciding: Estimate | None
    c_index: Estimate | None
    printed: list[tuple[str, str]]  # each measure's heading and estimate, as the report prints them
    serious_warnings: list[str]

    @classmethod
    def read(cls, folder: Path, language: str) -> "Headline":
        findings = load(folder).findings
        subject, validation = Subject(findings, language), findings.verdict.validation
        estimates = {
            measure: estimate.model_copy(update={"split_values": []})
            for measure in subject.headline_measures(validation)
            if (estimate := subject.estimates(validation, measure).get(subject.featured or ""))
        }
        return cls(
            findings.study.title,
            findings.selected,
            subject.featured,
            validation,
            subject.labels.validation(validation),
            findings.data.rows_used,
            findings.data.events,
            estimates.get(subject.deciding),
            next((each for each in estimates.values() if each.metric == "c_index"), None),
            [
                (subject.labels.heading(measure), subject.estimate_cell(each).text)
                for measure, each in estimates.items()
            ],
            [each.say(language) for each in findings.warnings if each.serious],
        )


@dataclass(frozen=True)
class StudyOutcome:
    name: str  # its folder, within the batch's
    file: Path
    choices: str  # from its matrix
    folder: Path
    status: Status
    error: str | None = None
    headline: Headline | None = None  # only of results that are current

    @property
    def holds_old_results(self) -> bool:
        return self.headline is None and (self.folder / RESULTS).is_file()

    def load(self) -> Result | None:
        """None where the study has no current results."""
        return load(self.folder) if self.headline else None


@dataclass(frozen=True)
class BatchResult:
    folder: Path
    studies: list[StudyOutcome]

    @property
    def failed(self) -> list[StudyOutcome]:
        return self.with_status("failed")

    def with_status(self, status: Status) -> list[StudyOutcome]:
        return [each for each in self.studies if each.status == status]

    @property
    def table(self) -> "pd.DataFrame":
        """One row a study, as in `index.csv`."""
        import pandas as pd

        counts = dict.fromkeys(("rows", "events", "serious_warnings"), "Int64")
        return pd.DataFrame(map(_row, self.studies)).astype(counts)

    def __repr__(self) -> str:
        return repr(self.table[["study", "status", "selected", "metric", "value", "error"]])


def _row(study: StudyOutcome) -> dict[str, object]:
    headline = study.headline

    def fields(record: object, *names: str) -> dict[str, object]:
        return {name: getattr(record, name) if record else None for name in names}

    c_index = fields(headline and headline.c_index, *_BOUNDS)
    return {
        "study": study.name,
        "choices": study.choices or None,
        "status": study.status,
        **fields(headline, "title", "selected", "model", "validation", "rows", "events"),
        **fields(headline and headline.deciding, "metric", "horizon", "threshold", *_BOUNDS),
        **dict(zip(("c_index", "c_index_lower", "c_index_upper"), c_index.values(), strict=True)),
        "serious_warnings": headline and len(headline.serious_warnings),
        "error": study.error,
    }
