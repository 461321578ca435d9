"""Takes a study's formulas from text to checked trees whose names are columns."""

import math
from collections.abc import Collection, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass

from ..core.dataset import Formula
from ..core.errors import InputError
from .functions import matched, permitted
from .header import ColumnKeys
from .right_side import DOT, OPERATORS, count_terms, expanded, has_term, is_plain, only_grouping, variables
from .row_wise import check_labelled, check_term
from .spelling import brief
from .syntax import Call, Constant, Name, Node, is_call, names_in, parse, source, unwrapped, walk

_R_CONSTANTS = {"T": Constant("T", True), "F": Constant("F", False), "pi": Constant("pi", math.pi)}


@dataclass(frozen=True)
class Written:
    """A formula that calls only permitted functions."""

    text: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Response:
    source: str
    value: Node | None  # the outcome or the status; None for Surv(time), where every row is an event
    time: Node | None = None

    @property
    def parts(self) -> list[Node]:
        return [part for part in (self.time, self.value) if part]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts for name in names_in(part)))


@dataclass(frozen=True)
class Resolved:
    formulas: dict[str, Formula]
    response: Response
    variables: list[Node]  # of all the right sides, each once
    has_dot: bool


def read_formulas(texts: dict[str, str], allow: Collection[str], lane: Executor) -> dict[str, Written]:
    if not texts:
        raise InputError("The study has no model.")
    written = {}
    for (model, text), tree in zip(texts.items(), parse(list(texts.values()), lane), strict=True):
        with _naming(text):
            if not isinstance(tree, Call) or tree.function != "~" or len(tree.arguments) != 2:
                raise InputError("it needs an outcome, then ~, then the predictors, as in y ~ x.")
            written[model] = Written(text, *(permitted(side, allow) for side in tree.arguments))
    return written


def names_written(written: dict[str, Written]) -> list[str]:
    sides = (side for each in written.values() for side in (each.left, each.right))
    return list(dict.fromkeys(name for side in sides for name in names_in(side) if name != DOT.name))


def resolve(written: dict[str, Written], keys: ColumnKeys, roles: Collection[str]) -> Resolved:
    """`roles` are the columns, as the study spells them, that stay out of `.`."""
    sides = {}
    for model, each in written.items():
        with _naming(each.text):
            left = _with_keys(each.left, keys, is_term=isinstance(each.left, Name))
            sides[model] = _response(left), _with_keys(each.right, keys, is_term=True)
    response = _the_one([left for left, _ in sides.values()])
    declared = {*response.columns, *map(keys.key, roles)}
    formulas: dict[str, Formula] = {}
    every: dict[Node, None] = {}
    has_dot = False
    for model, (_, right) in sides.items():
        with _naming(written[model].text):
            dot: list[Name] = []
            if DOT in variables(right):
                has_dot = True
                grouping = {
                    name for each in walk(right) if is_call(each, "strata", "cluster") for name in names_in(each)
                }
                dot = [Name(key) for key in keys.all_but(declared | grouping)]
                if not dot:
                    raise InputError('no column is left for "." to stand for.')
            right = expanded(right, dot)
            count_terms(right)
            for variable in variables(right):
                if isinstance(variable, Call) and variable not in every:
                    _check_variable(variable)
                every[variable] = None
            columns = names_in(right)
            _check_apart(response, columns)
        formulas[model] = Formula(
            written[model].text,
            response.source,
            source(right),
            tuple(columns),
            is_plain(right),
            only_grouping(right),
            has_term(right, "cluster"),
        )
    return Resolved(formulas, response, list(every), has_dot)


@contextmanager
def _naming(text: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f'In the formula "{brief(text, 120)}": {error}') from None


def _with_keys(node: Node, keys: ColumnKeys, is_term: bool) -> Node:
    if isinstance(node, Call):
        joins_terms = is_term and node.function in OPERATORS
        return node.on([_with_keys(each, keys, joins_terms) for each in node.arguments])
    if isinstance(node, Constant):
        return node
    if node == DOT:
        if not is_term:
            raise InputError('"." stands for the other columns only as a term, not inside a function.')
        return node
    if not is_term and node.name in _R_CONSTANTS and not keys.has_exactly(node.name):
        return _R_CONSTANTS[node.name]
    return Name(keys.key(node.name))


def _response(left: Node) -> Response:
    response = Response(source(left), unwrapped(left))
    if isinstance(left, Call) and left.function == "Surv":
        given = matched(left, ("time", "time2", "event", "type"))
        kind = given.get("type")
        if {"time2", "event"} <= given.keys() or (kind and kind != Constant('"right"', "right")):
            raise InputError(
                "only right-censored times are supported, as in Surv(time, status); "
                "start-stop, interval and multi-state outcomes are not."
            )
        if "time" not in given:
            raise InputError("Surv needs a time, as in Surv(time, status).")
        status = given.get("event") or given.get("time2")
        response = Response(source(left), status and unwrapped(status), unwrapped(given["time"]))
    for part in response.parts:
        if names_in(part) in ([], [DOT.name]):
            raise InputError(f"{source(part)} on the left side names no column.")
        check_labelled(part)
    return response


def _the_one(responses: list[Response]) -> Response:
    first = responses[0]
    for other in responses:
        if (other.value, other.time) != (first.value, first.time):
            logged = any(is_call(part, "log", "log2", "log10", "log1p") for part in first.parts + other.parts)
            hint = ' To model it on the log scale, use kind = "glm" with link = "log".' if logged else ""
            raise InputError(
                f"A study has one response, but its formulas have {first.source} and {other.source}, "
                f"whose errors and likelihoods cannot be compared.{hint}"
            )
    return first


def _check_variable(variable: Call) -> None:
    if variable.function == "cluster" and not (
        len(variable.arguments) == 1 and isinstance(variable.arguments[0], Name)
    ):
        raise InputError(f"{source(variable)} must name one column, as in cluster(patient).")
    if variable.function == "|":
        raise InputError(f"random effects such as ({source(variable)}) are not supported. For a logical or, use I().")
    check_term(variable)


def _check_apart(response: Response, predictors: list[str]) -> None:
    """A change score may be adjusted for its baseline, but an outcome may not predict itself."""
    for part in response.parts:
        if all(name in predictors for name in names_in(part)):
            raise InputError(f"{source(part)} is the outcome, so it cannot also be read by the predictors.")
