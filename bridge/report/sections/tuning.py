"""What the data chose: penalties, tuned options, kept terms and the importance of predictors."""

from collections.abc import Iterator
from functools import partial

from ...core.result.models import ModelSummary
from .. import numbers
from ..charts import tuning as charts
from ..charts.intervals import Line, Point, Strip, interval_figures
from ..charts.panels import Panel, lettered, panel_figure
from ..charts.pens import Pen, pens_for
from ..document import Block, Cell, Column, Figure, Table
from ..labels import Measure, settings
from ..subject import Subject

_MOST_TERMS = 30
_MOST_PREDICTORS = 20


def blocks(subject: Subject) -> Iterator[Block]:
    for name, pen in pens_for(subject.models).items():
        yield from _tuning(subject, subject.models[name], pen)
        yield from _importance(subject, subject.models[name], pen)
    yield from _kept_terms(subject)


def _tuning(subject: Subject, model: ModelSummary, pen: Pen) -> Iterator[Figure]:
    words, labels = subject.words, subject.labels
    panels, notes = [], []
    if path := model.path:
        legend = [(labels.term(term), look) for term, look in charts.named_terms(path).items()]
        panels.append(Panel("path", partial(charts.draw_path, path, words), legend))
        notes.append(words("tuning.path", penalty=numbers.significant(path.chosen)))
        if path.error:
            title = words(f"tuning.{path.measure}")
            panels.append(Panel("penalty", partial(charts.draw_path_error, path, pen, title, words)))
            notes.append(words("tuning.penalty"))
    if (tuning := model.tuning) and tuning.points:
        title = labels.heading(Measure(tuning.metric))
        legend = [entry for entry in charts.series_pens(tuning, pen).items() if entry[0]]
        panels.append(Panel("options", partial(charts.draw_tuning, tuning, pen, title), legend))
        notes.append(words("tuning.options", folds=tuning.folds, chosen=settings(tuning.chosen)))
    if panels:
        note = words.sentences(lettered(notes, partial(words, "format.panel")))
        yield panel_figure("tuning", words("tuning.figure", model=model.name), note, panels)


def _importance(subject: Subject, model: ModelSummary, pen: Pen) -> Iterator[Figure]:
    words, shown = subject.words, dict(list(model.importance.items())[:_MOST_PREDICTORS])
    if shown:
        lines = [Line(subject.labels.term(name), pen) for name in shown]
        strip = Strip(words("axis.importance"), [Point(value, 0, value) for value in shown.values()], 0)
        notes = [words("tuning.importance_note"), _only_first(subject, len(shown), len(model.importance))]
        caption = words("tuning.importance", model=model.name)
        yield from interval_figures("importance", caption, words.sentences(notes), lines, [strip], words)


def _only_first(subject: Subject, shown: int, of: int) -> str:
    return subject.words("tuning.only_first", shown=shown, of=numbers.count(of)) if shown < of else ""


def _kept_terms(subject: Subject) -> Iterator[Table]:
    words = subject.words
    models = [model for model in subject.findings.models if model.kept_terms is not None]
    terms = list(dict.fromkeys(term for model in models for term in (*(model.kept_terms or []), *model.kept_share)))
    if not terms:
        return
    terms.sort(
        key=lambda term: -sum(model.kept_share.get(term, 0) + (term in (model.kept_terms or [])) for model in models)
    )

    def cell(model: ModelSummary, term: str) -> Cell:
        kept = term in (model.kept_terms or [])
        if term not in model.kept_share and not kept:
            return Cell(numbers.DASH)
        answer = words("logical.TRUE" if kept else "logical.FALSE")
        return Cell(
            words.aside(answer, numbers.percent(model.kept_share.get(term, 0), 0) if model.kept_share else None)
        )

    rows = [[Cell(subject.labels.term(term)), *(cell(model, term) for model in models)] for term in terms[:_MOST_TERMS]]
    columns = [Column(name, numeric=False) for name in (words("column.term"), *(model.name for model in models))]
    notes = [words("tuning.kept_note")]
    if any(model.kept_share for model in models):
        notes.append(
            words("tuning.share_note", validation=subject.labels.validation(subject.findings.verdict.validation))
        )
    notes.append(_only_first(subject, len(rows), len(terms)))
    yield Table("kept-terms", words("tuning.kept"), columns, rows, words.sentences(notes))
