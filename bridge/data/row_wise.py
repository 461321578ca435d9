"""Refuses a term whose value for one row could depend on the rows beside it."""

import math
from typing import NoReturn

from ..core.errors import InputError
from . import limits
from .functions import CROSSINGS, ELEMENTWISE, FACTORS, KNOWN, LEARNERS, LISTS, PARAMETERS, matched
from .spelling import brief
from .syntax import Call, Constant, Name, Node, is_call, names_in, source, unwrapped, walk

_LIST_SETTINGS = frozenset({"table", "breaks", "vec", "levels", "labels", "exclude", "knots", "Boundary.knots"})
_SWITCHES = frozenset({"na.rm", "sep", "drop", "lex.order", "shortlabel", "na.group"})


def needs_probe(node: Node) -> bool:
    """It calls a function that only the user vouches for, so it can be judged only by trying it."""
    return any(isinstance(each, Call) and each.function not in KNOWN for each in walk(node))


def check_term(node: Node) -> None:
    """A whole variable of the model frame, whose levels and learnt settings R carries over to new rows."""
    if not names_in(node):
        _refuse(node, "reads no column.")
    if not isinstance(node, Call) or needs_probe(node):
        return
    if node.function in LEARNERS:
        _check_learner(node)
    elif node.function in ("offset", "cluster"):
        _check_inner(_settings(node)[0])
    elif node.function == "relevel":  # the fit keeps its level order, so new rows are never relevelled
        check_labelled(_settings(node)[0])
    else:
        check_labelled(node)


def check_labelled(node: Node) -> None:
    """A place where only the labels of a factor matter, so its levels may come from the rows at hand."""
    if isinstance(node, Call) and node.function in CROSSINGS:
        for argument in _data_arguments(node):
            check_labelled(argument)
    elif isinstance(node, Call) and node.function in FACTORS:
        data, settings = _settings(node)
        if "labels" in settings and "levels" not in settings:
            _refuse(node, "would hand out its labels afresh on the test rows. Give levels = c(...) as well.")
        check_labelled(data)
    elif not needs_probe(node):
        _check_inner(node)


def _check_learner(node: Call) -> None:
    data, settings = _settings(node)
    if node.arguments[0] is not data:
        _refuse(node, "must take its column first.")
    if node.function == "scale" and not set(node.keywords[1:]) <= {"center", "scale"}:
        _refuse(node, "must name its settings in full, as in scale(x, center = TRUE, scale = FALSE).")
    for name in settings.keys() & {"df", "degree"}:
        if settings[name] != Constant("NULL"):
            size = _number(settings[name])
            limits.hold_to(limits.DEGREES_OF_FREEDOM, size, brief(source(node)), "degrees of freedom")
    _check_inner(data)


def _check_inner(node: Node) -> None:
    if not isinstance(node, Call):
        return
    if node.function in LISTS:
        _refuse(node, "would be matched to the rows by position. Use single values, or x %in% c(...).")
    if node.function in ELEMENTWISE:
        if node.function == "ifelse" and not names_in(matched(node, ("test", "yes", "no")).get("test", node)):
            _refuse(node, "must test a column.")
        for argument in _data_arguments(node):
            _check_inner(argument)
        return
    if node.function == "Surv":
        _refuse(node, "can only be the whole left side.")
    if node.function in LEARNERS | CROSSINGS | {"offset", "cluster"}:
        _refuse(node, "must be a term of its own. Inside another call, R would not carry it over to the test rows.")
    data, settings = _settings(node)
    if node.function in FACTORS and "levels" not in settings:
        _refuse(
            node,
            "inside another call would take its levels afresh from the test rows. List them, the reference first, "
            "as in factor(x, levels = c(2, 1, 3)), or set `reference` in [data].",
        )
    if node.function == "cut" and _length(settings.get("breaks", Constant("NULL"))) < 2:
        _refuse(node, "would choose its breaks afresh on the test rows. List them, as in cut(x, c(0, 50, 70, Inf)).")
    _check_inner(data)


def _data_arguments(node: Call) -> list[Node]:
    pairs = list(zip(node.keywords, node.arguments, strict=True))
    for keyword, argument in pairs:
        if keyword in _SWITCHES and not isinstance(argument, Constant):
            _refuse(node, f"needs a fixed value for {keyword}.")
    return [argument for keyword, argument in pairs if keyword not in _SWITCHES]


def _settings(node: Call) -> tuple[Node, dict[str, Node]]:
    """The data argument, and the others, which must be written out."""
    parameters = PARAMETERS[node.function]
    settings = matched(node, parameters)
    data = settings.pop(parameters[0], None)
    if data is None:
        _refuse(node, "names no column.")
    for name, setting in settings.items():
        if columns := names_in(setting):
            _refuse(node, f'takes its {name} from the column "{columns[0]}". Write the value itself.')
        if _length(setting) > 1 and name not in _LIST_SETTINGS:
            _refuse(node, f"takes a single value for {name}.")
    return data, settings


def _length(setting: Node) -> int:
    """How many values a setting holds, found without evaluating it."""
    if isinstance(setting, Name | Constant):
        return 1
    if setting.function == "c":
        length = float(sum(map(_length, setting.arguments)))
    elif setting.function in LISTS:
        given = {name: _number(each) for name, each in matched(setting, ("from", "to", "by", "length.out")).items()}
        if setting.function == ":" and len(given) != 2:
            _refuse(setting, "must run from one number to another.")
        span = abs(given.get("to", 1) - given.get("from", 1))
        length = given.get("length.out", span / (abs(given.get("by", 1)) or math.ulp(0)) + 1)
    elif setting.function in ELEMENTWISE - {"ifelse"}:
        length = max(map(_length, setting.arguments), default=1)
    else:
        _refuse(setting, "cannot be a setting. Write the values out, as in c(1, 2, 3).")
    limits.hold_to(limits.LISTED_VALUES, length, brief(source(setting)), "values")
    return int(length)


def _number(node: Node) -> float:
    node = unwrapped(node)
    if isinstance(node, Call) and is_call(node, "-") and len(node.arguments) == 1:
        return -_number(node.arguments[0])
    if not isinstance(node, Constant) or not isinstance(node.value, float) or math.isinf(node.value):
        _refuse(node, "must be a plain number there.")
    return node.value


def _refuse(node: Node, why: str) -> NoReturn:
    raise InputError(f"{brief(source(node), 120)} {why}")
