"""matplotlib's SVG, made fit to sit in a page and quick for WeasyPrint, which pays for each element and each style."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, tostring

_SVG = "http://www.w3.org/2000/svg"


def for_page(svg: bytes, font_stack: str) -> str:
    root = fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
        attributes = element.attrib
        for declaration in filter(None, attributes.pop("style", "").split("; ")):
            name, value = declaration.split(": ", 1)
            attributes[name] = value
        attributes.pop("font-family", None)
        if attributes.get("transform", "").startswith("rotate(-0 "):
            del attributes["transform"]
        if link := attributes.pop("{http://www.w3.org/1999/xlink}href", None):
            attributes["href"] = link
    root.attrib |= {"xmlns": _SVG, "font-family": font_stack, "stroke-linejoin": "round"}
    root[:] = list(_ungrouped(root))
    return tostring(root, encoding="unicode")


def _ungrouped(parent: Element) -> Iterator[Element]:
    """Inline, the groups' ids would repeat from figure to figure, and the style sheet would reach the whole page."""
    for child in parent:
        if child.tag == "g" and set(child.attrib) <= {"id"}:
            yield from _ungrouped(child)
        elif child.find("style") is None:
            yield child
