"""One look for each model in every figure. The dash and the marker tell models apart in grey."""

from collections.abc import Iterable
from typing import Any, NamedTuple

# Okabe and Ito's palette. The three lists differ in length, so a look recurs only after 280 models.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ((), (4, 1.6), (1, 1.3), (5, 1.4, 1, 1.4), (2.2, 1.2))
_MARKERS = "osD^vPX<"
INK, GREY, FAINT = "#111111", "#808080", "#dddddd"
LINE = 3.3  # millimetres from one line of text to the next


class Pen(NamedTuple):
    colour: str
    dashes: tuple[float, ...] = ()
    marker: str | None = None
    width: float = 1.1

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": (0, self.dashes) if self.dashes else "-", "linewidth": self.width}

    @property
    def solid(self) -> dict[str, Any]:
        return self._replace(dashes=()).line

    @property
    def points(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": "none", "marker": self.marker}


REFERENCE = Pen(GREY, (3, 2), width=0.6)


def nth_pen(index: int) -> Pen:
    return Pen(_COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)], _MARKERS[index % len(_MARKERS)])


def pens_for(names: Iterable[str]) -> dict[str, Pen]:
    return {name: nth_pen(index) for index, name in enumerate(names)}
