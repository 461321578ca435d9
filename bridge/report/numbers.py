"""Numbers as a journal prints them."""

import math
import re
from collections.abc import Iterable
from statistics import median

DASH = "—"
NO_BREAK = "\u00a0"
THOUSANDS = "\u202f"  # a thin space, as medical journals set it: a comma would blur an interval's two limits
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_DECIMALS = 7
_LARGEST_FIXED = 1e9


def fixed(value: float | None, decimals: int) -> str:
    if value is None:
        return DASH
    if abs(value) >= _LARGEST_FIXED or decimals > MOST_DECIMALS:
        return scientific(value)
    grouping = "," if abs(round(value, decimals)) >= 10_000 else ""
    return f"{value:z{grouping}.{decimals}f}".replace("-", "−").replace(",", THOUSANDS)


def scientific(value: float, digits: int = 4) -> str:
    if value == 0:
        return "0"
    if math.isinf(value):
        return "∞"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa.replace('-', '−')}×10{str(int(exponent)).translate(_SUPERSCRIPT)}"


def decimals_for(size: float | None, digits: int) -> int:
    """The decimals that show `size` to so many significant digits."""
    if not size or math.isinf(size):
        return digits - 1
    return max(0, digits - 1 - math.floor(math.log10(abs(size))))


def typical_size(values: Iterable[float | None]) -> float:
    return median([abs(value) for value in values if value] or [1.0])


def significant(value: float | None, digits: int = 3) -> str:
    decimals = decimals_for(value, digits)
    if value and (decimals > MOST_DECIMALS or abs(value) >= _LARGEST_FIXED):
        return scientific(value, digits)
    return fixed(value, decimals)


def trimmed(value: float | None, digits: int = 6) -> str:
    """A setting or a constant, without trailing zeros."""
    if value is None:
        return DASH
    if value and not 1e-5 <= abs(value) < _LARGEST_FIXED:
        return re.sub(r"\.?0*×", "×", scientific(value, digits))
    text = f"{value:z.{decimals_for(value, digits)}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if "." in text else text


def count(value: float | None) -> str:
    return fixed(value, 0)


def percent(share: float, decimals: int = 1) -> str:
    return f"{fixed(100 * share, decimals)}%"


def criterion(value: float | None) -> str:
    return fixed(value, 1).replace(THOUSANDS, "")


def probability(value: float | None) -> str:
    if value is not None and not 0.001 <= value <= 0.999:
        return "<0.001" if value < 0.001 else ">0.999"
    return fixed(value, 3)


def p_value(value: float | None) -> str:
    # A fourth decimal shows on which side of 0.05 the value lies.
    return fixed(value, 4) if fixed(value, 3) == "0.050" else probability(value)


def decimals_apart(decimals: int, bounds: Iterable[float | None], null: float) -> int:
    """Up to two more decimals, where rounding would hide whether an interval holds the null value."""
    near = [bound for bound in bounds if bound is not None and bound != null]
    tried = range(decimals, decimals + 3)
    return next((each for each in tried if all(round(bound, each) != null for bound in near)), tried[-1])


def interval(lower: float | None, upper: float | None, decimals: int) -> str:
    if lower is None or upper is None:
        return ""
    return f"({fixed(lower, decimals)},{NO_BREAK}{fixed(upper, decimals)})"


def with_interval(value: float | None, lower: float | None, upper: float | None, decimals: int) -> str:
    return DASH if value is None else f"{fixed(value, decimals)} {interval(lower, upper, decimals)}".rstrip()
