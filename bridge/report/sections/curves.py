"""The figures of discrimination, calibration and clinical use, from held-out predictions."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from ...core.result import APPARENT
from ...core.result.curves import Curve
from .. import numbers
from ..charts import curves as charts
from ..charts.panels import Panel, lettered, panel_figure
from ..charts.pens import pens_for
from ..charts.plot import limits
from ..document import Block, Figure
from ..subject import Subject
from ..text import capitalised

_MOST_MODELS = 6
AnyCurve = TypeVar("AnyCurve", bound=Curve)


def blocks(subject: Subject) -> Iterator[Block]:
    for validation in shown_validations(subject):
        for horizon in dict.fromkeys(each.horizon for each in _all(subject) if each.validation == validation):
            yield from _risk_curves(subject, validation, horizon)
        yield from _agreement(subject, validation)
        yield from _risk_groups(subject, validation)


def _all(subject: Subject) -> list[Curve]:
    curves = subject.findings.curves
    return [*curves.roc, *curves.calibration, *curves.decision, *curves.risk_groups, *curves.agreement]


def shown_validations(subject: Subject) -> list[str]:
    """One internal validation, the deciding one if it has curves, and every external one."""
    with_curves = {curve.validation for curve in _all(subject)}
    external = [validation.name for validation in subject.of_scheme("external") if validation.name in with_curves]
    preferred = (subject.findings.verdict.validation, *subject.validations, *([] if external else [APPARENT]))
    return [*[name for name in preferred if name in with_curves and name not in external][:1], *external]


def _leading(subject: Subject, curves: Sequence[AnyCurve], validation: str, horizon: float | None) -> list[AnyCurve]:
    """Those of the best few models, in the study's order."""
    scores = subject.estimates(subject.findings.verdict.validation, subject.deciding)
    ranked = sorted(
        subject.models, key=lambda name: subject.shortfall(scores[name]) if name in scores else float("inf")
    )
    wanted = ranked[:_MOST_MODELS]
    return [
        each for each in curves if (each.validation, each.horizon) == (validation, horizon) and each.model in wanted
    ]


def _only_the_best(subject: Subject) -> str:
    if len(subject.models) <= _MOST_MODELS:
        return ""
    return subject.words("curves.only_the_best", count=_MOST_MODELS, measure=subject.labels.measure(subject.deciding))


def _featured(subject: Subject, curves: Sequence[AnyCurve]) -> AnyCurve:
    return next((curve for curve in curves if curve.model == subject.featured), curves[0])


def _risk_curves(subject: Subject, validation: str, horizon: float | None) -> Iterator[Figure]:
    words, stored, pens = subject.words, subject.findings.curves, pens_for(subject.models)
    panels, notes = [], []

    def add(name: str, draw: partial[None], curves: Sequence[Curve], **values: str) -> None:
        legend = [(curve.model, pens[curve.model]) for curve in curves]
        if name == "decision":
            legend += [(words("axis.treat_all"), charts.TREAT_ALL), (words("axis.treat_none"), charts.TREAT_NONE)]
        panels.append(Panel(name, draw, legend, square=True))
        notes.append(words(f"curves.{name}_note", **values))

    if roc := _leading(subject, stored.roc, validation, horizon):
        add("roc", partial(charts.draw_roc, roc, pens, words), roc)
    if calibration := _leading(subject, stored.calibration, validation, horizon):
        featured = _featured(subject, calibration)
        draw = partial(charts.draw_calibration, calibration, featured, pens, words)
        add("calibration", draw, calibration, model=featured.model)
    if decision := _leading(subject, stored.decision, validation, horizon):
        add("decision", partial(charts.draw_decision, decision, pens, words), decision)
    if not panels:
        return
    what = words.series(words(f"curves.{panel.name}") for panel in panels)
    if horizon is not None:
        what = words("format.at_horizon", metric=what, horizon=subject.labels.horizon(horizon))
    caption = capitalised(words("curves.caption", curves=what, validation=subject.labels.validation(validation)))
    note = words.sentences([*lettered(notes, partial(words, "format.panel")), _only_the_best(subject)])
    yield panel_figure("curves", caption, note, panels)


def _agreement(subject: Subject, validation: str) -> Iterator[Figure]:
    words, pens = subject.words, pens_for(subject.models)
    if grids := _leading(subject, subject.findings.curves.agreement, validation, None):
        reach = limits((edge for grid in grids for edge in grid.edges), 0.01)
        panels = [
            Panel(
                str(index),
                partial(charts.draw_agreement, grid, reach, pens[grid.model], words),
                title=grid.model,
                square=True,
            )
            for index, grid in enumerate(grids, 1)
        ]
        outcome, name = subject.labels.outcome(unit=True), subject.labels.validation(validation)
        note = words.sentences(
            [words("curves.agreement_note"), _first_repeat(subject, validation), _only_the_best(subject)]
        )
        yield panel_figure("agreement", words("curves.agreement", outcome=outcome, validation=name), note, panels)


def _first_repeat(subject: Subject, validation: str) -> str:
    repeated = validation != APPARENT and subject.validations[validation].options.get("repeats", 1) != 1
    return subject.words("curves.first_repeat") if repeated else ""


def _risk_groups(subject: Subject, validation: str) -> Iterator[Figure]:
    words, labels = subject.words, subject.labels
    if candidates := [each for each in subject.findings.curves.risk_groups if each.validation == validation]:
        curves = _featured(subject, candidates)
        unit = labels.time_unit()
        time = words.aside(words("axis.time"), unit and words.name("time_unit", unit))
        risk = words("curves.risk")
        if curves.horizon is not None:
            risk = words("format.at_horizon", metric=risk, horizon=labels.horizon(curves.horizon))
        cuts = words.series(map(numbers.percent, curves.cuts))
        yield Figure(
            "risk-groups",
            words("curves.risk_groups", model=curves.model, validation=labels.validation(validation)),
            partial(charts.draw_risk_groups, curves, time, words),
            words.sentences(
                [words("curves.risk_groups_note", risk=risk, cuts=cuts), _first_repeat(subject, validation)]
            ),
        )
