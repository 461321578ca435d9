"""The candidates, their performance under each validation, paired differences and information criteria."""

import re
from collections.abc import Iterator, Sequence

from ...core.result import APPARENT
from ...core.result.estimates import Difference
from ...core.result.models import ModelSummary
from .. import numbers
from ..document import Block, Cell, Column, Row, Table
from ..labels import Measure, settings
from ..subject import Subject, measure_of
from ..text import capitalised, code
from .summary import by_model_figures, criterion_cell

_MOST_MODELS_ACROSS = 4
_MOST_TESTS = 6
_LONGEST_FORMULA = 700
_PLUS = re.compile(r"""(`.*?`|".*?"|'.*?'|\d[eE]\+)|\s*\+\s*""")


def blocks(subject: Subject) -> Iterator[Block]:
    yield _candidates(subject)
    yield from _performance(subject)
    for validation in subject.of_scheme("external"):
        if validation.name != subject.findings.verdict.validation and len(subject.models) > 1:
            yield from by_model_figures(subject, validation.name)
    yield from _differences(subject)
    yield from _criteria(subject)
    yield from _likelihood_ratio_tests(subject)


def _group(text: str) -> Row:
    return [Cell(capitalised(text), strong=True)]


def _candidates(subject: Subject) -> Table:
    words = subject.words

    def row(model: ModelSummary) -> Row:
        options = {
            name: value
            for name, value in model.options.items()
            if value is not None and value is not False and value != [] and name not in ("family", "link")
        }
        method = words.aside(capitalised(subject.labels.kind(model)), settings(options))
        said = map(subject.say, (model.failure, *model.notes))
        formula = _PLUS.sub(lambda found: found[1] or " + ", model.formula)  # the spaces let a line break
        if len(formula) > _LONGEST_FORMULA:
            formula = f"{formula[:_LONGEST_FORMULA].rpartition(' ')[0]} …"
        return [Cell(model.name, words.sentences(said)), Cell(method), Cell(code(formula))]

    columns = [Column(words(f"column.{name}"), numeric=False) for name in ("model", "method", "formula")]
    return Table("candidates", words("performance.candidates"), columns, list(map(row, subject.findings.models)))


def _performance(subject: Subject) -> Iterator[Table]:
    words, labels = subject.words, subject.labels
    few = len(subject.models) <= _MOST_MODELS_ACROSS
    names = [name for name in (*subject.validations, APPARENT) if subject.measures(name)]
    cells = {
        name: {each: subject.estimate_cells(name, each, mark_best=name != APPARENT) for each in subject.measures(name)}
        for name in names
    }

    def note(validations: Sequence[str]) -> str:
        sentences = [
            words("performance.values"),
            words("summary.best_in_bold") if len(subject.models) > 1 and validations != [APPARENT] else "",
            words("performance.apparent") if APPARENT in validations else "",
            labels.abbreviations([*(measure.metric for name in validations for measure in cells[name]), "ci"]),
        ]
        return words.sentences(sentences)

    if few:
        rows: list[Row] = []
        for name in names:
            rows.append(_group(labels.validation(name)))
            rows += [[Cell(labels.heading(measure), indented=True), *each] for measure, each in cells[name].items()]
        columns = [Column(words("column.metric"), numeric=False), *map(Column, subject.models)]
        yield Table("performance", words("performance.all"), columns, rows, note(names))
        return
    for name in names:
        columns = [Column(words("column.model"), numeric=False), *map(Column, map(labels.heading, cells[name]))]
        rows = list(zip(map(Cell, subject.models), *cells[name].values(), strict=True))
        yield Table(
            "performance", words("performance.one", validation=labels.validation(name)), columns, rows, note([name])
        )


