"""What went wrong, how to get the same numbers again, and what TRIPOD+AI still asks of the authors."""

from collections.abc import Iterator

from ...core.result.data import RowFlow
from .. import numbers
from ..document import Block, Cell, Column, Heading, Items, Paragraph, Table
from ..subject import Subject
from ..text import capitalised, code


def blocks(subject: Subject) -> Iterator[Block]:
    words = subject.words
    yield Heading(words("appendix.warnings"))
    warnings = list(dict.fromkeys(map(subject.say, subject.findings.warnings)))
    yield Items(warnings) if warnings else Paragraph(words("appendix.no_warnings"))
    yield _splits(subject)
    yield Heading(words("appendix.reproducibility"))
    yield _provenance(subject)
    yield Heading(words("appendix.tripod"))
    yield _tripod(subject)


def _splits(subject: Subject) -> Table:
    words = subject.words
    rows = []
    for each in subject.findings.validations:
        undefined = max(
            (one.undefined_splits for one in subject.findings.estimates if one.validation == each.name), default=0
        )
        counts = (each.splits, each.training_rows, each.test_rows, each.failed_splits, undefined, each.unscored_rows)
        rows.append([Cell(capitalised(subject.labels.validation(each.name))), *map(Cell, map(numbers.count, counts))])
    headings = ("validation", "splits", "training_rows", "test_rows", "failed", "undefined", "unscored")
    columns = [Column(words(f"appendix.{name}"), numeric=name != "validation") for name in headings]
    return Table("splits", words("appendix.splits_table"), columns, rows, words("appendix.splits_note"))


def _provenance(subject: Subject) -> Table:
    words, findings = subject.words, subject.findings
    study = findings.study
    entries: list[tuple[str, str]] = [
        (words("appendix.seed"), code(f'set.seed({study.seed}, sample.kind = "{study.sample_kind}")')),
        (words("appendix.refit"), words(f"appendix.refit_{study.refit}")),
        (words("appendix.software"), words.joined(f"{name} {version}" for name, version in findings.versions.items())),
    ]
    flows: list[tuple[str, RowFlow]] = [(words("cohort.development"), findings.data)]
    flows += [(subject.labels.validation(each.name), each.data) for each in findings.validations if each.data]
    for name, flow in flows:
        entries.append((capitalised(name), words("appendix.source", source=flow.source, hash=flow.sha256)))
    columns = [Column(words(f"column.{name}"), numeric=False) for name in ("item", "value")]
    return Table("provenance", words("appendix.provenance"), columns, [list(map(Cell, entry)) for entry in entries])


def _tripod(subject: Subject) -> Table:
    words, findings = subject.words, subject.findings
    compared = any(cohort.role in ("external", "test") for table in findings.baseline for cohort in table.cohorts)
    covered = {
        "11": ("methods", True),
        "12a, 12c, 12e": ("methods", True),
        "12d, 23b": ("centres", bool(findings.centre_summaries)),
        "20a, 20b, 21": ("participants", True),
        "20c": ("participants", compared),
        "22": ("model", any(model.coefficients for model in subject.final_models)),
        "23a": ("performance", True),
    }
    rows = [
        [
            Cell(items),
            Cell(words(f"tripod.{items}")),
            Cell(words(f"section.{section}") if present else words("tripod.authors")),
        ]
        for items, (section, present) in covered.items()
    ]
    for items in ("1–4", "5–10", "12b, 12f, 12g, 13–16, 24", "17–19", "25–27"):
        rows.append([Cell(items), Cell(words(f"tripod.{items}")), Cell(words("tripod.authors"))])
    columns = [Column(words(f"tripod.{name}"), numeric=False) for name in ("items", "topic", "where")]
    return Table("tripod", words("tripod.caption"), columns, rows, words("tripod.note"))
