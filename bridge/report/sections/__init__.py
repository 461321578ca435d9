"""A report's sections, in order. Each module's `blocks` gives its content, or nothing where it does not apply."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from ...core.errors import InputError
from .. import numbers
from ..document import Block, Document, Figure, Section, Table
from ..subject import Subject
from ..table_layout import fitted
from . import appendix, centres, crosscheck, curves, methods, model, participants, performance, summary, tuning

Content = Callable[[Subject], Iterable[Block]]

SECTIONS: dict[str, Content] = {
    "summary": summary.blocks,
    "participants": participants.blocks,
    "performance": performance.blocks,
    "curves": curves.blocks,
    "centres": centres.blocks,
    "tuning": tuning.blocks,
    "model": model.blocks,
    "crosscheck": crosscheck.blocks,
    "methods": methods.blocks,
    "appendix": appendix.blocks,
}


def full_document(subject: Subject) -> Document:
    return _document(subject, SECTIONS)


def summary_document(subject: Subject) -> Document:
    """The first page without its figure, and with its table whole however wide."""
    return _document(subject, {"summary": summary.brief}, paged=False)


def crosscheck_document(subject: Subject, *, brief: bool = False) -> Document:
    if subject.findings.crosscheck is None:
        raise InputError("These results hold no cross-check. Run `foldbridge crosscheck` on the study.")
    return _document(subject, {"crosscheck": crosscheck.brief if brief else crosscheck.blocks}, paged=not brief)


def _document(subject: Subject, contents: Mapping[str, Content], *, paged: bool = True) -> Document:
    words, study = subject.words, subject.findings.study
    counts: Counter[str] = Counter()

    def laid_out(block: Block) -> Iterable[Block]:
        if not isinstance(block, Table | Figure):
            yield block
            return
        for part in fitted(block, words, split=paged) if isinstance(block, Table) else [block]:
            counts[part.kind] += 1
            number = counts[part.kind]
            yield replace(part, number=number, label=words(f"format.{part.kind}", number=number))

    sections = [
        Section(name, words(f"section.{name}"), [part for block in content(subject) for part in laid_out(block)])
        for name, content in contents.items()
    ]
    return Document(
        language=words.language,
        title=study.title or words("title.one" if len(subject.models) == 1 else "title.several"),
        subtitle=_subtitle(subject),
        authors=words.joined(study.authors),
        logo=study.logo,
        paper=study.paper,
        sections=[section for section in sections if section.blocks],
    )


def _subtitle(subject: Subject) -> str:
    words, data = subject.words, subject.findings.data
    parts = [
        words(f"title.{data.outcome.type}", outcome=subject.labels.outcome(unit=data.outcome.type == "continuous")),
        words("title.rows", rows=numbers.count(data.rows_used)),
    ]
    if data.subgroup:
        parts.insert(1, words("title.subgroup", subgroup=subject.labels.subgroup()))
    if data.events is not None:
        parts.append(words("title.events", events=numbers.count(data.events)))
    return words.joined(parts, by="dot")
