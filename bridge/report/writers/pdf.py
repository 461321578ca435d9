"""A document as PDF/A. It holds no date, so one result always gives the same bytes."""

from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from markupsafe import Markup
from weasyprint import CSS, HTML
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from ...core.errors import InputError
from ..document import Figure
from ..edition import Edition
from ..fonts import Typefaces
from ..text import one_line
from .html import built_in_style, data_uri, environment, inside, page
from .svg import svg

# Pango sorts all installed fonts once for each size and weight that it meets.
_STYLES = "−0 <b>−0</b> <i>n</i> <sup>a</sup>"
_SPECIMEN = (
    f"<h1>a</h1><h2>a</h2><h3>a</h3><p>{_STYLES}</p><div class=table><p class=caption>{_STYLES}</p>"
    f"<table><td>{_STYLES}</table><p class=note>{_STYLES}</p></div>"
)


class _Fetcher(URLFetcher):  # type: ignore[misc]
    """Reads `data:` addresses and the templates folder, and notes anything else that was asked for."""

    def __init__(self, templates: Path | None) -> None:
        super().__init__(allowed_protocols=("data", "file"))
        self._templates = templates
        self.refused: list[str] = []

    def fetch(self, url: str, headers: dict[str, str] | None = None) -> URLFetcherResponse:
        parts = urlsplit(url)
        local = parts.scheme == "file" and not parts.netloc and inside(self._templates, Path(url2pathname(parts.path)))
        if parts.scheme != "data" and not local:
            self.refused.append(url)
            raise PermissionError(url)
        return super().fetch(url, headers)


@lru_cache(maxsize=2)
def _loaded(typefaces: Typefaces) -> tuple[FontConfiguration, CSS]:
    fonts = FontConfiguration()
    return fonts, CSS(string=typefaces.css, font_config=fonts)


@lru_cache(maxsize=1)
def _stylesheet() -> CSS:
    return CSS(string=built_in_style())


def _mend_groups(_: object, pdf: Any) -> None:
    """WeasyPrint 69 gives a transparency group the colour space `/srgb`, which PDF does not define."""
    for each in pdf.objects:
        if group := getattr(each, "extra", {}).get("Group"):
            group["CS"] = "/DeviceRGB"


def _typeset(html: str, typefaces: Typefaces, templates: Path | None) -> bytes:
    fonts, faces = _loaded(typefaces)
    fetcher = _Fetcher(templates)
    source = HTML(string=html, base_url=f"{templates.as_uri()}/" if templates else None, url_fetcher=fetcher)
    content: bytes = source.write_pdf(
        stylesheets=[faces, _stylesheet()], font_config=fonts, pdf_variant="pdf/a-3u", finisher=_mend_groups
    )
    urlsplit.cache_clear()  # type: ignore[attr-defined]  # it would keep 128 whole figures and fonts, as data: URIs
    if fetcher.refused:
        raise InputError(f'The report asks for "{fetcher.refused[0]}", which is not a file in the templates folder.')
    return content


def render(edition: Edition) -> bytes:
    def picture(figure: Figure) -> Markup:
        # As an image, a figure's elements stay out of the page's own cascade.
        source = data_uri("image/svg+xml", svg(edition, figure).encode())
        return Markup('<img src="{}" alt="{}">').format(source, one_line(figure.caption))

    return _typeset(page(edition, picture), edition.typefaces, edition.templates)


def warm_up(typefaces: Typefaces) -> None:
    for name in ("report.html", "title.html", "section.html", "blocks.html"):
        environment(None).get_template(name)
    fonts, faces = _loaded(typefaces)
    HTML(string=_SPECIMEN).render(stylesheets=[faces, _stylesheet()], font_config=fonts)
