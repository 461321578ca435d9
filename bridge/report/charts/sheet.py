"""A matplotlib figure that is laid out in millimetres from its top left, and is as tall as what is drawn on it.

Text is measured from the font's own widths. A layout engine would draw each figure twice to learn the same.
"""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from .. import numbers
from ..document import TEXT_WIDTH
from ..fonts import Typefaces
from ..text import one_line
from .page_svg import for_page
from .pens import INK, LINE, Pen

TYPE_SIZE = 7.5
_INCH = 25.4
_LEAD = {"left": 0, "center": 0.5, "right": 1}
_BOLDER = 1.05
_TICK_LABELS = 4.8  # the depth that they take under an axis
_SETTINGS: dict[Any, Any] = {
    "font.size": TYPE_SIZE,
    "text.color": INK,
    "text.parse_math": False,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.markersize": 4.2,
    "lines.markeredgewidth": 0,
    "lines.solid_capstyle": "butt",
    "svg.hashsalt": "foldbridge",
}
_SAVING: dict[str, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(("Date", "Creator", "Format", "Type"))},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
}
GAP = float("nan")  # lifts the pen within one line, which is far cheaper to draw than many


class Sheet:
    def __init__(self, typefaces: Typefaces, draw: Callable[["Sheet"], object]) -> None:
        self._typefaces = typefaces
        self.width = TEXT_WIDTH
        self.bottom = 0.0  # of all that is drawn so far
        self._to_inches = Affine2D()
        self._boxes: dict[Axes, tuple[float, float, float, float]] = {}
        with self._settings():
            self._figure = Figure()
            FigureCanvasSVG(self._figure)
            self._place = self._to_inches + self._figure.dpi_scale_trans
            draw(self)
            self._finish()

    @contextmanager
    def _settings(self, more: dict[Any, Any] | None = None) -> Iterator[None]:
        """Whatever the caller has set for plots of their own is neither used nor changed."""
        faces = [*self._typefaces.sans(400), *self._typefaces.sans(700)]
        entries = [
            FontEntry(fname=str(face.path), name=face.path.stem, weight=face.weight, size="scalable") for face in faces
        ]
        defaults = {name: value for name, value in matplotlib.rcParamsDefault.items() if "backend" not in name}
        installed, fontManager.ttflist = fontManager.ttflist, entries
        families: dict[Any, Any] = {"font.family": [entry.name for entry in entries if entry.weight == 400]}
        self._bold = [entry.name for entry in entries if entry.weight == 700]
        try:
            with matplotlib.rc_context():
                dict.update(matplotlib.rcParams, defaults)
                matplotlib.rcParams.update({**_SETTINGS, **families, **(more or {})})
                yield
        finally:
            fontManager.ttflist = installed

    def _finish(self) -> None:
        height = self.bottom + 1
        self._figure.set_size_inches(self.width / _INCH, height / _INCH)
        self._to_inches.translate(0, -height).scale(1 / _INCH, -1 / _INCH)
        for axes, (left, top, across, down) in self._boxes.items():
            axes.set_position((left / self.width, 1 - (top + down) / height, across / self.width, down / height))

    def image(self, format: str, dpi: int) -> bytes:
        return self._saved(format, dpi, {"pdf.fonttype": 42})

    def page_svg(self) -> str:
        return for_page(self._saved("svg", 300, {"svg.fonttype": "none"}), self._typefaces.sans_stack)

    def _saved(self, format: str, dpi: int, settings: dict[Any, Any]) -> bytes:
        content = BytesIO()
        with self._settings(settings):
            self._figure.savefig(content, format=format, dpi=dpi, **_SAVING[format])
        return content.getvalue()

    def measure(self, text: str) -> float:
        return sum(self._typefaces.advances.get(each, 0.6) for each in one_line(text)) * TYPE_SIZE * _INCH / 72

    def wrapped(self, text: str, width: float, most: int = 4) -> list[str]:
        """Where it must be cut short, the middle goes: long names tend to differ at their ends."""
        text = one_line(text)
        for characters in range(len(text), 0, -1):
            lines = textwrap.wrap(text, characters)
            if max(map(self.measure, lines)) <= width:
                return lines if len(lines) <= most else [*lines[: most - 1], f"…{lines[-1]}"]
        return [text]

    def text(self, x: float, y: float, text: str, align: str = "left", *, bold: bool = False, **style: Any) -> None:
        """One line, centred on `y`."""
        if bold:
            style |= {"family": self._bold, "weight": 700}
        # Placed by its start: WeasyPrint draws anchored text twice over.
        lead = _LEAD[align] * self.measure(text) * (_BOLDER if bold else 1)
        x, y = (x + 0.95, y + lead) if "rotation" in style else (x - lead, y + 0.95)
        self._figure.text(x, y, one_line(text), transform=self._place, rotation_mode="anchor", **style)
        self.bottom = max(self.bottom, y + 0.8)

    def lines(self, x: float, y: float, lines: Sequence[str], align: str = "left", *, bold: bool = False) -> None:
        """Several lines, centred on `y`."""
        for index, line in enumerate(lines):
            self.text(x, y + LINE * (index - (len(lines) - 1) / 2), line, align, bold=bold)

    def stroke(self, xs: Sequence[float], ys: Sequence[float], **style: Any) -> None:
        style = {"color": INK, "linewidth": 0.6, **style}
        self._figure.add_artist(Line2D(xs, ys, transform=self._place, **style))

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        """Bare of scales: `x_scale` and `y_scale` add them."""
        axes = self._figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        self._boxes[axes] = (left, top, width, height)
        self.bottom = max(self.bottom, top + height)
        return axes

    def quadrilaterals(self, axes: Axes, corners: Sequence[tuple[float, float]], colour: str) -> None:
        """Four corners each, filled as one path."""
        codes = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO] * (len(corners) // 4)
        axes.add_artist(PathPatch(Path(corners, codes), facecolor=colour, linewidth=0))

    def ticks(self, low: float, high: float, length: float) -> dict[float, str]:
        """Round values between two limits, as many as have room for their labels along `length`."""
        for bins in range(min(10, max(2, int(length / 8))), 0, -1):
            candidates = MaxNLocator(bins, steps=[1, 2, 5, 10], min_n_ticks=2).tick_values(low, high)
            step = candidates[1] - candidates[0]
            inside = [float(each) for each in candidates if low - step * 1e-6 <= each <= high + step * 1e-6]
            ticks = {each: numbers.fixed(each, numbers.decimals_for(step * 1.001, 1)) for each in inside}
            if max(map(self.measure, ticks.values())) + 2 <= length * step / (high - low):
                break
        return ticks

    def x_scale(self, axes: Axes, low: float, high: float, title: str, ticks: dict[float, str] | None = None) -> None:
        left, top, width, height = self._boxes[axes]
        axes.set_xlim(low, high)
        ticks = ticks or self.ticks(low, high, width)
        places = {left + width * (value - low) / (high - low): label for value, label in ticks.items()}
        self.ruler(top + height, left, left + width, places)
        for index, line in enumerate(self.wrapped(title, width + 4, 3) if title else []):
            self.text(left + width / 2, top + height + _TICK_LABELS + LINE * (index + 0.6), line, "center")

    def y_scale(self, axes: Axes, low: float, high: float, title: str, ticks: dict[float, str] | None = None) -> None:
        left, top, _, height = self._boxes[axes]
        axes.set_ylim(low, high)
        ticks = ticks or self.ticks(low, high, height)
        xs, ys = [left, left], [top, top + height]
        for value, label in ticks.items():
            y = top + height * (high - value) / (high - low)
            xs += [GAP, left - 1, left]
            ys += [GAP, y, y]
            self.text(left - 1.7, y, label, "right")
        self.stroke(xs, ys, solid_capstyle="projecting")
        x = left - 4 - max(map(self.measure, ticks.values()))
        for index, line in enumerate(reversed(self.wrapped(title, height, 2))):
            self.text(x - LINE * index, top + height / 2, line, "center", rotation=90)

    def ruler(self, y: float, start: float, end: float, labels: dict[float, str]) -> None:
        """A horizontal line with a labelled tick below each place."""
        xs, ys = [start, end], [y, y]
        for x, label in labels.items():
            xs += [GAP, x, x]
            ys += [GAP, y, y + 1]
            self.text(x, y + 3.1, label, "center")
        self.stroke(xs, ys, solid_capstyle="projecting")

    def legend(self, entries: Sequence[tuple[str, Pen]], left: float = 0) -> None:
        """In rows, under all else."""
        x, y = left, self.bottom + 3.5
        for name, pen in entries:
            lines = self.wrapped(name, self.width - left - 10)
            width = 8.5 + max(map(self.measure, lines))
            if x > left and x + width > self.width:
                x, y = left, self.bottom + 2.2
            self.stroke([x, x + 7], [y, y], **pen.line)
            self.lines(x + 8.5, y + LINE * (len(lines) - 1) / 2, lines)
            x += width + 5
