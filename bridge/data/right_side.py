"""The right side of a formula: its variables, and what `.` stands for."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from ..core.errors import InputError
from . import limits
from .spelling import brief
from .syntax import Call, Constant, Name, Node, call, is_call, names_in, source, walk

DOT = Name(".")
OPERATORS = ("+", "-", "*", "/", ":", "^", "%in%", "(")


def variables(node: Node) -> Iterator[Node]:
    """What the formula operators join: the columns of R's model frame."""
    if isinstance(node, Call) and node.function in OPERATORS:
        for argument in node.arguments[:1] if node.function == "^" else node.arguments:
            yield from variables(argument)
    elif not isinstance(node, Constant):
        yield node
    elif node.value not in (0, 1):
        raise InputError(f"{node.source} is not a term. Put arithmetic inside I(), and a column's name in backticks.")


def expanded(node: Node, dot: Sequence[Name]) -> Node:
    """With `.` written out. A column that is added and then taken away is left out, so that it costs no rows."""
    shortest = _expanded(node, dot, frozenset(), is_whole=True)
    if not any(is_call(each, "-") for each in walk(node)):
        return shortest
    # R orders an interaction's name by first mention, so a column that stays is left just as it was written.
    return _expanded(node, dot, frozenset(names_in(shortest)), is_whole=True)


def is_plain(node: Node) -> bool:
    terms = node.arguments if isinstance(node, Call) and node.function == "+" else (node,)
    return all(isinstance(term, Name) for term in terms)


def has_term(node: Node, function: str) -> bool:
    if isinstance(node, Call) and node.function in OPERATORS:
        return any(has_term(each, function) for each in node.arguments)
    return is_call(node, function)


def only_grouping(node: Node) -> frozenset[str]:
    """The columns that are read by strata() or cluster(), and by nothing else."""
    grouping: set[str] = set()
    others: set[str] = set()
    for variable in variables(node):
        (grouping if is_call(variable, "strata", "cluster") else others).update(names_in(variable))
    return frozenset(grouping - others)


def count_terms(node: Node) -> int:
    """An upper bound. R would spend minutes expanding a formula with millions."""
    if not isinstance(node, Call) or node.function not in OPERATORS:
        return 1
    counts = [count_terms(each) for each in node.arguments]
    if node.function == "*":
        count = math.prod(each + 1 for each in counts) - 1
    elif node.function == ":":
        count = math.prod(counts)
    elif node.function == "^":
        count = sum(math.comb(counts[0], order + 1) for order in range(min(_power(node), counts[0])))
    else:
        return sum(counts)
    limits.hold_to(limits.INTERACTION_TERMS, count, brief(source(node)), "terms")
    return count


def _power(node: Call) -> int:
    base, power = node.arguments[0], node.arguments[-1]
    if len(set(variables(base))) == 1:
        raise InputError(f"In a formula R reads {source(node)} as {source(base)} alone. Write I({source(node)}).")
    if not isinstance(power, Constant) or not isinstance(power.value, float) or not 2 <= power.value <= 20:
        raise InputError(f"The order of interaction in {brief(source(node))} must be a number from 2 to 20.")
    return int(power.value)


def _sum(terms: list[Node]) -> Node:
    return call("+", *terms) if len(terms) > 1 else terms[0]


def _expanded(node: Node, dot: Sequence[Name], staying: frozenset[str], is_whole: bool = False) -> Node:
    if not isinstance(node, Call) or node.function not in OPERATORS:
        return _sum(list(dot)) if node == DOT else node
    if not _is_sum(node):
        return node.on([_expanded(each, dot, staying) for each in node.arguments])
    terms = list(_signed_terms(node, dot, staying))
    taken_away = {name for sign, term in terms if sign == "-" for name in names_in(term)}
    kept: dict[Node | int, tuple[str, Node]] = {}
    for position, (sign, term) in enumerate(terms):
        if not isinstance(term, Name) or (term.name in staying and term.name in taken_away):
            kept[position] = sign, term
        elif sign == "+":
            kept.setdefault(term, (sign, term))
        else:
            kept.pop(term, None)
    left = list(kept.values())
    if not left or left[0][0] == "-":  # within brackets, a 1 in their place would change the intercept
        left = [("+", Constant("1", 1.0)), *left] if is_whole else terms
    joined: list[Node] = []
    for sign, run in groupby(left, key=itemgetter(0)):
        operands = [*joined, *(term for _, term in run)]
        joined = [call(sign, *operands)] if len(operands) > 1 else operands
    return joined[0]


def _is_sum(node: Node) -> bool:
    return isinstance(node, Call) and node.function in ("+", "-") and len(node.arguments) > 1


def _signed_terms(node: Call, dot: Sequence[Name], staying: frozenset[str]) -> Iterator[tuple[str, Node]]:
    for position, argument in enumerate(node.arguments):
        sign = node.function if position else "+"
        if not position and isinstance(argument, Call) and _is_sum(argument):
            yield from _signed_terms(argument, dot, staying)
            continue
        term = inside = _expanded(argument, dot, staying)
        if isinstance(term, Call) and term.function == "(":
            inside = term.arguments[0]
        if is_plain(inside):
            yield from ((sign, each) for each in variables(inside))
        else:
            yield sign, term