def _differences(subject: Subject) -> Iterator[Table]:
    words, labels = subject.words, subject.labels
    found: dict[str, dict[tuple[str, str], dict[str, Difference]]] = {}
    headline = {name: subject.headline_measures(name) for name in subject.validations}
    for each in subject.findings.differences:
        if measure_of(each) in headline.get(each.validation, []) and each.value is not None:
            found.setdefault(each.validation, {}).setdefault((each.model, each.reference), {})[each.metric] = each
    shown = [each for pairs in found.values() for pair in pairs.values() for each in pair.values()]
    metrics = list(dict.fromkeys(each.metric for each in shown))
    if not metrics:
        return
    decimals = {name: subject.difference_decimals([each for each in shown if each.metric == name]) for name in metrics}

    def cell(difference: Difference) -> Cell:
        enough = numbers.decimals_apart(decimals[difference.metric], (difference.lower, difference.upper), 0)
        return Cell(numbers.with_interval(difference.value, difference.lower, difference.upper, enough))

    rows: list[Row] = []
    for name, pairs in found.items():
        horizon = next((measure.horizon for measure in headline[name] if measure.horizon is not None), None)
        rows.append(
            _group(words.joined([labels.validation(name), *([labels.horizon(horizon)] if horizon else [])], by="pause"))
        )
        for (model, reference), pair in pairs.items():
            label = Cell(words("performance.minus", model=model, reference=reference), indented=True)
            withheld = Cell(numbers.DASH, words("performance.no_difference"))
            rows.append([label, *(cell(pair[metric]) if metric in pair else withheld for metric in metrics)])
    threshold = {subject.deciding.metric: subject.deciding.threshold}
    headings = (labels.heading(Measure(metric, None, threshold.get(metric))) for metric in metrics)
    columns = [Column(words("performance.difference", name=heading)) for heading in headings]
    favours = (
        words(f"performance.favours_{subject.metrics[metric].direction}", metric=labels.metric(metric))
        for metric in metrics
    )
    yield Table(
        "differences",
        words("performance.differences"),
        [Column(words("column.comparison"), numeric=False), *columns],
        rows,
        words.sentences([*favours, words("performance.unadjusted")]),
    )


def _criteria(subject: Subject) -> Iterator[Table]:
    words = subject.words
    models = [model for model in subject.findings.models if model.aic is not None]
    if not models:
        return
    ranked = sum(model.delta_aic is not None for model in models) > 1
    rows = []
    for model in models:
        row = [
            Cell(model.name),
            Cell(numbers.trimmed(model.parameters, 4)),
            Cell(numbers.criterion(model.minus2loglik)),
        ]
        row += [criterion_cell(subject, model, "aic"), criterion_cell(subject, model, "bic")]
        if ranked:
            row += [Cell(numbers.criterion(model.delta_aic)), Cell(numbers.criterion(model.delta_bic))]
            row.append(Cell(numbers.probability(model.akaike_weight)))
        rows.append(row)
    headings = ["column.parameters", "column.minus2loglik", "abbreviation.aic", "abbreviation.bic"]
    headings += ["column.delta_aic", "column.delta_bic", "column.akaike_weight"] if ranked else []
    notes = [words("performance.parameters"), words("performance.delta") if ranked else ""]
    if subject.findings.data.outcome.type == "survival":
        notes.append(words("performance.partial_likelihood"))
    columns = [Column(words("column.model"), numeric=False), *(Column(words(key)) for key in headings)]
    yield Table("criteria", words("performance.criteria"), columns, rows, words.sentences(notes))


def _likelihood_ratio_tests(subject: Subject) -> Iterator[Table]:
    words, tests = subject.words, subject.findings.likelihood_ratio_tests
    shown = tests if len(tests) <= _MOST_TESTS else [test for test in tests if test.direct]
    if not shown:
        return
    rows = [
        [
            Cell(each)
            for each in (
                test.larger,
                test.smaller,
                numbers.fixed(test.statistic, 2),
                str(test.df),
                numbers.p_value(test.p_value),
            )
        ]
        for test in shown
    ]
    columns = [Column(words(f"column.{name}"), numeric=False) for name in ("larger", "smaller")]
    columns += [Column(words(f"column.{name}")) for name in ("chi_squared", "df", "p")]
    note = words("performance.direct_tests") if len(shown) < len(tests) else ""
    yield Table("likelihood-ratio-tests", words("performance.tests"), columns, rows, note)
