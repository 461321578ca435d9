"""A formula as a tree: built by R's parser, and written back as R source."""

import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

from ..core.errors import InputError
from ..r import formula as r_formula
from . import limits
from .spelling import HALF_WIDTH, brief


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Constant:
    source: str
    value: float | str | bool | None = None


@dataclass(frozen=True)
class Call:
    """A run of one operator, such as a + b + c, is a single call."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[str, ...]  # empty text for an argument given by position

    def on(self, arguments: Sequence["Node"]) -> "Call":
        return Call(self.function, tuple(arguments), self.keywords)


Node = Name | Constant | Call

BACKTICKS = "A column name with spaces or punctuation goes in backticks, as in `tumour size (cm)`."
_BINDING = {
    **{"~": 0, "|": 1, "&": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%%": 7, "%/%": 7, "%in%": 7, ":": 8, "^": 10},
    **dict.fromkeys(("==", "!=", "<", ">", "<=", ">="), 4),
}
_UNARY_BINDING = {"!": 3, "-": 9, "+": 9}
_TIGHTEST = 11
_R_WORDS = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_(integer|real|character|complex)_)?"
)
_QUOTED = re.compile(r"""(`[^`]*`|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|“[^”]*”|‘[^’]*’)""")
_TYPED = HALF_WIDTH | str.maketrans("〜∼。–\n\r", "~~.-  ")
_MOST_REMEMBERED = 1000
_trees: dict[str, Node] = {}


def call(function: str, *arguments: Node) -> Call:
    return Call(function, arguments, ("",) * len(arguments))


def parse(texts: Sequence[str], lane: Executor) -> list[Node]:
    """One trip to R for all the texts that it has not parsed yet."""
    trees = {text: _trees.get(text) for text in texts}
    if new := [text for text, tree in trees.items() if tree is None]:
        typed = [_as_r_would_take(text) for text in new]
        if len(_trees) > _MOST_REMEMBERED:
            _trees.clear()
        for text, tokens in zip(new, lane.submit(r_formula.parse, typed, limits.FORMULA_DEPTH).result(), strict=True):
            if isinstance(tokens, str):
                cause = re.sub(r"^<text>:\d+:\d+: ", "", tokens.splitlines()[0])
                hint = f" {BACKTICKS}" if cause.startswith("unexpected") else ""
                raise InputError(f'The formula "{brief(text, 120)}" cannot be read: {cause}.{hint}')
            trees[text] = _trees[text] = _build(iter(tokens))[1]
    return [tree for text in texts if (tree := trees[text])]


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Call):
        for argument in node.arguments:
            yield from walk(argument)


def names_in(node: Node) -> list[str]:
    return list(dict.fromkeys(each.name for each in walk(node) if isinstance(each, Name)))


def is_call(node: Node, *functions: str) -> bool:
    return isinstance(node, Call) and node.function in functions


def unwrapped(node: Node) -> Node:
    """Without the brackets or I() around it."""
    while isinstance(node, Call) and node.function in ("(", "I") and len(node.arguments) == 1:
        node = node.arguments[0]
    return node


def source(node: Node) -> str:
    if isinstance(node, Name):
        return quoted(node.name)
    if isinstance(node, Constant):
        return node.source
    function, binding = node.function, _binding(node)
    if binding == _TIGHTEST:
        pairs = zip(node.keywords, map(source, node.arguments), strict=True)
        inside = ", ".join(f"{quoted(keyword)} = {text}" if keyword else text for keyword, text in pairs)
        return f"({inside})" if function == "(" else f"{'::'.join(map(quoted, function.split('::')))}({inside})"
    first, *rest = node.arguments
    if not rest:
        return function + _later_operand(first, binding)
    if function == "^":  # groups to the right
        return f"{_operand(first, _TIGHTEST)}^{_later_operand(rest[0], binding)}"
    joint = function if function == ":" else f" {function} "
    return joint.join([_operand(first, binding), *(_later_operand(each, binding + 1) for each in rest)])


def quoted(name: str) -> str:
    """A name as R source."""
    spelt = all(letter.isalpha() or letter in "0123456789._" for letter in name)
    if spelt and re.match(r"[^\d_.]|\.(?!\d)", name) and not _R_WORDS.fullmatch(name):
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def _binding(node: Node) -> int:
    if not isinstance(node, Call) or not node.arguments:
        return _TIGHTEST
    if len(node.arguments) == 1:
        return _UNARY_BINDING.get(node.function, _TIGHTEST)
    return _BINDING.get(node.function, _TIGHTEST)


def _operand(node: Node, least: int) -> str:
    return source(node) if _binding(node) >= least else f"({source(node)})"


def _later_operand(node: Node, least: int) -> str:
    """After an operator, a sign or a ! needs no brackets."""
    has_prefix = isinstance(node, Call) and node.function in _UNARY_BINDING and len(node.arguments) == 1
    return source(node) if has_prefix else _operand(node, least)


def _as_r_would_take(text: str) -> str:
    """Full-width punctuation, curly quotes and line breaks become what they stand for, except within quotes."""
    limits.hold_to(limits.FORMULA_CHARACTERS, len(text), "A formula", "characters")
    if re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"The formula {brief(text)!a} holds a character that is not text.")
    pieces = _QUOTED.split(text.replace("｀", "`"))
    pieces[::2] = [piece.translate(_TYPED) for piece in pieces[::2]]
    if any("#" in piece for piece in pieces[::2]):
        raise InputError(f'The formula "{brief(text, 120)}" holds a #, after which R would read nothing. {BACKTICKS}')
    pieces[1::2] = [_text_source(piece[1:-1]) if piece[0] in "“‘" else piece for piece in pieces[1::2]]
    return "".join(pieces)


def _text_source(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _build(tokens: Iterator[r_formula.Token]) -> tuple[str, Node]:
    kind, text, keyword, size = next(tokens)
    if kind != "call":
        return keyword, Name(text) if kind == "name" else _constant(kind, text)
    parts = [_build(tokens) for _ in range(int(size))]
    return keyword, Call(text, tuple(node for _, node in parts), tuple(name for name, _ in parts))


def _constant(kind: str, text: str) -> Constant:
    if kind == "double":
        return Constant(repr(float(text)).removesuffix(".0").replace("inf", "Inf"), float(text))
    if kind == "integer":
        return Constant(f"{text}L", float(text))
    if kind == "character":
        return Constant(_text_source(text), text)
    if kind == "logical":
        return Constant(text, text == "TRUE")
    return Constant(text if text in ("NULL", "NaN") else "NA")
