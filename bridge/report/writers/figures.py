"""Figures as files that stand alone, drawn by matplotlib."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.figure
import matplotlib.path
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.patches import PathPatch
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox
from PIL import Image

from ..charts.pens import INK
from ..charts.plot import Shape
from ..charts.sheet import TYPE_SIZE
from ..document import Figure
from ..edition import Edition
from ..fonts import Face

_INCH = 25.4
_SETTINGS: dict[Any, Any] = {"text.parse_math": False, "svg.hashsalt": "foldbridge"}
_SAVING: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {},
}


def write_images(edition: Edition, folder: Path, format: str) -> list[Path]:
    """Each figure whole, and each of its panels alone."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for figure in edition.document.every(Figure):
        for each in (figure, *figure.panels):
            paths.append(folder / f"figure-{figure.number:02}-{each.name}.{format}")
            paths[-1].write_bytes(image(edition, each, format))
    return paths


def image(edition: Edition, figure: Figure, format: str, dpi: int = 600) -> bytes:
    sheet, content = edition.sheet(figure), BytesIO()
    if format == "tiff":  # journals refuse the alpha channel that matplotlib would write
        pixels = Image.open(BytesIO(image(edition, figure, "png", dpi))).convert("RGB")
        pixels.save(content, "tiff", compression="tiff_lzw", dpi=(dpi, dpi))
        return content.getvalue()
    regular, bold = edition.typefaces.sans(400), edition.typefaces.sans(700)
    with _own_settings([*regular, *bold]):
        canvas = matplotlib.figure.Figure((sheet.width / _INCH, sheet.height / _INCH))
        place = Affine2D().translate(0, -sheet.height).scale(1 / _INCH, -1 / _INCH) + canvas.dpi_scale_trans
        for shape in sheet.shapes:
            canvas.add_artist(_patch(shape, place))
        for label in sheet.labels:
            canvas.text(
                label.x,
                label.y,
                label.text,
                transform=place,
                color=INK,
                size=TYPE_SIZE,
                family=[str(face.path) for face in (bold if label.bold else regular)],
                rotation=90 * label.upwards,
                rotation_mode="anchor",
            )
        canvas.savefig(content, format=format, dpi=dpi, **_SAVING[format])
    return content.getvalue()


@contextmanager
def _own_settings(faces: list[Face]) -> Iterator[None]:
    """Whatever the caller has set for plots of their own is neither used nor changed."""
    installed = fontManager.ttflist
    fontManager.ttflist = [FontEntry(fname=str(face.path), name=str(face.path), size="scalable") for face in faces]
    try:
        with matplotlib.rc_context():
            matplotlib.rcdefaults()
            # Publishers prefer Type 42, which can hold only TrueType outlines.
            true_type = not any(face.path.read_bytes().startswith(b"OTTO") for face in faces)
            matplotlib.rcParams.update(
                {**_SETTINGS, "font.family": [str(faces[0].path)], "pdf.fonttype": 42 if true_type else 3}
            )
            yield
    finally:
        fontManager.ttflist = installed


def _patch(shape: Shape, place: Transform) -> PathPatch:
    pen = shape.pen
    patch = PathPatch(
        matplotlib.path.Path.make_compound_path(*map(matplotlib.path.Path, shape.runs)),
        transform=place,
        color=pen.colour,
        alpha=pen.opacity,
        fill=shape.filled,
        linewidth=0 if shape.filled else pen.width,
        linestyle=(0, pen.dashes) if pen.dashes and not shape.filled else "-",
        joinstyle="round",
    )
    if shape.clip:
        left, top, width, height = shape.clip
        patch.set_clip_box(TransformedBbox(Bbox.from_bounds(left, top + height, width, -height), place))
    return patch
