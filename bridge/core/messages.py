"""Warnings and reasons as a code with values. The sentences are in `templates/locales/<language>/*.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import Field

from .record import Record

MessageValue = str | int | float | list[str]
_LOCALES = files("foldbridge.templates") / "locales"
_MOST_NAMES = 8


class Message(Record):
    code: str
    values: dict[str, MessageValue] = Field(default_factory=dict)
    text: str  # in English, so that results.json reads on its own
    serious: bool = False  # it changes how the results should be read, so the report's first page shows it

    def say(self, language: str) -> str:
        try:
            return _sentence(language, self.code, self.values)
        except KeyError:  # stored by a release with other codes
            return self.text


def message(code: str, /, *, serious: bool = False, **values: MessageValue) -> Message:
    return Message(code=code, values=values, text=_sentence("en", code, values), serious=serious)


def known_language(language: str) -> str:
    known = sorted(folder.name for folder in _LOCALES.iterdir() if folder.is_dir() and folder.name[0] != "_")
    if language not in known:
        raise ValueError(f"the languages are {', '.join(known)}")
    return language


@cache
def locale(language: str) -> dict[str, dict[str, Any]]:
    """Every table of a language's files, merged by name."""
    tables: dict[str, dict[str, Any]] = {}
    for file in sorted((_LOCALES / language).iterdir(), key=lambda each: each.name):
        if file.name.endswith(".toml"):
            for name, table in tomllib.loads(file.read_text(encoding="utf-8")).items():
                tables.setdefault(name, {}).update(table)
    return tables


def _sentence(language: str, code: str, values: dict[str, MessageValue]) -> str:
    tables = locale(language)

    def joined(names: list[str]) -> str:
        shown = names if len(names) <= _MOST_NAMES else [*names[:_MOST_NAMES], "…"]
        return str(tables["lists"]["separator"]).join(shown)

    filled = {name: joined(value) if isinstance(value, list) else value for name, value in values.items()}
    return str(tables["messages"][code]).format_map(filled)
