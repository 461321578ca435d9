"""How names and values are compared and shown."""

import re
import unicodedata
from collections.abc import Iterable

# Spaces of every width, and the invisible marks that come along when text is pasted.
PADDING = " \t\r\n\x0b\x0c\xa0\u2002\u2003\u2007\u2009\u202f\u3000\u200b\u200e\u200f\u2060\ufeff"
HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2212: ord("-"), 0x3000: 32, 0xA0: 32}
_WHOLE = re.compile(r"(-?\d+)\.0+")
_MOST_SHOWN = 8


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(PADDING))


def fold(text: str) -> str:
    """The same for spellings that differ only in letter case, character width or spacing."""
    if text.isascii():
        return " ".join(text.lower().split())
    return " ".join(tidy(text).translate(HALF_WIDTH).casefold().split())


def as_text(value: object) -> str:
    """A value as a level, so that 2, 2.0 and "2" are one."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    text = tidy(str(value))
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def brief(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def listed(values: Iterable[str]) -> str:
    every = list(values)
    more = f" and {len(every) - _MOST_SHOWN:,} more" if len(every) > _MOST_SHOWN else ""
    return ", ".join(f'"{brief(value)}"' for value in every[:_MOST_SHOWN]) + more
