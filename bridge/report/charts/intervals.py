"""Estimates with their intervals, a row for each model or centre and a panel for each metric."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from ..document import Figure
from ..text import Words
from .panels import limits, whiskers
from .pens import FAINT, LINE, REFERENCE, Pen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .sheet import Sheet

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


def _draw(lines: Sequence[Line], strips: Sequence[Strip], rows: slice, sheet: "Sheet") -> None:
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
        axes = sheet.axes(left + index * (width + _BETWEEN_PANELS), 0, width, sum(heights) + 1)
        axes.set_ylim(sum(heights) + 1, 0)
        shown = [each for point in strip.points for each in (point.value, point.lower, point.upper, *point.splits)]
        low, high = limits([*shown, strip.reference])
        across, along = whiskers(middles, [low] * len(lines), [high] * len(lines))
        axes.plot(along, across, color=FAINT, linewidth=0.4)
        if strip.reference is not None:
            axes.axvline(strip.reference, **REFERENCE.line)
        for line, point, middle in zip(lines, strip.points[rows], middles, strict=True):
            _draw_point(axes, point, middle, line.pen, least)
        sheet.x_scale(axes, low, high, strip.title)


def _draw_point(axes: "Axes", point: Point, y: float, pen: Pen, room: float) -> None:
    if splits := [each for each in point.splits if each is not None]:
        below = [y + 0.17 * room] * len(splits), [y + 0.36 * room] * len(splits)
        axes.plot(*whiskers(splits, *below), color=pen.colour, linewidth=0.5, alpha=0.55)
    if point.lower is not None and point.upper is not None:
        if point.diamond and point.value is not None:
            xs = [point.lower, point.value, point.upper, point.value]
            axes.fill(xs, [y, y - 1.3, y, y + 1.3], color=pen.colour, linewidth=0)
            return
        axes.plot([point.lower, point.upper], [y, y], **pen.solid)
    if point.value is not None:
        axes.plot([point.value], [y], **pen.points)
