"""Fans one study out over data files, outcomes, seeds and the values of a column."""

import math
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import model_validator

from ..core.data_options import OneOrMore, Value
from ..core.errors import FoldbridgeError, InputError
from ..core.options import Options
from ..core.settings import Seed
from ..data.limits import hold_to
from ..data.read import read_table
from ..data.right_side import DOT
from ..data.spelling import as_text
from ..data.subgroup import values_of
from ..data.syntax import Call, names_in, parse
from ..r import pool
from ..studyfile import study_from_table

MOST_STUDIES = 10_000
MOST_SUBGROUPS = 1_000
_LEFT_SIDE = re.compile(r"""(?:`[^`]*`|"[^"]*"|'[^']*'|[^~～〜∼`"'])*+[~～〜∼]""")

StudyTable = dict[str, Any]


class TooManyStudies(InputError):
    """Unlike a fault in one study, this refuses the whole batch."""


def hold_to_most_studies(count: int) -> None:
    if count > MOST_STUDIES:
        raise TooManyStudies(f"A batch may hold {MOST_STUDIES:,} studies, and this one has more. Split it up.")


class Matrix(Options):
    section = "[matrix]"

    source: Annotated[tuple[str, ...], OneOrMore] = ()
    outcome: Annotated[tuple[str, ...], OneOrMore] = ()
    seed: Annotated[tuple[Seed, ...], OneOrMore] = ()
    column: str | None = None
    values: Annotated[tuple[Value, ...], OneOrMore] = ()  # by default, all that the column has

    @model_validator(mode="after")
    def _lists_distinct_choices(self) -> Self:
        if self.values and self.column is None:
            raise ValueError("values needs the column that holds them")
        if not self.model_fields_set:
            raise ValueError("give a source, outcome, seed or column to fan out over")
        for option in sorted(self.model_fields_set - {"column"}):
            choices = [as_text(each) for each in getattr(self, option)]
            if not choices or len(set(choices)) < len(choices):
                raise ValueError(f"{option} should list one or more choices, each once")
        return self

    @property
    def least_size(self) -> int:
        return math.prod(len(each) or 1 for each in (self.source, self.outcome, self.seed, self.values))


@dataclass(frozen=True)
class Variant:
    """One study of a matrix, or the reason that a data file gives none."""

    choices: tuple[tuple[str, str], ...] = ()  # each option or column that varies, with its value here
    table: StudyTable = field(default_factory=dict)
    error: str | None = None

    @property
    def label(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.choices)

    def varied(self, name: str, value: Value, table: StudyTable) -> "Variant":
        return Variant((*self.choices, (name, as_text(value))), table, self.error)


def fan_out(table: StudyTable, folder: Path) -> list[Variant]:
    """In a worker, as it may read the data."""
    plain = dict(table)
    if not isinstance(given := plain.pop("matrix"), Mapping):
        raise InputError("matrix should be a table: write [matrix] on a line, with its options below.")
    matrix = Matrix(**given)
    hold_to_most_studies(matrix.least_size)
    variants = [Variant(table=plain)]
    if matrix.source:
        variants = [variants[0].varied("source", each, _with_data(plain, source=each)) for each in matrix.source]
    # Refuses a malformed study once, and lets the rest of this file rely on its shape.
    study = study_from_table(variants[0].table, folder)
    with pool.lane() as lane:
        if matrix.outcome:
            formulas = [model.formula for model in study.models.values()]
            exclude = [*study.settings.data.exclude, *_outcome_columns(matrix.outcome, formulas, lane)]
            variants = [
                each.varied("outcome", outcome, _with_outcome(_with_data(each.table, exclude=exclude), outcome))
                for each, outcome in product(variants, matrix.outcome)
            ]
        if matrix.column is not None:
            if matrix.column in study.settings.data.where:
                raise InputError(f'"{matrix.column}" is both the column of [matrix] and fixed by `where`.')
            variants = list(_by_subgroup(variants, matrix.column, matrix.values, folder, lane))
    if matrix.seed:
        hold_to_most_studies(len(variants) * len(matrix.seed))
        variants = [
            each.varied("seed", seed, each.table | {"seed": seed}) for each, seed in product(variants, matrix.seed)
        ]
    title = study.settings.title
    return [Variant(each.choices, each.table | _title(title, each), each.error) for each in variants]


def _title(title: str | None, variant: Variant) -> StudyTable:
    return {"title": f"{title} ({variant.label})"} if title else {}


def _with_data(table: StudyTable, **options: Any) -> StudyTable:
    """The study may have given these under [data] or above it."""
    data = table.get("data", {})
    rest = {name: value for name, value in table.items() if name not in options}
    return rest | {"data": data | options if isinstance(data, dict) else data}


def _with_outcome(table: StudyTable, outcome: str) -> StudyTable:
    models = table.get("models", [])
    listed = models if isinstance(models, list) else [models]
    return table | {"models": [each | {"formula": _formula_for(outcome, each["formula"])} for each in listed]}


def _formula_for(outcome: str, formula: str) -> str:
    left = _LEFT_SIDE.match(formula)
    if left is None:
        raise InputError(f'The formula "{formula}" has no ~. With outcomes in [matrix], write it as in "~ age + sex".')
    return f"{outcome} ~ {formula[left.end() :].strip()}"


def _outcome_columns(outcomes: tuple[str, ...], formulas: list[str], lane: Executor) -> list[str]:
    """Those to keep out of `.`, which would otherwise predict each outcome from the others."""
    trees = [tree for tree in parse(formulas, lane) if isinstance(tree, Call) and tree.arguments]
    if not any(DOT.name in names_in(tree.arguments[-1]) for tree in trees):
        return []
    sides = [*parse(outcomes, lane), *(side for tree in trees for side in tree.arguments[:-1])]
    return list(dict.fromkeys(name for side in sides for name in names_in(side) if name != DOT.name))


def _by_subgroup(
    variants: list[Variant], column: str, listed: tuple[Value, ...], folder: Path, lane: Executor
) -> Iterator[Variant]:
    by_source: dict[object, tuple[Value, ...]] = {}
    count = 0
    for variant in variants:
        data = study_from_table(variant.table, folder).settings.data
        try:
            if not listed and data.source not in by_source:
                found = values_of(read_table(data, [column], lane), column, data)
                hold_to(MOST_SUBGROUPS, len(found), f'The column "{column}" of [matrix]', "values")
                if not found:
                    raise InputError(f'The column "{column}" of [matrix] has no values.')
                by_source[data.source] = found
        except FoldbridgeError as error:
            yield Variant(variant.choices, variant.table, str(error))
            continue
        for value in listed or by_source[data.source]:
            hold_to_most_studies(count := count + 1)
            yield variant.varied(column, value, _with_data(variant.table, where=data.where | {column: value}))
