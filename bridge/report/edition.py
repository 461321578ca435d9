"""A composed document with its fonts, templates and drawn figures, shared by the formats written from it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.messages import locale
from ..core.result import Findings
from .charts.sheet import Sheet
from .document import Document, Figure

if TYPE_CHECKING:
    from .fonts import Typefaces

_PRESS = Lock()


@contextmanager
def typesetting() -> Iterator[None]:
    """One report at a time, since matplotlib's settings and Pango's font map belong to the whole process.

    The garbage collector waits: it would walk the layout's boxes again and again, and find none to free.
    """
    with _PRESS:
        collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if collecting:
                gc.enable()


def language_text(language: str) -> str:
    """Every character that a language's sentences use."""
    return str(locale(language))


class Edition:
    def __init__(self, document: Document, findings: Findings, templates: Path | None = None) -> None:
        if templates is not None and not templates.is_dir():
            raise InputError(f'The templates folder "{templates}" does not exist.')
        self.document = document
        self.findings = findings
        self.templates = templates and templates.resolve()
        self._sheets: dict[Figure, Sheet] = {}

    @cached_property
    def typefaces(self) -> "Typefaces":
        from .fonts import typefaces

        own = self.templates.rglob("*.html") if self.templates else []
        texts = [language_text(self.document.language), *(path.read_text(encoding="utf-8") for path in own)]
        return typefaces("".join([*texts, self.findings.model_dump_json(exclude={"curves"})]))

    def sheet(self, figure: Figure) -> Sheet:
        if figure not in self._sheets:
            self._sheets[figure] = Sheet(self.typefaces.advances, figure.draw)
        return self._sheets[figure]
