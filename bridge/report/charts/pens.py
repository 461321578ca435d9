"""One look for each model in every figure. The dash and the marker tell models apart in grey."""

import math
from collections.abc import Iterable
from typing import NamedTuple

Outline = tuple[tuple[float, float], ...]


def _polygon(sides: int, turn: float, *radii: float) -> Outline:
    angles = (math.tau * (corner + turn) / sides for corner in range(sides))
    return tuple(
        (radii[corner % len(radii)] * math.sin(angle), -radii[corner % len(radii)] * math.cos(angle))
        for corner, angle in enumerate(angles)
    )


CIRCLE = _polygon(16, 0, 1)
# Okabe and Ito's palette. The three lists differ in length, so a look recurs only after 210 models.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ((), (4, 1.6), (1, 1.3), (5, 1.4, 1, 1.4), (2.2, 1.2))
_MARKERS = (
    CIRCLE,
    _polygon(4, 0.5, 1.25),
    _polygon(4, 0, 1.3),
    _polygon(3, 0, 1.4),
    _polygon(3, 0.5, 1.4),
    _polygon(10, 0, 1.5, 0.7),
)
INK, GREY, FAINT = "#111111", "#808080", "#dddddd"


class Pen(NamedTuple):
    colour: str = INK
    dashes: tuple[float, ...] = ()  # in line widths
    marker: Outline = CIRCLE
    width: float = 1.1  # points
    opacity: float = 1

    def solid(self, width: float = 1.1) -> "Pen":
        return self._replace(dashes=(), width=width)

    def faded(self, opacity: float) -> "Pen":
        return self._replace(opacity=opacity)


RULE = Pen(width=0.6)
REFERENCE = Pen(GREY, (3, 2), width=0.6)


def nth_pen(index: int) -> Pen:
    return Pen(_COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)], _MARKERS[index % len(_MARKERS)])


def pens_for(names: Iterable[str]) -> dict[str, Pen]:
    return {name: nth_pen(index) for index, name in enumerate(names)}
