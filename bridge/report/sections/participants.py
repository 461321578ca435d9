"""Who was analysed: the flow of rows, and their characteristics by cohort."""

from collections.abc import Iterator
from typing import NamedTuple

from ...core.result.data import BaselineRow, BaselineTable, Cohort, RowFlow
from .. import numbers
from ..document import Block, Cell, Column, Paragraph, Row, Table
from ..subject import Subject

_MOST_SIDE_BY_SIDE = 5
_YES_OR_NO = (["0", "1"], ["FALSE", "TRUE"])  # one line counts the second level


class _Line(NamedTuple):
    """One printed line of a baseline table."""

    variable: str
    detail: str  # a level, or "missing"; empty for the variable's own line
    values: list[str]  # by cohort


def blocks(subject: Subject) -> Iterator[Block]:
    words, data = subject.words, subject.findings.data
    flows: dict[str, RowFlow] = {words("cohort.development"): data}
    for validation in subject.findings.validations:
        if validation.data:
            flows[_external(subject, validation.name)] = validation.data
    yield Paragraph(words.sentences(_account(subject)))
    if len(flows) > 1 or data.rows_used != data.rows_read or data.missing:
        yield _flow(subject, flows)
    for table in subject.findings.baseline:
        if table.rows:
            yield _baseline(subject, table)


def _external(subject: Subject, name: str | None) -> str:
    return subject.words.aside(subject.words("cohort.external"), None if name == "external" else name)


def _account(subject: Subject) -> Iterator[str]:
    words, data = subject.words, subject.findings.data
    counts = {"read": numbers.count(data.rows_read), "used": numbers.count(data.rows_used)}
    yield words("participants.all_used" if data.rows_used == data.rows_read else "participants.some_used", **counts)
    if data.subgroup:
        yield words("participants.subgroup", subgroup=subject.labels.subgroup())
    if data.ids is not None:
        yield words("participants.ids", ids=numbers.count(data.ids))
    if data.events is not None:
        share = numbers.percent(data.events / data.rows_used)
        yield words("participants.events", events=numbers.count(data.events), share=share)
    if data.median_time is not None:
        yield words("participants.median_time", time=subject.labels.duration(float(f"{data.median_time:.4g}")))


def _flow(subject: Subject, flows: dict[str, RowFlow]) -> Table:
    words = subject.words
    rows: list[Row] = []

    def add(*fields: str) -> None:
        for field in fields:
            values = [getattr(flow, field) for flow in flows.values()]
            if any(values):
                rows.append([Cell(words(f"flow.{field}")), *(Cell(numbers.count(value)) for value in values)])

    add("rows_read", "rows_outside", "rows_external", "rows_incomplete", "rows_used", "ids", "events")
    missing = list(dict.fromkeys(column for flow in flows.values() for column in flow.missing))
    missing.sort(key=lambda column: -sum(flow.missing.get(column, 0) for flow in flows.values()))
    if missing:
        rows.append([Cell(words("flow.missing" if len(missing) <= 15 else "flow.most_missing", count=len(missing)))])
    for column in missing[:15]:
        counts = (Cell(numbers.count(flow.missing.get(column, 0))) for flow in flows.values())
        rows.append([Cell(subject.labels.column(column, unit=False), indented=True), *counts])
    columns = [Column(words("flow.stage"), numeric=False), *map(Column, flows)]
    return Table("flow", words("flow.caption"), columns, rows, words("flow.overlap") if len(missing) > 1 else "")


def _cohort(subject: Subject, cohort: Cohort) -> str:
    if cohort.role == "external":
        return _external(subject, cohort.name)
    return cohort.name if cohort.role == "centre" and cohort.name else subject.words(f"cohort.{cohort.role}")


def _variable(subject: Subject, row: BaselineRow) -> str:
    """The engine names the coded outcome ".y", and its time ".time"."""
    labels, outcome = subject.labels, subject.findings.data.outcome
    if row.column == ".time":
        return labels.column(outcome.time_column) if outcome.time_column else subject.words("axis.time")
    if row.column == ".y":
        name = labels.outcome(unit=True)
        return subject.words("baseline.event", outcome=name) if row.levels else name
    return labels.column(row.column)


