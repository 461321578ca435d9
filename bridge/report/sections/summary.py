"""Page one: the verdict, the warnings that change its reading, one table and one figure."""

from collections.abc import Iterator
from dataclasses import replace

from ...core.result.models import ModelSummary
from .. import numbers
from ..charts.intervals import Line, Point, Strip, interval_figures
from ..charts.pens import pens_for
from ..document import Block, Cell, Column, Figure, Items, Table
from ..subject import Subject
from . import verdict

_MOST_WARNINGS = 6
_MOST_SPLIT_VALUES = 200


def blocks(subject: Subject) -> Iterator[Block]:
    yield from verdict.paragraphs(subject)
    yield from _warnings(subject)
    yield _comparison(subject)
    yield from by_model_figures(subject, subject.findings.verdict.validation)


def brief(subject: Subject) -> Iterator[Block]:
    yield from verdict.paragraphs(subject)
    yield _comparison(subject)
    yield from _warnings(subject)


def _warnings(subject: Subject) -> Iterator[Items]:
    words = subject.words
    serious = list(dict.fromkeys(subject.say(each) for each in subject.findings.warnings if each.serious))
    if len(serious) > _MOST_WARNINGS:
        serious[_MOST_WARNINGS - 1 :] = [words("summary.more_warnings", count=len(serious) - _MOST_WARNINGS + 1)]
    if serious:
        yield Items(serious, "warnings", words("summary.warnings"))


def criterion_cell(subject: Subject, model: ModelSummary, criterion: str) -> Cell:
    value = getattr(model, criterion)
    note = subject.say(model.criteria_reason or model.failure)
    if not note and model.criteria_approximate:
        note = subject.words("summary.approximate")
    best = len(subject.models) > 1 and subject.findings.verdict.best_by.get(criterion) == model.name
    return Cell(numbers.criterion(value), note, best)


def _comparison(subject: Subject) -> Table:
    words, labels, validation = subject.words, subject.labels, subject.findings.verdict.validation
    measures, models = subject.headline_measures(validation), subject.findings.models
    criteria = [name for name in ("aic", "bic") if any(getattr(model, name) is not None for model in models)]
    names = [Cell(model.name) for model in models]
    if len(models) > 1:
        chosen = words("summary.selected")
        names = [
            replace(name, note=chosen, strong=True) if name.text == subject.findings.selected else name
            for name in names
        ]
    columns = [
        names,
        *(subject.estimate_cells(validation, measure) for measure in measures),
        *([criterion_cell(subject, model, name) for model in models] for name in criteria),
    ]
    notes = [
        words("summary.best_in_bold") if len(models) > 1 else "",
        words("summary.criteria_from_all_rows") if criteria else "",
        labels.abbreviations([*(measure.metric for measure in measures), *criteria, "ci"]),
    ]
    return Table(
        "comparison",
        words("summary.table", validation=labels.validation(validation)),
        [
            Column(words("column.model"), numeric=False),
            *(Column(words("column.with_interval", name=labels.heading(measure))) for measure in measures),
            *(Column(words(f"abbreviation.{name}")) for name in criteria),
        ],
        list(zip(*columns, strict=True)),
        words.sentences(notes),
    )


def by_model_figures(subject: Subject, validation: str) -> Iterator[Figure]:
    words, labels = subject.words, subject.labels
    pens = pens_for(subject.models)
    lines = [Line(name, pen, len(pens) > 1 and name == subject.findings.selected) for name, pen in pens.items()]
    strips, names = [], []
    for measure in subject.headline_measures(validation):
        estimates = subject.estimates(validation, measure)
        points = [
            Point(each.value, each.lower, each.upper, each.split_values[:_MOST_SPLIT_VALUES]) if each else Point(None)
            for each in map(estimates.get, pens)
        ]
        if any(point.value is not None for point in points):
            strips.append(Strip(labels.heading(measure), points))
            names.append(labels.measure(measure))
    if not strips:
        return
    splits = max(len(point.splits) for strip in strips for point in strip.points)
    ticks = words("summary.first_splits" if splits == _MOST_SPLIT_VALUES else "summary.splits", count=splits)
    caption = words("summary.figure", measures=words.series(names), validation=labels.validation(validation))
    note = words.sentences([words("summary.figure_note"), ticks if splits > 1 else ""])
    yield from interval_figures("models", caption, note, lines, strips, words)
