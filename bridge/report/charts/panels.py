"""Square-ish panels side by side, lettered, with one legend."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import TYPE_CHECKING, NamedTuple

from ..document import TEXT_WIDTH, Figure
from .pens import LINE, Pen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .sheet import Sheet

_ACROSS = 3
_SCALE_ROOM = 15.0  # at a panel's left, for its tick labels and title
_JOURNAL_COLUMN = 85.0


class Panel(NamedTuple):
    name: str
    draw: Callable[["Sheet", "Axes"], None]
    legend: Sequence[tuple[str, Pen]] = ()
    title: str = ""


def panel_figure(name: str, caption: str, note: str, panels: Sequence[Panel]) -> Figure:
    whole = Figure(name, caption, partial(_draw, panels), note)
    alone = [replace(whole, name=f"{name}-{panel.name}", draw=partial(_draw, [panel])) for panel in panels]
    return replace(whole, panels=alone if len(panels) > 1 else ())


def lettered(notes: Sequence[str], letter: Callable[..., str]) -> list[str]:
    if len(notes) == 1:
        return list(notes)
    return [letter(letter=each, text=note) for each, note in zip(ascii_uppercase, notes, strict=False)]


def floats(values: Iterable[float | None]) -> list[float]:
    return [float("nan") if value is None else value for value in values]


def limits(values: Iterable[float | None], margin: float = 0.05) -> tuple[float, float]:
    known = [value for value in values if value is not None] or [0.0]
    low, high = min(known), max(known)
    size = max(abs(low), abs(high))
    room = margin * (high - low) if high - low > 1e-9 * size else 0.05 * size or 0.5
    return low - room, high + room


def whiskers(
    places: Iterable[float], lowers: Iterable[float | None], uppers: Iterable[float | None]
) -> list[list[float]]:
    """Intervals as one broken line: the coordinates across them, and along them."""
    points = [
        point
        for place, lower, upper in zip(places, lowers, uppers, strict=True)
        for point in ((place, lower), (place, upper), (None, None))
    ]
    return [floats(point[0] for point in points), floats(point[1] for point in points)]


def _draw(panels: Sequence[Panel], sheet: "Sheet") -> None:
    across = min(len(panels), _ACROSS)
    sheet.width = _JOURNAL_COLUMN if across == 1 else TEXT_WIDTH
    cell = (sheet.width - 3) / across
    width = cell - _SCALE_ROOM - 1
    for start in range(0, len(panels), across):
        row = panels[start : start + across]
        titles = [sheet.wrapped(panel.title, width, 3) if panel.title else [] for panel in row]
        top = sheet.bottom + (4 if start else 2)
        heading = LINE * max(len(panels) > 1, *map(len, titles))
        for index, (panel, title) in enumerate(zip(row, titles, strict=True)):
            left = index * cell
            if len(panels) > 1:
                sheet.text(left + 3, top, ascii_uppercase[start + index], bold=True, size=9)
            sheet.lines(left + _SCALE_ROOM + 1, top + LINE * (len(title) - 1) / 2, title)
            panel.draw(sheet, sheet.axes(left + _SCALE_ROOM + 1, top + heading, width, min(max(width, 44), 58)))
    entries = dict.fromkeys(entry for panel in panels for entry in panel.legend)
    sheet.legend(list(entries), left=_SCALE_ROOM + 1)