def _lines(subject: Subject, row: BaselineRow) -> Iterator[_Line]:
    variable = _variable(subject, row)
    if not row.levels:
        quartiles = [value for cell in row.cells for value in (cell.median, cell.q1, cell.q3) if value is not None]
        whole = all(value.is_integer() for value in quartiles)
        decimals = 0 if whole else numbers.decimals_for(numbers.typical_size(quartiles), 3)
        yield _Line(
            variable, "", [numbers.with_interval(cell.median, cell.q1, cell.q3, decimals) for cell in row.cells]
        )
    for index, level in enumerate(row.levels):
        shares = [
            f"{numbers.count(cell.counts[index])} ({numbers.fixed(100 * cell.counts[index] / known, 1)})"
            if (known := sum(cell.counts))
            else numbers.DASH
            for cell in row.cells
        ]
        if row.levels not in _YES_OR_NO:
            yield _Line(variable, subject.labels.level(level), shares)
        elif index:
            yield _Line(variable, "", shares)
    if any(cell.missing for cell in row.cells):
        yield _Line(variable, subject.words("baseline.missing"), [numbers.count(cell.missing) for cell in row.cells])


def _comparisons(subject: Subject, table: BaselineTable) -> dict[str, list[Cell]]:
    """By heading, a cell for each variable."""
    words, found = subject.words, dict[str, list[Cell]]()
    if any(row.smd is not None for row in table.rows):
        found[words("abbreviation.smd")] = [Cell(numbers.fixed(row.smd, 2)) for row in table.rows]
    if any(row.p_value is not None for row in table.rows):
        found[words("column.p")] = [
            Cell(numbers.p_value(row.p_value), words(f"test.{row.test}") if row.test else None) for row in table.rows
        ]
    return found


def _cohorts_across(subject: Subject, table: BaselineTable) -> tuple[list[Column], list[Row]]:
    words, comparisons = subject.words, _comparisons(subject, table)
    heads = (
        words("baseline.cohort", name=_cohort(subject, each), rows=numbers.count(each.rows)) for each in table.cohorts
    )
    rows: list[Row] = []
    for index, row in enumerate(table.rows):
        lines = list(_lines(subject, row))
        own = [""] * len(table.cohorts) if lines[0].detail else lines.pop(0).values
        compared = [cells[index] for cells in comparisons.values()]
        rows.append([Cell(_variable(subject, row)), *map(Cell, own), *compared])
        rows += [
            [Cell(line.detail, indented=True), *map(Cell, line.values), *[Cell()] * len(compared)] for line in lines
        ]
    return [Column(words("baseline.characteristic"), numeric=False), *map(Column, [*heads, *comparisons])], rows


def _cohorts_down(subject: Subject, table: BaselineTable) -> tuple[list[Column], list[Row]]:
    words, comparisons = subject.words, _comparisons(subject, table)
    columns = [
        Column(words("column.centre" if table.cohorts[-1].role == "centre" else "column.cohort"), numeric=False),
        Column(words("column.n")),
    ]
    rows = [[Cell(_cohort(subject, cohort)), Cell(numbers.count(cohort.rows))] for cohort in table.cohorts]
    below = [[Cell(name), Cell()] for name in comparisons]
    for index, row in enumerate(table.rows):
        lines = list(_lines(subject, row))
        if len(row.levels) == 2 and lines[0].detail:  # of two levels, the second tells all
            del lines[0]
        for position, line in enumerate(lines):
            columns.append(
                Column(words("format.pair", name=line.variable, value=line.detail) if line.detail else line.variable)
            )
            for cells, value in zip(rows, line.values, strict=True):
                cells.append(Cell(value))
            for cells, compared in zip(below, comparisons.values(), strict=True):
                cells.append(Cell() if position else compared[index])
    return columns, [*rows, *below]


def _baseline(subject: Subject, table: BaselineTable) -> Table:
    words = subject.words
    arranged = _cohorts_across if len(table.cohorts) <= _MOST_SIDE_BY_SIDE else _cohorts_down
    roles = {cohort.role for cohort in table.cohorts}
    caption = next((role for role in ("centre", "external", "test") if role in roles), "development")
    notes = [words("baseline.note")]
    if any(row.smd is not None for row in table.rows):
        notes.append(words("baseline.smd_of_two" if len(table.cohorts) == 2 else "baseline.smd_of_many"))
    if table.columns_left_out:
        notes.append(words("baseline.left_out", count=numbers.count(table.columns_left_out)))
    return Table("baseline", words(f"baseline.by_{caption}"), *arranged(subject, table), words.sentences(notes))
