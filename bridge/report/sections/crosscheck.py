"""Python's libraries against R: do they agree and, where they do not, why."""

from collections.abc import Iterator, Sequence

from ...core.result.crosscheck import Check, CrossCheck
from .. import numbers
from ..document import Block, Cell, Column, Items, Paragraph, Row, Table
from ..labels import Measure
from ..subject import Subject


def blocks(subject: Subject) -> Iterator[Block]:
    words, crosscheck = subject.words, subject.findings.crosscheck
    if crosscheck is None:
        return
    yield _verdict(subject, crosscheck)
    for model, groups in _grouped(subject, crosscheck).items():
        rows: list[Row] = []
        for title, checks in groups.items():
            rows.append([Cell(title, strong=True)])
            for check in checks:
                name = words.aside(_quantity(subject, check), check.term)
                rows.append([Cell(name, indented=True), *_cells(subject, check)])
        yield _table(subject, words("crosscheck.table", model=model), rows)
    yield from _notes(subject, crosscheck)
    if crosscheck.versions:
        versions = words.joined(f"{name} {version}" for name, version in crosscheck.versions.items())
        yield Paragraph(words("crosscheck.versions", versions=versions))


def brief(subject: Subject) -> Iterator[Block]:
    """For 80 columns: small tables, and the verdict last, where a terminal leaves the reader."""
    if crosscheck := subject.findings.crosscheck:
        for model, groups in _grouped(subject, crosscheck).items():
            for title, checks in groups.items():
                rows = [[Cell(_quantity(subject, check)), *_cells(subject, check)] for check in checks]
                yield _table(subject, subject.words("format.pair", name=model, value=title), rows)
        yield from _notes(subject, crosscheck)
        yield _verdict(subject, crosscheck)


def _wording(crosscheck: CrossCheck) -> str:
    """A fit that the user brought has no splits, and is not refitted with R's settings."""
    return "crosscheck" if crosscheck.validation else "own_fit"


def _verdict(subject: Subject, crosscheck: CrossCheck) -> Paragraph:
    words, wording = subject.words, _wording(crosscheck)
    compared = [check for check in crosscheck.checks if check.verdict != "not_comparable"]
    aligned = [check for check in compared if check.setting == "aligned"]
    differing = [check for check in aligned if check.verdict == "differs"]
    if differing:
        models = words.quoted(dict.fromkeys(check.model for check in differing))
        sentences = [words(f"{wording}.disagree", count=len(differing), of=len(aligned), models=models)]
    else:
        sentences = [words(f"{wording}.agree", of=len(aligned)) if aligned else words("crosscheck.nothing")]
    if defaults := [check for check in compared if check.setting == "default"]:
        count = sum(check.verdict == "differs" for check in defaults)
        sentences.append(
            words(f"{wording}.defaults" if count else f"{wording}.defaults_agree", count=count, of=len(defaults))
        )
    if crosscheck.validation in subject.validations:
        sentences.append(words("crosscheck.splits", validation=subject.labels.validation(crosscheck.validation)))
    return Paragraph(words.sentences(sentences))


def _notes(subject: Subject, crosscheck: CrossCheck) -> Iterator[Items]:
    if crosscheck.notes:
        yield Items(list(dict.fromkeys(map(subject.say, crosscheck.notes))))


def _small(value: float | None) -> str:
    return numbers.scientific(value, 2) if value and abs(value) < 0.01 else numbers.trimmed(value, 3)


def _quantity(subject: Subject, check: Check) -> str:
    key = f"quantity.{check.quantity}"
    return subject.words(key) if key in subject.words else subject.labels.heading(Measure(check.quantity))


def _cells(subject: Subject, check: Check) -> list[Cell]:
    words, tolerance = subject.words, _small(check.tolerance).replace("1.0×", "")
    return [
        Cell(numbers.trimmed(check.r_value, 7)),
        Cell(numbers.trimmed(check.python_value, 7)),
        Cell(_small(check.difference)),
        Cell(words("crosscheck.relative", tolerance=tolerance) if check.relative else tolerance),
        Cell(words(f"crosscheck.{check.verdict}"), subject.say(check.cause), strong=check.verdict == "differs"),
    ]


def _grouped(subject: Subject, crosscheck: CrossCheck) -> dict[str, dict[str, list[Check]]]:
    """By model, then by the title of a library and its setting."""
    grouped: dict[str, dict[str, list[Check]]] = {}
    for check in crosscheck.checks:
        key = "crosscheck.own" if check.library == "foldbridge" else f"{_wording(crosscheck)}.{check.setting}"
        title = subject.words(key, library=check.library)
        grouped.setdefault(check.model, {}).setdefault(title, []).append(check)
    return grouped


def _table(subject: Subject, caption: str, rows: Sequence[Row]) -> Table:
    names = ("quantity", "r", "python", "difference", "tolerance", "verdict")
    columns = [Column(subject.words(f"crosscheck.{name}"), numeric=name in names[1:-1]) for name in names]
    return Table("crosscheck", caption, columns, rows, subject.words("crosscheck.note"))
