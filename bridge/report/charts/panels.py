"""Panels side by side, lettered, with one legend."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import NamedTuple

from ..document import TEXT_WIDTH, Figure
from .pens import Pen
from .plot import Plot
from .sheet import LINE, Sheet

_ACROSS = 3
_SCALE_ROOM = 15.0  # at a panel's left, for its tick labels and title
_JOURNAL_COLUMN = 85.0


class Panel(NamedTuple):
    name: str
    draw: Callable[[Sheet, Plot], None]
    legend: Sequence[tuple[str, Pen]] = ()
    title: str = ""
    square: bool = False


def panel_figure(name: str, caption: str, note: str, panels: Sequence[Panel]) -> Figure:
    whole = Figure(name, caption, partial(_draw, panels), note)
    alone = [replace(whole, name=f"{name}-{panel.name}", draw=partial(_draw, [panel])) for panel in panels]
    return replace(whole, panels=alone if len(panels) > 1 else ())


def lettered(notes: Sequence[str], letter: Callable[..., str]) -> list[str]:
    if len(notes) == 1:
        return list(notes)
    return [letter(letter=each, text=note) for each, note in zip(ascii_uppercase, notes, strict=False)]


def _draw(panels: Sequence[Panel], sheet: Sheet) -> None:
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
                sheet.text(left + 3, top, ascii_uppercase[start + index], bold=True)
            sheet.lines(left + _SCALE_ROOM + 1, top + LINE * (len(title) - 1) / 2, title)
            size = (min(width, 58), min(width, 58)) if panel.square else (width, 38)
            panel.draw(sheet, sheet.plot(left + _SCALE_ROOM + 1, top + heading, *size))
    entries = dict.fromkeys(entry for panel in panels for entry in panel.legend)
    sheet.legend(list(entries), left=_SCALE_ROOM + 1)
