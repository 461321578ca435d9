"""The most that foldbridge takes. Each is far above real use, and is checked before the memory is spent."""

from ..core.errors import InputError

FILE_BYTES = 2_000_000_000  # also once unpacked
ROWS = 10_000_000
COLUMNS = 100_000
CELLS = 200_000_000
WORKBOOK_BYTES = 200_000_000  # a sheet is read whole
LINE_CHARACTERS = 20_000_000
LEVELS = 1_000  # of a categorical predictor
FORMULA_CHARACTERS = 500_000
FORMULA_DEPTH = 50
INTERACTION_TERMS = 10_000
LISTED_VALUES = 1_000  # from c(), seq() or `:` in a formula
DEGREES_OF_FREEDOM = 100  # of a polynomial or a spline


def hold_to(limit: int, count: float, subject: str, things: str) -> None:
    if count > limit:
        raise InputError(f"{subject} has more than {limit:,} {things}, which is the limit.")


def check_shape(source: str, rows: int, columns: int) -> None:
    hold_to(ROWS, rows, source, "rows")
    hold_to(COLUMNS, columns, source, "columns")
    hold_to(CELLS, rows * columns, source, "cells")
