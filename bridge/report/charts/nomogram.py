"""A nomogram: a scale of points for each predictor, their total, and the prediction for that total."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ...core.result.models import Nomogram, NomogramAxis, NomogramScale
from .. import numbers
from ..labels import Labels
from ..text import Words
from .sheet import LINE, Sheet

_LEFT, _LENGTH = 52.0, 110.0
_RISKS = (0.5, 0.1, 0.9, 0.3, 0.7, 0.01, 0.99, 0.2, 0.8, 0.4, 0.6, 0.05, 0.95, 0.001, 0.999, 0.02, 0.005, 0.0001)


class Rule(NamedTuple):
    """Places are shares of the full length. Ticks come in order of importance."""

    title: str
    start: float
    end: float
    ticks: Sequence[tuple[float, str]]
    keep_all: bool = False  # levels move to another line where numbers would be left out


def widest_effect(nomogram: Nomogram) -> float:
    """On the linear predictor: what 100 points stand for."""
    return max((max(axis.effects) - min(axis.effects) for axis in nomogram.axes), default=0.0)


def _crossing(wanted: float, xs: Sequence[float], ys: Sequence[float]) -> float | None:
    """The y at which x reaches `wanted`, between the grid's points."""
    for (x0, y0), (x1, y1) in pairwise(zip(xs, ys, strict=True)):
        if x0 != x1 and min(x0, x1) <= wanted <= max(x0, x1):
            return y0 + (y1 - y0) * (wanted - x0) / (x1 - x0)
    return None


def _placed(ticks: dict[float, str], xs: Sequence[float], places: Sequence[float]) -> list[tuple[float, str]]:
    found = ((_crossing(value, xs, places), label) for value, label in ticks.items())
    return [(place, label) for place, label in found if place is not None and -1e-9 <= place <= 1 + 1e-9]


def _predictor_rules(axis: NomogramAxis, widest: float, labels: Labels, sheet: Sheet) -> Iterator[Rule]:
    """An effect that turns back on itself gets a rule for each stretch in one direction."""
    places = [(effect - min(axis.effects)) / widest for effect in axis.effects]
    title = labels.column(axis.column)
    if axis.levels:
        yield Rule(title, 0, max(places), sorted(zip(places, map(labels.level, axis.levels), strict=True)), True)
        return
    ticks = sheet.ticks(axis.values[0], axis.values[-1], _LENGTH)
    if axis.values[0].is_integer() and axis.values[-1].is_integer() and axis.values[-1] - axis.values[0] <= 5:
        ticks = {value: numbers.trimmed(value) for value in ticks if round(value, 9).is_integer()}
    for _, stretch in groupby(range(len(places) - 1), key=lambda index: places[index + 1] >= places[index]):
        steps = list(stretch)
        values, run = axis.values[steps[0] : steps[-1] + 2], places[steps[0] : steps[-1] + 2]
        decimals = numbers.decimals_for(axis.values[-1] - axis.values[0], 2)
        ends = [(run[index], numbers.trimmed(round(values[index], decimals))) for index in (0, -1)]
        inner = _placed(ticks, values, run)
        if len(inner) > 1:
            yield Rule(title, min(run), max(run), [inner[0], inner[-1], *inner[1:-1], *ends])
        else:
            yield Rule(title, min(run), max(run), ends, True)
        title = ""


def _response_rule(scale: NomogramScale, title: str, risk: bool, base: float, span: float, sheet: Sheet) -> Rule:
    known = [
        (y, (x - base) / span) for x, y in zip(scale.linear_predictor, scale.response, strict=True) if y is not None
    ]
    responses, places = [each[0] for each in known], [each[1] for each in known]
    if risk:
        ticks = {value: numbers.trimmed(value) for value in _RISKS}
    else:
        ticks = sheet.ticks(min(responses), max(responses), _LENGTH) if len(set(responses)) > 1 else {}
    placed = _placed(ticks, responses, places)
    reach = [place for place, _ in placed] or [0.0]
    return Rule(title, min(reach), max(reach), placed)


def nomogram_rules(
    nomogram: Nomogram, titles: Sequence[str], risk: bool, labels: Labels, words: Words, sheet: Sheet
) -> Iterator[Rule]:
    widest = widest_effect(nomogram)
    yield Rule(words("axis.points"), 0, 1, [(points / 100, str(points)) for points in range(0, 101, 10)])
    for axis in nomogram.axes:
        if max(axis.effects) > min(axis.effects):
            yield from _predictor_rules(axis, widest, labels, sheet)
    most = sum(100 * (max(axis.effects) - min(axis.effects)) / widest for axis in nomogram.axes)
    total = 20 * math.ceil(most / 20 - 1e-9)
    ticks = sheet.ticks(0, total, _LENGTH)
    yield Rule(words("axis.total_points"), 0, 1, [(points / total, label) for points, label in ticks.items()])
    base = nomogram.constant + sum(min(axis.effects) for axis in nomogram.axes)
    for scale, title in zip(nomogram.scales, titles, strict=True):
        yield _response_rule(scale, title, risk, base, widest * total / 100, sheet)


def draw_nomogram(
    nomogram: Nomogram, titles: Sequence[str], risk: bool, labels: Labels, words: Words, sheet: Sheet
) -> None:
    for rule in nomogram_rules(nomogram, titles, risk, labels, words, sheet):
        title = sheet.wrapped(rule.title, _LEFT - 9, 3) if rule.title else []
        y = sheet.bottom + 3.2 + LINE * max(0, len(title) - 1) / 2
        sheet.lines(0, y, title)
        sheet.bottom += len(title) > 1
        _draw_rule(rule, y, sheet)


def _draw_rule(rule: Rule, y: float, sheet: Sheet) -> None:
    taken: list[list[tuple[float, float]]] = []  # by line below the rule
    first_line = {}
    for place, label in rule.ticks:
        x, half = _LEFT + _LENGTH * place, sheet.measure(label) / 2 + 0.9
        centre = max(half, min(x, sheet.width - half))
        free = (index for index, row in enumerate(taken) if all(abs(centre - at) > half + reach for at, reach in row))
        line = next(free, len(taken))
        if line and not rule.keep_all:
            continue
        taken += [[]] if line == len(taken) else []
        taken[line].append((centre, half))
        if line == 0 and centre == x:
            first_line[x] = label
        else:
            sheet.stroke((x, y), (x, y + 1))
            sheet.text(centre, y + 3.1 + LINE * line, label, "centre")
    sheet.ruler(y, _LEFT + _LENGTH * rule.start, _LEFT + _LENGTH * rule.end, first_line)
