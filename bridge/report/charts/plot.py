"""A rectangle of a sheet with data coordinates. Its limits may be set after it is drawn in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from .pens import Outline, Pen

Values = Sequence[float | None]  # None lifts the pen
Run = list[tuple[float, float]]


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Shape(NamedTuple):
    """Lines, or filled outlines, in millimetres from the sheet's top left."""

    runs: Sequence[Run]
    pen: Pen
    filled: bool = False
    clip: Box | None = None


def limits(values: Iterable[float | None], margin: float = 0.05) -> tuple[float, float]:
    known = [value for value in values if value is not None] or [0.0]
    low, high = min(known), max(known)
    size = max(abs(low), abs(high))
    room = margin * (high - low) if high - low > 1e-9 * size else 0.05 * size or 0.5
    return low - room, high + room


def _runs(xs: Values, ys: Values) -> list[Run]:
    points = (None if x is None or y is None else (x, y) for x, y in zip(xs, ys, strict=True))
    return [[point for point in run if point] for known, run in groupby(points, key=bool) if known]


class Plot:
    def __init__(self, box: Box) -> None:
        self.box = box
        self.x_limits = self.y_limits = (0.0, 1.0)
        self._drawn: list[tuple[Shape, Outline]] = []  # in data coordinates, with a marker's outline or none

    def x(self, value: float) -> float:
        low, high = self.x_limits
        return self.box.left + self.box.width * (value - low) / (high - low)

    def y(self, value: float) -> float:
        low, high = self.y_limits
        return self.box.top + self.box.height * (high - value) / (high - low)

    def line(self, xs: Values, ys: Values, pen: Pen) -> None:
        self._drawn.append((Shape(_runs(xs, ys), pen), ()))

    def steps(self, xs: Values, ys: Values, pen: Pen) -> None:
        """Each value holds until the next x."""
        self.line([x for x in xs for _ in range(2)][1:], [y for y in ys for _ in range(2)][:-1], pen)

    def whiskers(self, xs: Values, lowers: Values, uppers: Values, pen: Pen) -> None:
        ends = zip(xs, lowers, uppers, strict=True)
        self._drawn.append((Shape([run for x, *ys in ends for run in _runs([x, x], ys)], pen), ()))

    def areas(self, outlines: Sequence[Run], pen: Pen) -> None:
        self._drawn.append((Shape(outlines, pen, filled=True), ()))

    def band(self, xs: Values, lowers: Values, uppers: Values, pen: Pen) -> None:
        around = _runs([*xs, *reversed(xs)], [*lowers, *reversed(uppers)])
        self.areas([[point for run in around for point in run]], pen)

    def markers(self, xs: Values, ys: Values, pen: Pen, radius: float = 0.75, *, filled: bool = True) -> None:
        outline = tuple((radius * x, radius * y) for x, y in (*pen.marker, pen.marker[0]))
        self._drawn.append((Shape(_runs(xs, ys), pen, filled), outline))

    def shapes(self) -> Iterator[Shape]:
        left, top, width, height = self.box
        for shape, outline in self._drawn:
            runs = [[(self.x(x), self.y(y)) for x, y in run] for run in shape.runs]
            centres = [point for run in runs for point in run]
            if outline:
                runs = [[(x + across, y + down) for across, down in outline] for x, y in centres]
            within = all(-0.01 <= x - left <= width + 0.01 and -0.01 <= y - top <= height + 0.01 for x, y in centres)
            if centres:
                yield shape._replace(runs=runs, clip=None if within else self.box)
