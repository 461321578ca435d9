"""A figure as the SVG that a page embeds: few elements, with live text in the report's own fonts."""

from zlib import crc32

from markupsafe import Markup

from ..charts.pens import INK
from ..charts.plot import Shape
from ..charts.sheet import POINT, TYPE_SIZE, Label
from ..document import Figure
from ..edition import Edition

_UNITS = 10  # to a millimetre: Pango spaces the letters of very small type badly


def svg(edition: Edition, figure: Figure) -> Markup:
    sheet, font_stack = edition.sheet(figure), edition.typefaces.sans_stack
    return Markup(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{sheet.width:.1f}mm" height="{sheet.height:.1f}mm" '
        f'viewBox="0 0 {_length(sheet.width)} {_length(sheet.height)}" stroke-linejoin="round" '
        f'font-family="{font_stack}" font-size="{_length(TYPE_SIZE * POINT)}" fill="{INK}">'
        f"{''.join(map(_path, sheet.shapes))}{''.join(map(_text, sheet.labels))}</svg>"
    )


def _length(millimetres: float) -> str:
    return f"{millimetres * _UNITS:.1f}"


def _path(shape: Shape) -> str:
    pen = shape.pen
    outline = "".join("M" + "L".join(f"{_length(x)} {_length(y)}" for x, y in run) for run in shape.runs)
    if shape.filled:
        paint = f'fill="{pen.colour}" fill-opacity="{pen.opacity}"'
    else:
        width = pen.width * POINT
        paint = f'fill="none" stroke="{pen.colour}" stroke-opacity="{pen.opacity}" stroke-width="{_length(width)}"'
        if pen.dashes:
            paint += f' stroke-dasharray="{" ".join(_length(width * dash) for dash in pen.dashes)}"'
    if shape.clip is None:
        return f'<path d="{outline}" {paint}/>'
    left, top, across, down = map(_length, shape.clip)
    name = f"clip{crc32(f'{shape.clip}{outline}'.encode()):x}"  # figures that share a page share their ids
    return (
        f'<clipPath id="{name}"><rect x="{left}" y="{top}" width="{across}" height="{down}"/></clipPath>'
        f'<path d="{outline}" {paint} clip-path="url(#{name})"/>'
    )


def _text(label: Label) -> str:
    x, y = _length(label.x), _length(label.y)
    place = f'transform="translate({x} {y}) rotate(-90)"' if label.upwards else f'x="{x}" y="{y}"'
    weight = ' font-weight="bold"' if label.bold else ""
    return f"<text {place}{weight}>{Markup.escape(label.text)}</text>"
