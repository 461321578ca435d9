"""What the report calls columns, terms, metrics, validations and kinds of model."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pydantic import JsonValue

from ..core.result import APPARENT, Findings
from ..core.result.models import ModelSummary
from .numbers import NO_BREAK, trimmed
from .text import Words, capitalised

_INTERACTION = re.compile(r":(?![^(]*\))(?=(?:[^`]*`[^`]*`)*[^`]*$)")
_R_NAME = re.compile(r"`([^`]+)`|([\w.]+)(?![\w.]|\s*[(=])")
_BASIS_COLUMN = re.compile(r"((?:\w+::)?(?:poly|ns|bs)\(.*\))(\d+)")


class Measure(NamedTuple):
    metric: str
    horizon: float | None = None
    threshold: float | None = None


def is_basis_column(term: str) -> bool:
    return bool(_BASIS_COLUMN.fullmatch(term))


def setting(value: JsonValue) -> str:
    if isinstance(value, list):
        return "{" + ", ".join(map(setting, value)) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    return trimmed(value) if isinstance(value, float) else str(value)


def settings(options: Mapping[str, JsonValue]) -> str:
    return ", ".join(f"{name}{NO_BREAK}={NO_BREAK}{setting(value)}" for name, value in options.items())


class Labels:
    def __init__(self, findings: Findings, words: Words) -> None:
        self._findings, self._words = findings, words
        self._columns = {column.name: column for column in findings.data.columns}
        self._validations = {validation.name: validation for validation in findings.validations}
        self._levels = {
            column.name + level: (column.name, level) for column in findings.data.columns for level in column.levels
        }

    def column(self, name: str, *, unit: bool = True) -> str:
        column = self._columns.get(name)
        if column is None:
            return name
        return self._words.aside(column.label or name, column.unit if unit else None)

    def levels(self, column: str) -> list[str]:
        return self._columns[column].levels if column in self._columns else []

    def level(self, level: str) -> str:
        return self._words.name("logical", level)

    def subgroup(self) -> str:
        pairs = self._findings.data.subgroup.items()
        return self._words.joined(f"{self.column(name, unit=False)} = {value}" for name, value in pairs)

    def with_role(self, role: str) -> str | None:
        return next((column.name for column in self._findings.data.columns if column.role == role), None)

    def outcome(self, *, unit: bool = False) -> str:
        """A transformed response is named as written, since the column's unit is not its own."""
        outcome = self._findings.data.outcome
        if outcome.column and (outcome.type == "survival" or outcome.response.strip("`") == outcome.column):
            return self.column(outcome.column, unit=unit)
        return outcome.response

    def term(self, term: str) -> str:
        """R's name for a coefficient, with the study's labels in place of column names."""
        if term == "(Intercept)":
            return self._words("model.intercept")
        if (whole := self._factor(term)) is not None:
            return whole
        parts = _INTERACTION.split(term)
        return self._words.joined((self._factor(part) or self._expression(part) for part in parts), by="times")

    def _factor(self, term: str) -> str | None:
        bare = term.replace("`", "")
        if bare in self._columns:
            return self.column(bare)
        if bare not in self._levels:
            return None
        column, level = self._levels[bare]
        return self._words("format.pair", name=self.column(column), value=self.level(level))

    def _expression(self, term: str) -> str:
        if basis := _BASIS_COLUMN.fullmatch(term):
            return self._words("model.basis_column", call=self._expression(basis[1]), index=basis[2])
        return _R_NAME.sub(lambda name: self.column(name[1] or name[2]), term)

    def time_unit(self) -> str | None:
        column = self._columns.get(self._findings.data.outcome.time_column or "")
        return column.unit if column else None

    def duration(self, time: float) -> str:
        """With the time column's unit, where the study gives one."""
        value, unit = trimmed(time), self.time_unit()
        if unit is None:
            return value
        key = f"duration.{unit.removesuffix('s')}{'' if time == 1 else 's'}"
        return self._words(key, value=value) if key in self._words else f"{value}{NO_BREAK}{unit}"

    def horizon(self, time: float) -> str:
        return self.duration(time) if self.time_unit() else self._words("format.time", value=trimmed(time))

    def metric(self, metric: str) -> str:
        """In full, for a sentence."""
        return self._words.name("metric", metric)

    def measure(self, measure: Measure) -> str:
        name = self.metric(measure.metric)
        if measure.threshold is not None:
            name = self._words("format.at_threshold", metric=name, threshold=self._threshold(measure.threshold))
        if measure.horizon is not None:
            name = self._words("format.at_horizon", metric=name, horizon=self.horizon(measure.horizon))
        return name

    def heading(self, measure: Measure) -> str:
        """In short, for a table or an axis."""
        key = f"abbreviation.{measure.metric}"
        name = self._words(key) if key in self._words else capitalised(self.metric(measure.metric))
        details = [] if measure.horizon is None else [self.horizon(measure.horizon)]
        if measure.threshold is not None:
            details.append(self._words("format.threshold", threshold=self._threshold(measure.threshold)))
        return self._words.aside(name, self._words.joined(details, by="pause"))

    @staticmethod
    def _threshold(threshold: float) -> str:
        return f"{trimmed(100 * threshold)}%"

    def abbreviations(self, names: Iterable[str]) -> str:
        """The sentence under a table that spells out its short names."""
        words = self._words
        spelt = [
            words("format.defined", short=words(f"abbreviation.{name}"), full=self.metric(name))
            for name in dict.fromkeys(names)
            if f"abbreviation.{name}" in words
        ]
        return words("format.sentence", text=words.joined(spelt, by="semicolon")) if spelt else ""

    def validation(self, name: str) -> str:
        words = self._words
        if name == APPARENT:
            return words("scheme.apparent")
        validation = self._validations[name]
        scheme, options = validation.scheme, validation.options
        repeats = options.get("repeats")
        repeats = repeats if isinstance(repeats, int) else 1
        if scheme == "bootstrap":
            label = words.name("bootstrap", str(options.get("method")))
        else:
            # cv.glm may change the number of folds that was asked for, so they are counted.
            label = words.name("scheme", scheme, k=validation.splits // repeats)
        if repeats > 1:
            label = words("scheme.repeated", scheme=label, repeats=repeats)
        return words.aside(label, None if name == scheme else name)

    def kind(self, model: ModelSummary) -> str:
        words, options = self._words, model.options
        if model.kind == "glm":
            family, link = options.get("family"), options.get("link")
            if f"glm.{family}_{link}" in words:
                return words(f"glm.{family}_{link}")
            return (
                words("glm.other", family=setting(family), link=setting(link)) if family and link else words("kind.glm")
            )
        if model.kind == "lasso":
            alpha = options.get("alpha", 1)
            penalty = words(f"penalty.{'lasso' if alpha == 1 else 'ridge' if alpha == 0 else 'elastic_net'}")
            return words(f"penalised.{self._findings.data.outcome.type}", penalty=penalty)
        if model.kind == "forest" and self._findings.data.outcome.type == "survival":
            return words("kind.survival_forest")
        return words.name("kind", model.kind)
