"""Estimates with their intervals, a row for each model or centre and a panel for each metric."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from ..document import Figure
from ..text import Words
from .pens import FAINT, REFERENCE, Pen
from .plot import Plot, limits
from .sheet import LINE, Sheet

_LABEL_WIDTH = 52.0
_BETWEEN_PANELS = 9.0
_MOST_LINES = 50
_ONE_LINE = 24  # characters that surely fit, even in Chinese


class Line(NamedTuple):
    label: str
    pen: Pen
    strong: bool = False


class Point(NamedTuple):
    value: float | None
    lower: float | None = None
    upper: float | None = None
    splits: Sequence[float | None] = ()
    diamond: bool = False


class Strip(NamedTuple):
    title: str
    points: Sequence[Point]  # one for each line
    reference: float | None = None


def interval_figures(
    name: str, caption: str, note: str, lines: Sequence[Line], strips: Sequence[Strip], words: Words
) -> Iterator[Figure]:
    """As many figures as keep each within a page, all on the same scales."""
    long_labels = sum(len(line.label) > _ONE_LINE for line in lines)
    parts = math.ceil((len(lines) + long_labels) / _MOST_LINES) if strips else 0
    for part in range(parts):
        rows = slice(part * len(lines) // parts, (part + 1) * len(lines) // parts)
        title = caption if parts == 1 else words("format.part", caption=caption, part=part + 1, parts=parts)
        yield Figure(name, title, partial(_draw, lines[rows], strips, rows), note)


def _draw(lines: Sequence[Line], strips: Sequence[Strip], rows: slice, sheet: Sheet) -> None:
    many = len(lines) > 12
    labels = [sheet.wrapped(line.label, _LABEL_WIDTH + 14 * many, 2 if many else 4) for line in lines]
    least = 4.0 if many else max(5.5, min(10, 40 / len(lines)))
    heights = [max(least, LINE * len(label) + 0.9) for label in labels]
    middles = [bottom - height / 2 for bottom, height in zip(accumulate(heights), heights, strict=True)]
    left = 1.08 * max(sheet.measure(each) for label in labels for each in label) + 4
    width = min(95, (sheet.width - left - 5 - _BETWEEN_PANELS * (len(strips) - 1)) / len(strips))
    sheet.width = left + len(strips) * (width + _BETWEEN_PANELS) - _BETWEEN_PANELS + 5
    for line, label, middle in zip(lines, labels, middles, strict=True):
        sheet.lines(left - 3, middle, label, "right", bold=line.strong)
    for index, strip in enumerate(strips):
        plot = sheet.plot(left + index * (width + _BETWEEN_PANELS), 0, width, sum(heights) + 1)
        plot.y_limits = sum(heights) + 1, 0
        shown = [each for point in strip.points for each in (point.value, point.lower, point.upper, *point.splits)]
        low, high = limits([*shown, strip.reference])
        for middle in middles:
            plot.line([low, high], [middle] * 2, Pen(FAINT, width=0.4))
        plot.line([strip.reference] * 2, plot.y_limits, REFERENCE)
        for line, point, middle in zip(lines, strip.points[rows], middles, strict=True):
            _draw_point(plot, point, middle, line.pen, least)
        sheet.x_scale(plot, low, high, strip.title)


def _draw_point(plot: Plot, point: Point, y: float, pen: Pen, room: float) -> None:
    value, lower, upper, splits, diamond = point
    plot.whiskers(splits, [y + 0.17 * room] * len(splits), [y + 0.36 * room] * len(splits), pen.solid(0.5).faded(0.55))
    if diamond and value is not None and lower is not None and upper is not None:
        plot.areas([[(lower, y), (value, y - 1.3), (upper, y), (value, y + 1.3)]], pen)
    else:
        plot.line([lower, upper], [y, y], pen.solid(pen.width))
        plot.markers([value], [y], pen)
