"""Text as numbers, with either decimal mark. Where the mark is in doubt, nothing is guessed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.arrays import Floats, Mask
from .spelling import HALF_WIDTH

_OTHER_MARK = {".": ",", ",": "."}
_GROUPING = " '’\u202f\u2009"


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN where the text is not a number
    doubtful: int | None = None  # the first text that `decimal` has to settle


def matches(text: pa.Array, pattern: str) -> Mask:
    found = pc.match_substring_regex(text, f"^(?:{pattern})$", ignore_case=True).fill_null(False)
    return np.asarray(found.to_numpy(zero_copy_only=False))


def decimal_mark_of(text: pa.Array) -> str | None:
    """The mark used by most of the numbers that can be read in only one way."""
    point, comma = matches(text, _pattern(".")), matches(text, _pattern(","))
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return None if points == commas else "." if points > commas else ","


def plain_numbers(text: pa.Array) -> Floats | None:
    """The quick way, for a column of nothing but nulls and numbers as R writes them."""
    try:
        return np.asarray(pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None


def parse_numbers(text: pa.Array, decimal: str | None, seen: str | None) -> Numbers:
    """`decimal` is the mark that the user stated, and `seen` the one that the rest of the file uses."""
    if not matches(text, r".*(?:[\d０-９]|inf).*").any():
        return Numbers(np.full(len(text), np.nan))
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pa.array([each.translate(HALF_WIDTH) for each in text.to_pylist()], pa.string())
    if decimal:
        return Numbers(_read(text, decimal))
    point, comma = _read(text, "."), _read(text, ",")
    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    either = np.abs(np.nan_to_num(point) - np.nan_to_num(comma)) > 0
    either &= ~only_point & ~only_comma
    if only_comma.any():
        # In a file of decimal points, "1,2" is more likely a list of two codes.
        return Numbers(comma, _first(only_comma) if only_point.any() or seen == "." else None)
    if only_point.any():
        return Numbers(point)
    has_comma = matches(text, ".*,.*")
    if seen == ",":
        return Numbers(comma, _first(either & ~has_comma))
    return Numbers(point, _first(either & has_comma))


def _pattern(decimal: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{_OTHER_MARK[decimal]}{_GROUPING}]\d{{3}})+)"
    return rf"[-+]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?|inf|infinity)"


def _read(text: pa.Array, decimal: str) -> Floats:
    fits = matches(text, _pattern(decimal))
    digits = pc.replace_substring_regex(text.filter(fits), f"[{_OTHER_MARK[decimal]}{_GROUPING}]", "")
    values = np.full(len(text), np.nan)
    values[fits] = pc.cast(pc.replace_substring(digits, decimal, "."), pa.float64()).to_numpy()
    return values


def _first(mask: Mask) -> int | None:
    return int(mask.argmax()) if mask.any() else None
