"""The final model in full, so that a reader can apply it."""

from collections.abc import Iterator
from functools import partial

from ...core.result.models import ModelSummary, NomogramScale
from .. import numbers
from ..charts.nomogram import draw_nomogram, widest_effect
from ..document import Block, Cell, Column, Figure, Heading, Paragraph, Row, Table
from ..labels import setting, settings
from ..subject import Subject
from ..text import capitalised, code
from .coefficients import coefficient_table

_MOST_NOMOGRAM_LINES = 22
_MOST_IMPUTED = 20  # beyond that, only the columns that had gaps are listed


def blocks(subject: Subject) -> Iterator[Block]:
    for model in subject.final_models:
        if len(subject.final_models) > 1:
            yield Heading(model.name)
        yield from _description(subject, model)
        yield from coefficient_table(subject, model)
        yield from _constants(subject, model)
        yield from _nomogram(subject, model)
        yield from _proportional_hazards(subject, model)


def _description(subject: Subject, model: ModelSummary) -> Iterator[Paragraph]:
    words, rows = subject.words, numbers.count(subject.findings.data.rows_used)
    sentences: list[str] = [words("model.fitted", model=model.name, kind=subject.labels.kind(model), rows=rows)]
    if model.tuning:
        sentences.append(words("model.tuned", chosen=settings(model.tuning.chosen)))
    sentences += map(subject.say, model.notes)
    if model.residual_sd is not None:
        sentences.append(words("model.residual_sd", value=numbers.significant(model.residual_sd, 4)))
    equation = _equation(subject, model)
    if equation:
        sentences.append(words("model.offset_predictor" if "offset(" in model.formula else "model.linear_predictor"))
    else:
        sentences.append(words("model.use_predict"))
    yield Paragraph(words.sentences(sentences))
    if equation:
        yield Paragraph(equation, "equation")


def _equation(subject: Subject, model: ModelSummary) -> str:
    words, outcome = subject.words, subject.findings.data.outcome.type
    if outcome == "survival":
        if not model.baseline_survival:
            return ""
        centre = model.centre or 0
        shift = f" {'−' if centre > 0 else '+'} {numbers.significant(abs(centre), 5)}" if centre else ""
        return words("model.risk_equation", shift=shift)
    if not model.coefficients:
        return ""
    options = model.options | (model.tuning.chosen if model.tuning else {})
    link = str(options.get("link") or ("logit" if outcome == "binary" else "identity"))
    left = words("model.probability" if outcome == "binary" else "model.mean")
    if f"inverse_link.{link}" in words:
        return words("model.equation", left=left, right=words(f"inverse_link.{link}"))
    return words("model.equation", left=words.aside(link, left), right="LP")


def _constants(subject: Subject, model: ModelSummary) -> Iterator[Table]:
    words, labels = subject.words, subject.labels
    rows: list[Row] = []
    for each in model.baseline_survival:
        name = words.aside(words("model.baseline_survival", horizon=labels.horizon(each.horizon)), each.stratum)
        rows.append([Cell(name), Cell(numbers.significant(each.survival, 5 if (each.survival or 0) < 0.99 else 7))])
    for basis in model.bases:
        for key, knots in (("knots", basis.knots), ("boundary_knots", basis.boundary_knots)):
            if knots:
                rows.append(
                    [
                        Cell(words(f"model.{key}", term=labels.term(basis.term))),
                        Cell(", ".join(map(numbers.trimmed, knots))),
                    ]
                )
        rows.append([Cell(words("model.basis", term=labels.term(basis.term))), Cell(code(basis.call))])
    for column, value in model.imputation.items():
        if len(model.imputation) <= _MOST_IMPUTED or column in subject.findings.data.missing:
            rows.append([Cell(words("model.imputed", column=labels.column(column))), Cell(setting(value))])
    if rows:
        columns = [Column(words(f"column.{name}"), numeric=False) for name in ("item", "value")]
        yield Table("constants", words("model.constants", model=model.name), columns, rows)


def _scale_title(subject: Subject, scale: NomogramScale) -> str:
    words, outcome = subject.words, subject.findings.data.outcome.type
    if outcome == "continuous":
        return words("model.predicted", outcome=subject.labels.outcome(unit=True))
    title = words("curves.risk")
    if scale.horizon is not None:
        title = words("format.at_horizon", metric=title, horizon=subject.labels.horizon(scale.horizon))
    return words.aside(capitalised(title), scale.stratum)


def _nomogram(subject: Subject, model: ModelSummary) -> Iterator[Block]:
    words, nomogram = subject.words, model.nomogram
    if model.nomogram_reason and model.coefficients:
        yield Paragraph(subject.say(model.nomogram_reason))
    if nomogram is None or not widest_effect(nomogram):
        return
    if len(nomogram.axes) + len(nomogram.scales) > _MOST_NOMOGRAM_LINES:
        yield Paragraph(words("model.nomogram_too_long"))
        return
    turns = any(
        axis.values and sorted(axis.effects) not in (axis.effects, axis.effects[::-1]) for axis in nomogram.axes
    )
    titles = [_scale_title(subject, scale) for scale in nomogram.scales]
    risk = subject.findings.data.outcome.type != "continuous"
    draw = partial(draw_nomogram, nomogram, titles, risk, subject.labels, words)
    yield Figure(
        "nomogram",
        words("model.nomogram", model=model.name),
        draw,
        words.sentences([words("model.nomogram_note"), words("model.nomogram_turns") if turns else ""]),
    )


def _proportional_hazards(subject: Subject, model: ModelSummary) -> Iterator[Table]:
    words = subject.words
    rows = [
        [
            Cell(words("model.global") if test.term == "GLOBAL" else subject.labels.term(test.term)),
            *map(Cell, (numbers.fixed(test.statistic, 2), numbers.trimmed(test.df, 3), numbers.p_value(test.p_value))),
        ]
        for test in model.proportional_hazards
    ]
    if rows:
        columns = [Column(words(f"column.{name}"), name != "term") for name in ("term", "chi_squared", "df", "p")]
        caption = words("model.hazards", model=model.name)
        yield Table("proportional-hazards", caption, columns, rows, words("model.hazards_note"))
