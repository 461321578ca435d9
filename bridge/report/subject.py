"""One result in one language: what every section reads from."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ..core.errors import InputError
from ..core.messages import Message
from ..core.result import Findings
from ..core.result.estimates import Estimate, Quantity, ValidationSummary
from ..core.result.models import ModelSummary
from . import numbers
from .document import Cell
from .labels import Labels, Measure
from .text import Words, plain

_SPACE_WITHIN_CHINESE = re.compile("(?<=[一-鿿]) (?=[一-鿿])")
# These lie near 1, or between 0 and 1, whatever the outcome's unit.
_THREE_DECIMALS = {"c_index", "uno_c", "auc_t", "r2", "scaled_brier", "calibration_slope", "oe_ratio"}


def _decimals(metric: str, size: float) -> int:
    if metric in _THREE_DECIMALS:
        return 3
    if metric == "ici":  # small by nature, and known only roughly
        return max(3, numbers.decimals_for(size, 2))
    return numbers.decimals_for(size, 4 if size >= 1 else 3)


def measure_of(quantity: Quantity) -> Measure:
    return Measure(quantity.metric, quantity.horizon, quantity.threshold)


class Subject:
    def __init__(self, findings: Findings, language: str | None = None) -> None:
        self.findings = findings
        language = language or findings.study.language
        try:
            self.words = Words(language)
        except ValueError as error:
            raise InputError(f'There is no report language "{language}": {error}.') from None
        self.labels = Labels(findings, self.words)
        self.models = {model.name: model for model in findings.models}
        self.metrics = {metric.name: metric for metric in findings.metrics}
        self.validations = {validation.name: validation for validation in findings.validations}
        verdict = findings.verdict
        self.deciding = Measure(verdict.metric, verdict.horizon, verdict.threshold)
        self._estimates: dict[tuple[str, str | None], dict[Measure, dict[str, Estimate]]] = defaultdict(dict)
        for each in findings.estimates:
            self._estimates[each.validation, each.group].setdefault(measure_of(each), {})[each.model] = each

    def say(self, message: Message | None) -> str:
        """With the validation that it names as the report calls it. Empty for no message."""
        if message is None:
            return ""
        name = message.values.get("validation")
        if not isinstance(name, str) or name not in self.validations:
            return message.say(self.words.language)
        label = plain(self.labels.validation(name))
        text = message.model_copy(update={"values": message.values | {"validation": label}}).say(self.words.language)
        text = _SPACE_WITHIN_CHINESE.sub("", text)  # the sentence left room for a Latin name
        return text[0].upper() + text[1:] if text.startswith(label) else text

    def estimates(self, validation: str, measure: Measure, group: str | None = None) -> dict[str, Estimate]:
        """By model."""
        return self._estimates[validation, group].get(measure, {})

    def measures(self, validation: str, group: str | None = None) -> list[Measure]:
        order = {name: index for index, name in enumerate(self.metrics)}
        return sorted(self._estimates[validation, group], key=lambda measure: order.get(measure.metric, len(order)))

    def main_measure(self, validation: str, metric: str) -> Measure | None:
        """The metric at the validation's first horizon."""
        main = (None, *self.validations[validation].horizons[:1])
        candidates = [measure for measure in self.measures(validation) if measure.metric == metric]
        return min(
            candidates,
            key=lambda measure: (measure != self.deciding, measure.horizon not in main),
            default=None,
        )

    def headline_measures(self, validation: str) -> list[Measure]:
        metrics = dict.fromkeys([self.deciding.metric, self.findings.study.cv_error, "c_index"])
        return [measure for metric in metrics if (measure := self.main_measure(validation, metric))]

    def of_scheme(self, *schemes: str) -> list[ValidationSummary]:
        return [validation for validation in self.findings.validations if validation.scheme in schemes]

    @cached_property
    def featured(self) -> str | None:
        """The model that a figure shows where it has room for one."""
        return self.findings.selected or self.findings.verdict.leader

    @cached_property
    def final_models(self) -> list[ModelSummary]:
        """Those given in full: the selected one or, with none selected, all."""
        selected = self.findings.selected
        return [model for model in self.findings.models if selected in (None, model.name) and not model.failure]

    def shortfall(self, estimate: Estimate) -> float:
        """Less is better, whatever the metric's direction."""
        if estimate.value is None or estimate.metric not in self.metrics:
            return float("inf")
        direction = self.metrics[estimate.metric].direction
        return {"lower": estimate.value, "higher": -estimate.value, "one": abs(estimate.value - 1)}[direction]

    def best(self, validation: str, measure: Measure) -> set[str]:
        """Empty where there is nothing to choose between."""
        scored = [each for each in self.estimates(validation, measure).values() if each.value is not None]
        if measure.metric not in self.metrics or not self.metrics[measure.metric].ranked:
            return set()
        least = min(map(self.shortfall, scored), default=None)
        best = {each.model for each in scored if self.shortfall(each) == least}
        return best if len(best) < len(scored) else set()

    @cached_property
    def decimals(self) -> dict[str, int]:
        """By metric, so that one metric reads alike in every table."""
        values = defaultdict(list)
        for estimate in self.findings.estimates:
            values[estimate.metric].append(max(abs(estimate.value or 0), abs(estimate.upper or 0)))
        sizes = {metric: numbers.typical_size(each) for metric, each in values.items()}
        return {metric: _decimals(metric, size) for metric, size in sizes.items()}

    def estimate_cell(self, estimate: Estimate | None, *, strong: bool = False) -> Cell:
        if estimate is None:
            return Cell(numbers.DASH)
        if estimate.value is None:
            return Cell(numbers.DASH, self.say(estimate.why) or estimate.reason)
        text = numbers.with_interval(estimate.value, estimate.lower, estimate.upper, self.decimals[estimate.metric])
        return Cell(text, self.say(estimate.why_no_interval), strong)

    def estimate_cells(self, validation: str, measure: Measure, *, mark_best: bool = True) -> list[Cell]:
        """One for each model."""
        estimates, best = self.estimates(validation, measure), self.best(validation, measure) if mark_best else set()
        return [self.estimate_cell(estimates.get(model), strong=model in best) for model in self.models]

    def in_prose(self, quantity: Quantity, decimals: int | None = None) -> str:
        decimals = self.decimals[quantity.metric] if decimals is None else decimals
        value, lower, upper = (
            numbers.fixed(each, decimals) for each in (quantity.value, quantity.lower, quantity.upper)
        )
        if quantity.lower is None or quantity.upper is None:
            return value
        return self.words("format.with_interval", value=value, lower=lower, upper=upper)

    def difference_decimals(self, differences: Sequence[Quantity]) -> int:
        """The metric's own, or more where the differences are too small to show at that."""
        spread = [each.upper - each.lower for each in differences if each.upper is not None and each.lower is not None]
        own = self.decimals[differences[0].metric]
        return min(own + 2, max(own, numbers.decimals_for(numbers.typical_size(spread), 2)))
