"""Works out a formula's variables in NumPy, by walking the checked tree. No text is ever evaluated."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
from scipy import special

from ...core.arrays import Floats
from ...core.dataset import Column
from ...core.errors import InputError
from ...data.functions import FACTORS, PARAMETERS, matched
from ...data.syntax import Call, Constant, Name, Node, is_call

_COMPARISONS: dict[str, Callable[..., Any]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "&": np.logical_and,
    "|": np.logical_or,
    "xor": np.logical_xor,
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "pmin": np.minimum,
    "pmax": np.maximum,
}
_OF_ONE: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("log", "log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sign")},
    **{name: getattr(np, name) for name in ("floor", "trunc", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(np, name) for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    **dict.fromkeys(("+", "as.numeric", "as.double"), np.positive),
    "-": np.negative,
    "ceiling": np.ceil,
    "as.integer": np.trunc,
    "plogis": special.expit,
    "qlogis": special.logit,
    "pnorm": special.ndtr,
    "qnorm": special.ndtri,
}


class UntranslatedError(Exception):
    """The variable has no counterpart here, so its values have to come from R."""


def variable(node: Node, columns: Mapping[str, Column], rows: int, training: int) -> Column:
    """A basis has one column of values for each degree. It is learnt from the first `training` rows."""
    if not isinstance(node, Call) or node.function not in ("poly", "scale"):
        with np.errstate(all="ignore"):
            return _value(node, columns, rows)
    try:
        given = matched(node, PARAMETERS[node.function])
    except InputError:  # poly() of several columns
        raise UntranslatedError from None
    x = _numbers(variable(given.pop("x"), columns, rows, training))
    if node.function == "scale":
        if given:
            raise UntranslatedError
        return Column((x - x[:training].mean()) / x[:training].std(ddof=1))
    degree, raw = (int(_written(given.get(name), default)) for name, default in (("degree", 1), ("raw", 0)))
    return Column(x[:, None] ** np.arange(1, degree + 1) if raw else orthogonal_polynomials(x, degree, training))


def orthogonal_polynomials(x: Floats, degree: int, training: int) -> Floats:
    """Of unit length over the training rows, with positive leading coefficients."""
    centred = x - x[:training].mean()
    basis = [np.full(len(x), training**-0.5)]
    for _ in range(degree):
        column = centred * basis[-1]
        for earlier in basis * 2:  # a second pass removes the first one's rounding error
            column = column - (column[:training] @ earlier[:training]) * earlier
        basis.append(column / np.linalg.norm(column[:training]))
    return np.column_stack(basis[1:])


def _value(node: Node, columns: Mapping[str, Column], rows: int) -> Column:
    if isinstance(node, Name):
        return columns[node.name]
    if isinstance(node, Constant):
        if isinstance(node.value, str):
            return Column(np.zeros(rows), "categorical", (node.value,))
        return Column(np.full(rows, _written(node, 0)), "logical" if isinstance(node.value, bool) else "numeric")
    function = node.function
    if function == "relevel":
        given = matched(node, PARAMETERS[function])
        return _relevelled(_value(given["x"], columns, rows), given.get("ref"))
    if any(node.keywords) or is_call(node, "poly", "scale"):
        raise UntranslatedError
    values = [_value(each, columns, rows) for each in node.arguments]
    if len(values) == 1:
        return _of_one(function, values[0])
    if function in ("==", "!=") and all(each.levels for each in values):
        left, right = (np.array(each.levels)[each.values.astype(int)] for each in values)
        return Column(((left == right) == (function == "==")).astype(float), "logical")
    numbers = [_numbers(each) for each in values]
    if function in _COMPARISONS:
        return Column(reduce(_COMPARISONS[function], numbers).astype(float), "logical")
    if function in _ARITHMETIC:
        return Column(reduce(_ARITHMETIC[function], numbers))
    if function == "ifelse" and values[1].type == values[2].type:
        return Column(np.where(numbers[0] != 0, numbers[1], numbers[2]), values[1].type)
    raise UntranslatedError


def _of_one(function: str, value: Column) -> Column:
    if function in ("(", "I", "offset"):
        return value
    if function in FACTORS:
        distinct, codes = np.unique(value.values, return_inverse=True)
        levels = tuple(value.levels[int(each)] if value.levels else f"{each:.15g}" for each in distinct)
        ordered = function.endswith("ordered") or value.type == "ordered"
        return Column(codes.astype(float), "ordered" if ordered else "categorical", levels)
    if function == "!":
        return Column((_numbers(value) == 0).astype(float), "logical")
    if function in _OF_ONE:
        return Column(_OF_ONE[function](_numbers(value)))
    raise UntranslatedError


def _relevelled(factor: Column, reference: Node | None) -> Column:
    if not isinstance(reference, Constant) or reference.value not in factor.levels:
        raise UntranslatedError
    first = factor.levels.index(str(reference.value))
    codes = np.where(factor.values == first, 0, factor.values + (factor.values < first))
    return Column(codes, factor.type, (factor.levels[first], *factor.levels[:first], *factor.levels[first + 1 :]))


def _numbers(value: Column) -> Floats:
    if value.levels:
        raise UntranslatedError
    return value.values


def _written(node: Node | None, default: float) -> float:
    if node is None:
        return default
    if not isinstance(node, Constant) or not isinstance(node.value, float | bool):
        raise UntranslatedError
    return float(node.value)
