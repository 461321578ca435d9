"""R's parser and evaluator, for formulas. These functions run in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.arrays import Floats
from ..core.dataset import Column
from .session import Script, require

_SCRIPT = Script(__file__, "formula.R")

Token = tuple[str, str, str, str]  # kind, text, keyword, number of arguments


@dataclass(frozen=True)
class Expression:
    source: str
    keep: bool = False  # send its values back
    probe: bool = False  # test that no row's value depends on the other rows


@dataclass(frozen=True)
class Evaluated:
    error: str | None = None
    undefined_row: int | None = None  # the first with NA, NaN or infinity, from 0
    row_wise: bool = True
    column: Column | None = None


def parse(texts: Sequence[str], deepest: int) -> list[list[Token] | str]:
    """Each text's nodes in prefix order, or why R cannot parse it. Nothing is evaluated."""
    results = (_SCRIPT("parse_formula", text, deepest) for text in texts)
    return [each["error"][0] if "error" in each else list(zip(*each["value"], strict=True)) for each in results]


def evaluate(expressions: Sequence[Expression], columns: dict[str, Column]) -> list[Evaluated]:
    """Runs R code, so every expression must have passed the formula check."""
    data = _SCRIPT.handle("as_frame", columns)
    evaluated = []
    for expression in expressions:
        result = _SCRIPT("evaluate_expression", expression.source, data, expression.keep, expression.probe)
        if "error" in result:
            evaluated.append(Evaluated(error=result["error"][0]))
            continue
        found = result["value"]
        row, kept = int(found["undefined"][0]), found["column"]
        column = Column(kept["values"], kept["type"][0], tuple(kept["levels"])) if kept else None
        evaluated.append(Evaluated(None, row - 1 if row else None, bool(found["row_wise"][0]), column))
    return evaluated


def tie_times(time: Floats) -> Floats:
    """Makes times that differ only by rounding error equal, as `coxph` does."""
    require(["survival"])
    tied: Floats = _SCRIPT("tie_times", time)
    return tied
