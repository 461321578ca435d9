"""A figure, laid out in millimetres from its top left and as tall as what is drawn on it."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from .. import numbers
from ..document import TEXT_WIDTH
from ..text import one_line
from .pens import RULE, Pen
from .plot import Box, Plot, Run, Shape

TYPE_SIZE = 7.5  # points
POINT = 25.4 / 72  # millimetres
LINE = 3.3  # from one line of text to the next
_HALF_A_CAPITAL = 0.95
_TICK_LABELS = 4.8  # the depth that they take under an axis
_BOLDER = 1.06
Ticks = Mapping[float, str]
Align = Literal["left", "centre", "right"]
_LEAD = {"left": 0, "centre": 0.5, "right": 1}


class Label(NamedTuple):
    """One line of text, placed by the start of its baseline."""

    x: float
    y: float
    text: str
    bold: bool
    upwards: bool


class Sheet:
    def __init__(self, advances: Mapping[str, float], draw: Callable[["Sheet"], None]) -> None:
        self._advances = advances
        self._plots: list[Plot] = []
        self._strokes: dict[Pen, list[Run]] = {}
        self.labels: list[Label] = []
        self.width = TEXT_WIDTH
        self.bottom = 0.0  # of all that is drawn so far
        draw(self)
        self.height = self.bottom + 1
        self.shapes = [shape for plot in self._plots for shape in plot.shapes()]
        self.shapes += [Shape(runs, pen) for pen, runs in self._strokes.items()]

    def measure(self, text: str) -> float:
        return sum(self._advances.get(each, 0) for each in one_line(text)) * TYPE_SIZE * POINT

    def wrapped(self, text: str, width: float, most: int = 4) -> list[str]:
        """Where it must be cut short, the middle goes: long names tend to differ at their ends."""
        text = one_line(text)
        for characters in range(min(len(text), 200), 0, -1):
            lines = textwrap.wrap(text, characters)
            if max(map(self.measure, lines)) <= width:
                return lines if len(lines) <= most else [*lines[: most - 1], f"…{lines[-1]}"]
        return [text]

    def text(
        self, x: float, y: float, text: str, align: Align = "left", *, bold: bool = False, upwards: bool = False
    ) -> None:
        """One line, centred on `y` or, where it runs upwards, on `x`."""
        lead = _LEAD[align] * self.measure(text) * (_BOLDER if bold else 1)
        x, y = (x + _HALF_A_CAPITAL, y + lead) if upwards else (x - lead, y + _HALF_A_CAPITAL)
        self.labels.append(Label(x, y, one_line(text), bold, upwards))
        self.bottom = max(self.bottom, y + 0.8)

    def lines(self, x: float, y: float, lines: Sequence[str], align: Align = "left", *, bold: bool = False) -> None:
        """Several lines, centred on `y`."""
        for index, line in enumerate(lines):
            self.text(x, y + LINE * (index - (len(lines) - 1) / 2), line, align, bold=bold)

    def stroke(self, start: tuple[float, float], end: tuple[float, float], pen: Pen = RULE) -> None:
        self._strokes.setdefault(pen, []).append([start, end])

    def plot(self, left: float, top: float, width: float, height: float) -> Plot:
        """Bare of scales: `x_scale` and `y_scale` add them."""
        self._plots.append(Plot(Box(left, top, width, height)))
        self.bottom = max(self.bottom, top + height)
        return self._plots[-1]

    def ticks(self, low: float, high: float, length: float) -> dict[float, str]:
        """Round values between two limits, as many as have room for their labels along `length`."""
        smallest = 10.0 ** math.floor(math.log10((high - low) / 10))
        ticks: dict[float, str] = {}
        for step in (smallest * multiple for multiple in (1, 2, 5, 10, 20, 50, 100)):
            multiples = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
            if len(multiples) < 2:
                break
            decimals = numbers.decimals_for(step * 1.001, 1)
            ticks = {each * step: numbers.fixed(each * step, decimals) for each in multiples}
            if length * step / (high - low) >= max(7.5, max(map(self.measure, ticks.values())) + 2.5):
                break
        return ticks

    def _short_ticks(self, low: float, high: float, length: float, title: str) -> tuple[Ticks, str]:
        """Very large or small values give up a power of a thousand to the title."""
        size = max(abs(low), abs(high))
        if 1e-3 <= size < 1e5:
            return self.ticks(low, high, length), title
        unit = 1000.0 ** math.floor(math.log10(size) / 3)
        ticks = {value * unit: label for value, label in self.ticks(low / unit, high / unit, length).items()}
        return ticks, f"{one_line(title)} ({numbers.scientific(unit, 1).removeprefix('1')})"

    def x_scale(self, plot: Plot, low: float, high: float, title: str, ticks: Ticks | None = None) -> None:
        left, top, width, height = plot.box
        plot.x_limits = low, high
        ticks, title = (ticks, title) if ticks else self._short_ticks(low, high, width, title)
        self.ruler(top + height, left, left + width, {plot.x(value): label for value, label in ticks.items()})
        for index, line in enumerate(self.wrapped(title, width + 4, 3)):
            self.text(left + width / 2, top + height + _TICK_LABELS + LINE * (index + 0.6), line, "centre")

    def y_scale(self, plot: Plot, low: float, high: float, title: str, ticks: Ticks | None = None) -> None:
        left, top, _, height = plot.box
        plot.y_limits = low, high
        ticks, title = (ticks, title) if ticks else self._short_ticks(low, high, height, title)
        self.stroke((left, top), (left, top + height))
        for value, label in ticks.items():
            self.stroke((left - 1, plot.y(value)), (left, plot.y(value)))
            self.text(left - 1.7, plot.y(value), label, "right")
        x = left - 4.2 - max(map(self.measure, ticks.values()))
        for index, line in enumerate(reversed(self.wrapped(title, height, 2))):
            self.text(x - LINE * index, top + height / 2, line, "centre", upwards=True)

    def ruler(self, y: float, start: float, end: float, labels: Ticks) -> None:
        """A horizontal line with a labelled tick below each place."""
        self.stroke((start - 0.1, y), (end + 0.1, y))
        for x, label in labels.items():
            self.stroke((x, y), (x, y + 1))
            self.text(min(x, self.width - self.measure(label) / 2 - 0.3), y + 3.1, label, "centre")

    def legend(self, entries: Sequence[tuple[str, Pen]], left: float) -> None:
        """In rows, under all else."""
        x, y = left, self.bottom + 3.5
        for name, pen in entries:
            lines = self.wrapped(name, self.width - left - 10)
            width = 8.5 + max(map(self.measure, lines))
            if x > left and x + width > self.width:
                x, y = left, self.bottom + 2.2
            self.stroke((x, y), (x + 7, y), pen)
            self.lines(x + 8.5, y + LINE * (len(lines) - 1) / 2, lines)
            x += width + 5
