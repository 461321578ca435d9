import re
import tomllib
from importlib.resources import files
from string import Formatter

import pytest
from foldbridge.core.messages import locale
from foldbridge.report.sections.methods import references

LOCALES = files("foldbridge.templates") / "locales"
NAMES = sorted({file.name for language in ("en", "zh") for file in (LOCALES / language).iterdir()})


def sentences(table, prefix=""):
    for key, value in table.items():
        if isinstance(value, dict):
            yield from sentences(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def placeholders(language, name):
    table = tomllib.loads((LOCALES / language / name).read_text(encoding="utf-8"))
    return {key: {field for _, field, *_ in Formatter().parse(text) if field} for key, text in sentences(table)}


@pytest.mark.parametrize("name", NAMES)
def test_both_languages_have_the_same_keys_and_placeholders(name):
    assert placeholders("zh", name) == placeholders("en", name)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_citation_has_a_reference_and_every_reference_is_cited(language):
    text = " ".join(text for _, text in sentences(locale(language)["report"]))
    assert set(" ".join(re.findall("<cite>(.*?)</cite>", text)).split()) == set(references())
