"""Python's libraries against R: do they agree and, where they do not, why."""

from collections.abc import Iterator

from ...core.result.crosscheck import Check, CrossCheck
from .. import numbers
from ..document import Block, Cell, Column, Items, Paragraph, Row, Table
from ..labels import Measure
from ..subject import Subject


def blocks(subject: Subject) -> Iterator[Block]:
    if crosscheck := subject.findings.crosscheck:
        yield _verdict(subject, crosscheck)
        yield from _tables(subject, crosscheck)
        yield from _notes(subject, crosscheck)
        if crosscheck.versions:
            versions = subject.words.joined(f"{name} {version}" for name, version in crosscheck.versions.items())
            yield Paragraph(subject.words("crosscheck.versions", versions=versions))


def brief(subject: Subject) -> Iterator[Block]:
    """For 80 columns, with the verdict last, where a terminal leaves the reader."""
    if crosscheck := subject.findings.crosscheck:
        yield from _tables(subject, crosscheck)
        yield from _notes(subject, crosscheck)
        yield _verdict(subject, crosscheck)


def _verdict(subject: Subject, crosscheck: CrossCheck) -> Paragraph:
    words = subject.words
    compared = [check for check in crosscheck.checks if check.verdict != "not_comparable"]
    aligned = [check for check in compared if check.setting == "aligned"]
    differing = [check for check in aligned if check.verdict == "differs"]
    if differing:
        models = words.quoted(dict.fromkeys(check.model for check in differing))
        sentences = [words("crosscheck.disagree", count=len(differing), of=len(aligned), models=models)]
    else:
        sentences = [words("crosscheck.agree", of=len(aligned)) if aligned else words("crosscheck.nothing")]
    if defaults := [check for check in compared if check.setting == "default"]:
        count = sum(check.verdict == "differs" for check in defaults)
        sentences.append(
            words("crosscheck.defaults" if count else "crosscheck.defaults_agree", count=count, of=len(defaults))
        )
    if crosscheck.validation in subject.validations:
        sentences.append(words("crosscheck.splits", validation=subject.labels.validation(crosscheck.validation)))
    return Paragraph(words.sentences(sentences))


def _notes(subject: Subject, crosscheck: CrossCheck) -> Iterator[Items]:
    if crosscheck.notes:
        yield Items(list(dict.fromkeys(note.say(subject.words.language) for note in crosscheck.notes)))


def _small(value: float | None) -> str:
    return numbers.DASH if value is None else numbers.scientific(value, 2)


def _row(subject: Subject, check: Check) -> Row:
    words, labels = subject.words, subject.labels
    key = f"quantity.{check.quantity}"
    quantity = words(key) if key in words else labels.heading(Measure(check.quantity))
    tolerance = _small(check.tolerance).replace("1.0×", "")
    return [
        Cell(words.aside(quantity, check.term), indented=True),
        Cell(numbers.significant(check.r_value, 7)),
        Cell(numbers.significant(check.python_value, 7)),
        Cell(_small(check.difference)),
        Cell(words("crosscheck.relative", tolerance=tolerance) if check.relative else tolerance),
        Cell(words(f"crosscheck.{check.verdict}"), subject.say(check.cause), strong=check.verdict == "differs"),
    ]


def _tables(subject: Subject, crosscheck: CrossCheck) -> Iterator[Block]:
    words = subject.words
    columns = [
        Column(words("crosscheck.quantity"), numeric=False),
        *(
            Column(words(f"crosscheck.{name}"), numeric=name in ("r", "python"))
            for name in ("r", "python", "difference", "tolerance")
        ),
        Column(words("crosscheck.verdict"), numeric=False),
    ]
    grouped: dict[str, dict[tuple[str, str], list[Check]]] = {}
    for check in crosscheck.checks:
        grouped.setdefault(check.model, {}).setdefault((check.library, check.setting), []).append(check)
    for model, groups in grouped.items():
        rows: list[Row] = []
        for (library, setting), checks in groups.items():
            title = words("crosscheck.own" if library == "foldbridge" else f"crosscheck.{setting}", library=library)
            rows += [[Cell(title, strong=True)], *(_row(subject, check) for check in checks)]
        caption = words("crosscheck.table", model=model)
        yield Table("crosscheck", caption, columns, rows, words("crosscheck.note"))
