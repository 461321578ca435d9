"""A model's coefficients, with odds or hazard ratios where they have them."""

import math
from collections.abc import Iterator

from ...core.result.models import Coefficient, ModelSummary
from .. import numbers
from ..document import Cell, Column, Row, Table
from ..labels import is_basis_column
from ..subject import Subject

_LARGEST_EXPONENT = 700


def coefficient_table(subject: Subject, model: ModelSummary) -> Iterator[Table]:
    words, labels = subject.words, subject.labels
    selecting = model.kept_terms is not None
    if selecting:
        model = model.model_copy(update={"coefficients": [each for each in model.coefficients if each.estimate != 0]})
    if not model.coefficients:
        return
    columns = _value_columns(subject, model)
    rows: list[Row] = []
    previous = None
    for each, *values in zip(model.coefficients, *columns.values(), strict=True):
        if each.column and each.level is not None:
            if each.column != previous:
                rows.append([Cell(labels.column(each.column))])
                reference = [Cell(words("model.reference")), *[Cell()] * (len(values) - 1)]
                rows += [[Cell(name, indented=True), *reference] for name in _references(subject, model, each.column)]
            rows.append([Cell(labels.level(each.level), indented=True), *values])
        else:
            rows.append([Cell(labels.column(each.column) if each.column else labels.term(each.term)), *values])
        previous = each.column
    inference = _has(model, "lower")
    notes = [
        words(f"model.interval_{model.coefficient_interval}") if inference and model.coefficient_interval else "",
        words("model.per_unit") if model.ratio else "",
        words("model.basis_note") if any(is_basis_column(each.term) for each in model.coefficients) else "",
        words("model.natural_log") if any("log(" in each.term for each in model.coefficients) else "",
        words("model.only_kept") if selecting else "",
        words("model.after_selection") if inference and selecting else "",
    ]
    yield Table(
        "coefficients",
        words("model.coefficients", model=model.name),
        [Column(words("column.term"), numeric=False), *map(Column, columns)],
        rows,
        words.sentences(notes),
    )


def _has(model: ModelSummary, field: str) -> bool:
    return any(getattr(each, field) is not None for each in model.coefficients)


def _value_columns(subject: Subject, model: ModelSummary) -> dict[str, list[Cell]]:
    """By heading. The interval goes with the ratio where there is one."""
    words = subject.words
    usual = min(4, numbers.decimals_for(numbers.typical_size(each.estimate for each in model.coefficients), 4))
    # A predictor on a large scale has a small coefficient, which needs more decimals to be of use.
    rows = [(each, max(usual, numbers.decimals_for(each.se or each.estimate, 3))) for each in model.coefficients]

    def titled(name: str) -> str:
        return words("column.with_interval", name=name) if _has(model, "lower") else name

    def estimate(each: Coefficient, decimals: int) -> Cell:
        bounds = (None, None) if model.ratio else (each.lower, each.upper)
        return Cell(numbers.with_interval(each.estimate, *bounds, decimals), subject.say(each.reason))

    heading = words("column.coefficient")
    columns = {heading if model.ratio else titled(heading): [estimate(*row) for row in rows]}
    if _has(model, "se"):
        columns[words("column.se")] = [Cell(numbers.fixed(each.se, decimals)) for each, decimals in rows]
    if model.ratio:
        columns[titled(words(f"ratio.{model.ratio}"))] = [Cell(_ratio(each)) for each in model.coefficients]
    if _has(model, "p_value"):
        columns[words("column.p")] = [Cell(numbers.p_value(each.p_value)) for each in model.coefficients]
    return columns


def _ratio(coefficient: Coefficient) -> str:
    if coefficient.term == "(Intercept)" or is_basis_column(coefficient.term):
        return ""
    value, lower, upper = (
        None if each is None else math.exp(each) if each < _LARGEST_EXPONENT else math.inf
        for each in (coefficient.estimate, coefficient.lower, coefficient.upper)
    )
    known = [each for each in (value, lower, upper) if each is not None]
    if any(not 0.01 <= each < 1000 for each in known):
        shown = [numbers.significant(each) if 1e-4 <= each < 1e5 else numbers.scientific(each, 2) for each in known]
        return shown[0] if len(shown) < 3 else f"{shown[0]} ({shown[1]}, {shown[2]})"
    # A ratio for one unit of a finely measured predictor lies close to 1, and needs more decimals.
    reach = max((abs(each - 1) for each in known), default=1)
    decimals = numbers.decimals_apart(max(3, numbers.decimals_for(reach, 2)), (lower, upper), 1)
    return numbers.with_interval(value, lower, upper, min(decimals, numbers.MOST_DECIMALS))


def _references(subject: Subject, model: ModelSummary, column: str) -> list[str]:
    """The levels with no coefficient: the first, and any that a penalty has merged with it."""
    fitted = {each.level for each in model.coefficients if each.column == column}
    levels = subject.labels.levels(column) or (["FALSE"] if fitted == {"TRUE"} else [])
    return [subject.labels.level(level) for level in levels if level not in fitted]
