"""Inline text. A `Markup` carries the locale's italics and superscripts; any other `str` is the user's, and literal."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any, NamedTuple

from markupsafe import Markup

from ..core.messages import known_language, locale

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_TAG = re.compile(r"<(/?)(\w+)>")


class Span(NamedTuple):
    text: str
    tags: frozenset[str]  # of b, i, sub, sup and code


def printable(text: str) -> str:
    """Without the control characters that XML forbids and terminals obey."""
    return _UNPRINTABLE.sub("", text)


def spans(text: str) -> Iterator[Span]:
    if not isinstance(text, Markup):
        yield Span(printable(text), frozenset())
        return
    source, position = str(text).replace("<br>", "\n"), 0
    tags: frozenset[str] = frozenset()
    for tag in _TAG.finditer(source):
        yield Span(printable(unescape(source[position : tag.start()])), tags)
        tags = tags - {tag[2]} if tag[1] else tags | {tag[2]}
        position = tag.end()
    yield Span(printable(unescape(source[position:])), tags)


def plain(text: str) -> str:
    return "".join(span.text for span in spans(text))


def one_line(text: str) -> str:
    return re.sub(r"[ \t\n]+", " ", plain(text)).strip()


def code(text: str) -> str:
    return Markup("<code>{}</code>").format(text)


def capitalised(text: str) -> str:
    """Only the locale's own words change: a user's `pH` stays as it is."""
    return text[:1].upper() + text[1:] if isinstance(text, Markup) else text


class Words:
    """The `[report.*]` tables of one language. A key is `table.name`."""

    def __init__(self, language: str) -> None:
        self.language = known_language(language)
        self._tables: dict[str, dict[str, str]] = locale(language)["report"]

    def __call__(self, key: str, /, **values: Any) -> str:
        table, name = key.split(".", 1)
        return Markup(self._tables[table][name]).format(**values)

    def __contains__(self, key: str) -> bool:
        table, name = key.split(".", 1)
        return name in self._tables[table]

    def name(self, table: str, name: str, /, **values: Any) -> str:
        """The locale's wording, or the name itself where the locale has none."""
        return self(f"{table}.{name}", **values) if f"{table}.{name}" in self else name

    def joined(self, items: Iterable[str], by: str = "comma") -> str:
        return self(f"format.{by}").join(items)

    def sentences(self, sentences: Iterable[str]) -> str:
        return self.joined(filter(None, sentences), by="between_sentences")

    def series(self, items: Iterable[str], *, most: int = 8) -> str:
        """A, B and C; a long series ends with a count of the rest."""
        names = list(items)
        if len(names) > most:
            return self("format.and_others", first=self.joined(names[: most - 2]), count=len(names) - most + 2)
        if len(names) < 2:
            return self.joined(names)
        return self("format.and", first=self.joined(names[:-1]), last=names[-1])

    def quoted(self, names: Iterable[str]) -> str:
        return self.series(self("format.quoted", name=name) for name in names)

    def aside(self, text: str, aside: str | None) -> str:
        return self("format.aside", text=text, aside=aside) if aside else text
