"""Fixes the outcome's type and its event once, from the development rows."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.dataset import Column, OutcomeType
from ..core.errors import InputError, suggest
from ..core.messages import Message, message
from .columns import levels_in_use
from .spelling import as_text, fold, listed
from .table import Table

_NO_AND_YES = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("否", "是"))
_FEW_VALUES = 20  # an event picked from more is more likely a mistake


@dataclass(frozen=True)
class Coding:
    type: OutcomeType
    name: str  # R source of the outcome or the status
    event: str | None = None
    known: tuple[str, ...] = ()  # every value that has a meaning, the event included

    def apply(self, column: Column, table: Table) -> Floats:
        if self.event is None:
            return column.values
        known, events = set(map(fold, self.known)), []
        for value in _distinct(column.values):
            label = _label(column, value)
            if fold(label) not in known:
                place = table.place(int((column.values == value).argmax()))
                raise InputError(
                    f'{self.name} is "{label}" in {place}, but the development data code it as {listed(self.known)}, '
                    f'with "{self.event}" as the event. Code both alike.'
                )
            if fold(label) == fold(self.event):
                events.append(value)
        return np.isin(column.values, events).astype(np.float64)


def choose_coding(
    name: str,
    column: Column,
    *,
    is_status: bool,
    event: str | None,
    stated_type: OutcomeType | None,
    codes: dict[str, str],
    warnings: list[Message],
) -> Coding:
    """`codes` gives the number behind each value label, where the file has them."""
    if stated_type and (stated_type == "survival") != is_status:
        raise InputError(
            f'outcome_type = "{stated_type}" does not fit the left side: survival means Surv(time, status).'
        )
    is_number = column.type == "numeric"
    if is_number and not is_status and event is None and stated_type != "binary" and _has_three_values(column.values):
        if not stated_type and _looks_like_codes(column.values):
            codes_met = [_label(column, each) for each in _distinct(column.values)]
            warnings.append(message("few_outcome_values", outcome=name, values=codes_met))
        return Coding("continuous", name)
    values = levels_in_use(column) if column.levels else [_label(column, each) for each in _distinct(column.values)]
    distinct = len(set(map(fold, values)))
    if distinct == 1 and not is_status:
        raise InputError(f'The outcome {name} is "{values[0]}" in every usable row, so there is nothing to predict.')
    if stated_type == "continuous":
        if event is not None or column.levels:
            raise InputError(f"A continuous outcome is a number and has no `event`, but {name} has {listed(values)}.")
        return Coding("continuous", name)
    outcome_type: OutcomeType = "survival" if is_status else "binary"
    if event is None:
        return Coding(outcome_type, name, *_usual_event(name, list(values), codes, is_status))
    if column.type == "logical":
        event = {"1": "TRUE", "0": "FALSE"}.get(event, event)
    found = event if event in values else next((each for each in values if fold(each) == fold(event)), None)
    if found is None or distinct > _FEW_VALUES:
        raise InputError(
            f'event = "{event}" does not fit {name}, whose values are {listed(values)}.'
            + (suggest(event, values) if found is None else " For a cut-off, write it as in I(y > 3).")
        )
    if distinct > 2:
        others = [each for each in values if fold(each) != fold(found)]
        code = "other_status_censored" if is_status else "other_outcomes_pooled"
        warnings.append(message(code, serious=True, outcome=name, event=found, others=others))
    return Coding(outcome_type, name, found, tuple(values))


def _usual_event(name: str, values: list[str], codes: dict[str, str], is_status: bool) -> tuple[str, tuple[str, ...]]:
    """The event and all the meaningful values, where the coding is one that everyone reads alike."""
    # SPSS files often mean 1 = yes and 2 = no, so R's 1/2 holds only for a status with no labels.
    pairs = (*_NO_AND_YES, ("1", "2")) if is_status and not codes else _NO_AND_YES
    for words in ([fold(value) for value in values], [codes.get(value, value) for value in values]):
        for no, yes in pairs:
            if set(words) == {no} and no != "1":
                raise InputError(f'{name} is "{values[0]}" in every usable row, so there are no events.')
            if set(words) == {no, yes} or (set(words) == {yes} and yes != "2"):
                return values[words.index(yes)], tuple(values) if no in words else (no, *values)
    role = "status" if is_status else "outcome"
    rest = ""
    if len(values) > 2:
        rest = "; the others then count as " + ("censored" if is_status else "no event")
    numbers = "" if is_status or not codes else ' To use its codes as numbers, declare it "numeric" in `types`.'
    raise InputError(
        f"The {role} {name} has the values {listed(values)}. Say which is the event with `event` in [data]{rest}."
        + numbers
    )


def _distinct(values: Floats) -> Floats:
    return np.unique(values if _has_three_values(values) else np.array([values.min(), values.max()]))


def _looks_like_codes(values: Floats) -> bool:
    """As 0, 1 and a 9 for unknown would."""
    return len(values) >= _FEW_VALUES and len(np.unique(values[:100])) <= 3 and len(np.unique(values)) == 3


def _has_three_values(values: Floats) -> bool:
    return bool(((values > values.min()) & (values < values.max())).any())


def _label(column: Column, value: float) -> str:
    if column.levels:
        return column.levels[int(value)]
    return as_text(bool(value) if column.type == "logical" else float(value))
