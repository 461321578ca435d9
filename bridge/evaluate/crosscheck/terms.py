"""Expands a checked formula tree into terms, in R's order but without R."""

from dataclasses import dataclass
from functools import reduce

from ...data.right_side import OPERATORS, variables
from ...data.syntax import Call, Constant, Node, is_call

Term = frozenset[Node]


@dataclass(frozen=True)
class Terms:
    terms: list[tuple[Node, ...]]  # main effects first; within a term, variables in order of first mention
    intercept: bool
    offsets: list[Call]
    strata: list[Node]  # the arguments of every strata()
    cluster: Node | None

    @classmethod
    def of(cls, right: Node) -> "Terms":
        position = {variable: at for at, variable in enumerate(dict.fromkeys(variables(right)))}
        calls = [each for each in position if isinstance(each, Call)]
        expanded = sorted(_expand(right), key=len)
        return cls(
            [
                tuple(sorted(term, key=position.__getitem__))
                for term in expanded
                if not any(is_call(each, "offset", "cluster") for each in term)
            ],
            _intercept(right, adding=True) is not False,
            [each for each in calls if each.function == "offset"],
            [
                argument
                for each in calls
                if each.function == "strata"
                for keyword, argument in zip(each.keywords, each.arguments, strict=True)
                if keyword not in ("na.group", "shortlabel", "sep")
            ],
            next((each.arguments[0] for each in calls if each.function == "cluster"), None),
        )

    def has_margin(self, index: int, variable: Node) -> bool:
        """Whether an earlier term holds this one less the variable, so that a factor there needs only contrasts."""
        margin = set(self.terms[index]) - {variable}
        return not margin or any(margin.issubset(earlier) for earlier in self.terms[:index])


def _expand(node: Node) -> list[Term]:
    if isinstance(node, Constant):
        return []
    if not isinstance(node, Call) or node.function not in OPERATORS:
        return [frozenset([node])]
    first = _expand(node.arguments[0])
    if node.function == "^":
        power = node.arguments[1]
        assert isinstance(power, Constant) and isinstance(power.value, float)
        return reduce(lambda terms, _: _join(":", first, terms), range(int(power.value) - 1), first)
    if len(node.arguments) == 1:
        return [] if node.function == "-" else first
    rest = [_expand(each) for each in node.arguments[1:]]
    if node.function == "+":
        return list(dict.fromkeys(term for terms in (first, *rest) for term in terms))
    return reduce(lambda left, right: _join(node.function, left, right), rest, first)


def _join(operator: str, left: list[Term], right: list[Term]) -> list[Term]:
    if operator == "-":
        joined = [term for term in left if term not in right]
    elif operator == "/":
        joined = left + [term.union(*left) for term in right]
    elif operator == "%in%":
        joined = [term.union(*right) for term in left]
    else:
        joined = (left + right if operator == "*" else []) + [one | other for one in left for other in right]
    return list(dict.fromkeys(joined))


def _intercept(node: Node, *, adding: bool) -> bool | None:
    """What the last 0 or 1 says; None where there is none."""
    if isinstance(node, Constant):
        return bool(node.value) == adding
    if not isinstance(node, Call) or node.function not in OPERATORS or node.function == "^":
        return None
    said = [
        _intercept(each, adding=adding != (node.function == "-" and (at > 0 or len(node.arguments) == 1)))
        for at, each in enumerate(node.arguments)
    ]
    return next((each for each in reversed(said) if each is not None), None)
