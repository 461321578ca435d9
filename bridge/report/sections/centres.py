"""Leave-one-centre-out validation: each centre's figures, and their random-effects summary."""

from collections.abc import Iterator, Sequence

from ...core.result.estimates import CentreSummary, ValidationSummary
from .. import numbers
from ..charts.intervals import Line, Point, Strip, interval_figures
from ..charts.pens import GREY, INK, Pen, pens_for
from ..document import Block, Cell, Column, Figure, Row, Table
from ..labels import Measure
from ..subject import Subject

_SUMMARISED = ("c_index", "calibration_slope", "oe_ratio")


def blocks(subject: Subject) -> Iterator[Block]:
    for validation in subject.findings.validations:
        if not validation.centres:
            continue
        summaries = [each for each in subject.findings.centre_summaries if each.validation == validation.name]
        metrics = dict.fromkeys([subject.deciding.metric, *_SUMMARISED])
        measures = [measure for metric in metrics if (measure := subject.main_measure(validation.name, metric))][-3:]
        if summaries:
            yield _pooled(subject, summaries)
        if subject.featured:
            yield from _forest_plots(subject, validation, subject.featured, measures, summaries)
            yield _by_centre(subject, validation, subject.featured, measures)


def _forest_plots(
    subject: Subject,
    validation: ValidationSummary,
    model: str,
    measures: Sequence[Measure],
    summaries: Sequence[CentreSummary],
) -> Iterator[Figure]:
    words, pen = subject.words, pens_for(subject.models)[model]
    pooled = {Measure(each.metric, each.horizon): each for each in summaries if each.model == model}
    lines = [Line(centre.name, pen) for centre in validation.centres]
    if pooled:
        lines += [Line(words("centres.pooled"), Pen(INK), True), Line(words("centres.prediction"), Pen(GREY, width=2))]
    strips = []
    for measure in measures:
        estimates = (
            subject.estimates(validation.name, measure, centre.name).get(model) for centre in validation.centres
        )
        points = [Point(each.value, each.lower, each.upper) if each else Point(None) for each in estimates]
        if summary := pooled.get(measure):
            points.append(Point(summary.value, summary.lower, summary.upper, diamond=True))
            points.append(Point(None, summary.prediction_lower, summary.prediction_upper))
        points += [Point(None)] * (len(lines) - len(points))
        if any(point.value is not None for point in points):
            ideal = 1 if subject.metrics[measure.metric].direction == "one" else None
            strips.append(Strip(subject.labels.heading(measure), points, ideal))
    note = words.sentences([words("summary.figure_note"), words("centres.figure_note") if pooled else ""])
    yield from interval_figures("centres", words("centres.figure", model=model), note, lines, strips, words)


def _by_centre(subject: Subject, validation: ValidationSummary, model: str, measures: Sequence[Measure]) -> Table:
    words = subject.words
    with_events = any(centre.events is not None for centre in validation.centres)
    rows = [
        [
            Cell(centre.name),
            *(Cell(numbers.count(count)) for count in (centre.rows, centre.events)[: 1 + with_events]),
            *(
                subject.estimate_cell(subject.estimates(validation.name, each, centre.name).get(model))
                for each in measures
            ),
        ]
        for centre in validation.centres
    ]
    headings = [*[words("column.n"), words("column.events")][: 1 + with_events], *map(subject.labels.heading, measures)]
    notes = [words("performance.values"), subject.labels.abbreviations(measure.metric for measure in measures)]
    columns = [Column(words("column.centre"), numeric=False), *map(Column, headings)]
    return Table("centres", words("centres.table", model=model), columns, rows, words.sentences(notes))


def _pooled(subject: Subject, summaries: Sequence[CentreSummary]) -> Table:
    words = subject.words
    rows: list[Row] = []
    for measure in dict.fromkeys(Measure(each.metric, each.horizon) for each in summaries):
        own = [each for each in summaries if Measure(each.metric, each.horizon) == measure]
        decimals = subject.decimals[measure.metric]
        rows.append([Cell(subject.labels.heading(measure), words(f"centres.scale_{own[0].scale}"), strong=True)])
        for each in own:
            values = (
                str(each.centres),
                numbers.with_interval(each.value, each.lower, each.upper, decimals),
                numbers.interval(each.prediction_lower, each.prediction_upper, decimals) or numbers.DASH,
                numbers.fixed(each.tau2, 4),
                numbers.fixed(100 * each.i2, 1),
                numbers.p_value(each.q_p_value),
            )
            rows.append([Cell(each.model, indented=True), *map(Cell, values)])
    headings = ("count", "estimate", "prediction", "tau2", "i2", "q_p")
    columns = [Column(words("column.model"), numeric=False), *(Column(words(f"centres.{name}")) for name in headings)]
    return Table("centres-pooled", words("centres.pooled_table"), columns, rows, words("centres.pooled_note"))
