"""The methods, ready to paste. Each sentence appears only if the results show that the thing was done."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from markupsafe import Markup

from ..document import Block, Heading, Items, Paragraph
from ..subject import Subject
from . import methods_design, methods_scoring

_CITATION = re.compile(r"<cite>(.*?)</cite>")
_PARAGRAPHS = (
    (methods_design.data, methods_design.models),
    (methods_design.validations,),
    (methods_scoring.metrics, methods_scoring.intervals, methods_scoring.adjustments),
    (methods_scoring.comparison, methods_scoring.software),
)


@cache
def references() -> dict[str, str]:
    return tomllib.loads((files("foldbridge.templates") / "references.toml").read_text(encoding="utf-8"))


def blocks(subject: Subject) -> Iterator[Block]:
    numbered: dict[str, int] = {}

    def cite(match: re.Match[str]) -> str:
        cited = sorted(numbered.setdefault(key, len(numbered) + 1) for key in match[1].split())
        return str(subject.words("format.citation", numbers=",".join(map(str, cited))))

    for parts in _PARAGRAPHS:
        text = subject.words.sentences(dict.fromkeys(sentence for part in parts for sentence in part(subject)))
        yield Paragraph(Markup(_CITATION.sub(cite, str(text))))
    yield Heading(subject.words("methods.references"))
    yield Items([Markup(references()[key]) for key in numbered], "references")
