"""The R functions that a formula may call. Any other is refused by name, before anything is evaluated."""

from collections.abc import Collection

from ..core.errors import InputError, suggest
from .spelling import brief
from .syntax import BACKTICKS, Call, Name, Node, source

# Each row's value comes from that row of every argument.
ELEMENTWISE = frozenset(
    {"(", "+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", ">", "<=", ">=", "&", "|", "!", "I", "ifelse", "xor"}
    | {"log", "log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sign", "pmin", "pmax"}
    | {"round", "signif", "floor", "ceiling", "trunc", "sin", "cos", "tan", "asin", "acos", "atan"}
    | {"sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}
)
# The first parameter takes the data, and the others take settings that are written out.
PARAMETERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("as.numeric", "as.double", "as.integer", "as.logical", "as.character"), ("x",)),
    **dict.fromkeys(("as.factor", "as.ordered", "cluster"), ("x",)),
    **dict.fromkeys(("factor", "ordered"), ("x", "levels", "labels", "exclude", "ordered")),
    "%in%": ("x", "table"),
    "cut": ("x", "breaks", "labels", "include.lowest", "right", "dig.lab", "ordered_result"),
    "findInterval": ("x", "vec", "rightmost.closed", "all.inside", "left.open"),
    "relevel": ("x", "ref"),
    "plogis": ("q", "location", "scale"),
    "qlogis": ("p", "location", "scale"),
    "pnorm": ("q", "mean", "sd"),
    "qnorm": ("p", "mean", "sd"),
    "offset": ("object",),
    "poly": ("x", "degree", "raw"),
    "ns": ("x", "df", "knots", "intercept", "Boundary.knots"),
    "bs": ("x", "df", "knots", "degree", "intercept", "Boundary.knots"),
    "scale": ("x", "center", "scale"),
}
LEARNERS = frozenset({"poly", "ns", "bs", "scale"})  # R keeps what they learnt, but only for a whole term
FACTORS = frozenset({"factor", "ordered", "as.factor", "as.ordered"})
CROSSINGS = frozenset({"strata", "interaction"})
LISTS = frozenset({"c", "seq", ":"})
KNOWN = ELEMENTWISE | PARAMETERS.keys() | CROSSINGS | LISTS | {"Surv"}

_PACKAGES = ("base", "stats", "splines", "survival")
_SPLINE = "Use ns(x, df = 4), a natural (restricted) cubic spline."
_UNSUPPORTED = {
    "cbind": "Give one row for each trial, or a proportion as the outcome with the number of trials as `weights`.",
    "tt": "A time-varying effect gives no single risk to validate.",
    "pspline": _SPLINE,
    "ridge": 'Use kind = "lasso" with alpha = 0.',
    **dict.fromkeys(
        ("frailty", "frailty.gamma", "frailty.gaussian", "frailty.t"), "Use strata() or cluster() for the groups."
    ),
    **dict.fromkeys(("$", "[", "[[", "@"), "It would bypass the splits; write the column's name alone."),
    "~": "A formula has one ~.",
}
_ACROSS_ROWS = (
    "It would be worked out afresh on the test rows. Write the number itself, as in I(age > 60), "
    "or use scale(x), which learns from the training rows."
)
_ADVICE = {
    **dict.fromkeys(("mean", "median", "sd", "var", "quantile", "IQR", "sum", "range", "rank"), _ACROSS_ROWS),
    **dict.fromkeys(("min", "max"), "For a cap or a floor, use pmin(x, 10) or pmax(x, 0)."),
    **dict.fromkeys(("rcs", "rms::rcs", "s"), _SPLINE),
    **dict.fromkeys(("&&", "||"), "Use & or |, which work row by row."),
    "C": "For a categorical term, use factor(x).",
    "is.na": "Missing values are dropped or imputed before a formula sees them.",
    "=": "To compare, use ==.",
    "<-": "To compare with a negative number, put a space in: x < -1.",
}


def permitted(node: Node, allow: Collection[str]) -> Node:
    """The tree with `splines::ns` and the like under their bare names, which are the ones that R treats specially."""
    if not isinstance(node, Call):
        return node
    package, _, bare = node.function.rpartition("::")
    function = bare if package in _PACKAGES and (bare in KNOWN or bare in _UNSUPPORTED) else node.function
    if function in _UNSUPPORTED:
        last = node.arguments[-1] if node.arguments else None
        hint = f' Did you mean "{last.name}"?' if function == "$" and isinstance(last, Name) else ""
        shown = function.join(map(source, node.arguments)) if hint else function
        raise InputError(f'"{brief(shown)}" is not supported. {_UNSUPPORTED[function]}{hint}')
    if function in KNOWN and not function[0].isalpha() and (any(node.keywords) or not _fits_operator(node)):
        raise InputError(f'Write "{function}" between its operands, not as a function.')
    if function not in KNOWN and function not in allow:
        advice = _ADVICE.get(function) or (
            f"If you trust this formula, pass `--allow {brief(function)}` (in Python, `allow=`)."
            + (suggest(function, KNOWN) or f" {BACKTICKS}")
        )
        raise InputError(f'"{brief(function)}" is not among the functions that a formula may call. {advice}')
    return Call(function, tuple(permitted(each, allow) for each in node.arguments), node.keywords)


def _fits_operator(node: Call) -> bool:
    count = len(node.arguments)
    if node.function in ("(", "!"):
        return count == 1
    if node.function in ("+", "-"):
        return count >= 1
    return count >= 2 if node.function in ("*", "/", ":", "&", "|") else count == 2


def matched(node: Call, parameters: tuple[str, ...]) -> dict[str, Node]:
    """The arguments by parameter, as R matches them: by name or the start of one, then by position."""
    given: dict[str, Node] = {}
    pairs = list(zip(node.keywords, node.arguments, strict=True))
    for keyword, argument in pairs:
        if keyword:
            fits = [keyword] if keyword in parameters else [name for name in parameters if name.startswith(keyword)]
            if len(fits) != 1 or fits[0] in given:
                raise InputError(
                    f'{brief(source(node))} cannot take "{keyword}" there. Its arguments are {", ".join(parameters)}.'
                )
            given[fits[0]] = argument
    free = [name for name in parameters if name not in given]
    unnamed = [argument for keyword, argument in pairs if not keyword]
    if len(unnamed) > len(free):
        raise InputError(f"{brief(source(node))} has too many arguments. It takes {', '.join(parameters)}.")
    return given | dict(zip(free, unnamed, strict=False))
