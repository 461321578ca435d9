"""A document as HTML: one file that needs no other, and the source of the PDF."""

import mimetypes
from base64 import b64encode
from collections.abc import Callable
from functools import cache, lru_cache, partial
from importlib.resources import files
from pathlib import Path

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateError,
)
from markupsafe import Markup

from ...core.errors import InputError
from ..document import Document, Figure
from ..edition import Edition
from ..text import one_line, printable
from .svg import svg

_PACKAGE = "foldbridge.templates"


def data_uri(media_type: str | None, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


@lru_cache(maxsize=4)
def environment(templates: Path | None) -> Environment:
    built_in = PackageLoader(_PACKAGE, "")
    own: list[BaseLoader] = [FileSystemLoader(templates)] if templates else []
    loader = ChoiceLoader([*own, built_in, PrefixLoader({"foldbridge": built_in})])
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters["plain"] = one_line
    jinja.globals["embed"] = lambda name: _embedded(templates, name)
    return jinja


def inside(templates: Path | None, path: Path) -> bool:
    return templates is not None and path.resolve().is_relative_to(templates) and path.is_file()


def _embedded(templates: Path | None, name: str) -> str:
    path = Path(templates or "", name)
    if not inside(templates, path):
        raise InputError(f'A template embeds "{name}", which is not a file in the templates folder.')
    return data_uri(mimetypes.guess_type(name)[0], path.read_bytes())


@cache
def built_in_style(name: str = "report.css") -> str:
    return (files(_PACKAGE) / name).read_text(encoding="utf-8")


def page(edition: Edition, picture: Callable[[Figure], Markup], styles: str = "") -> str:
    try:
        html = (
            environment(edition.templates)
            .get_template("report.html")
            .render(document=edition.document, findings=edition.findings, picture=picture, styles=Markup(styles))
        )
    except TemplateError as error:
        if edition.templates is None:
            raise
        raise InputError(f'A template in "{edition.templates}" cannot be used: {error}') from error
    return printable(html)


def render(edition: Edition) -> bytes:
    styles = edition.typefaces.css + built_in_style() + built_in_style("screen.css")
    return page(edition, partial(svg, edition), styles).encode()


def fragment(document: Document) -> str:
    """For a notebook, which has its own fonts and colours."""
    return printable(environment(None).get_template("notebook.html").render(document=document))
