"""Gives a column its type and its levels, or holds it to those that it had elsewhere."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.arrays import Mask
from ..core.data_options import Value
from ..core.dataset import Column, ColumnType
from ..core.errors import InputError, suggest
from ..core.messages import Message, message
from .cells import WRITTEN_MISSING, Cells
from .numbers import matches
from .spelling import as_text, listed

_DAY = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.](?:\d\d?|[a-z]{3})[-/.]\d\d(?:\d\d)?"
_DATE = rf"(?:{_DAY})(?:[ T].*)?|(?:-?\d+ days?,? )?\+?\d+:\d\d:\d\d.*"
_MEASUREMENT = r"[<>≤≥＜＞=~约$€£¥￥(]* ?[-+]?\d[\d.,]* ?[^\d]{0,12}"
_FEW = 10  # distinct values that could be a set of codes


@dataclass(frozen=True)
class Declared:
    """What the study says of a column."""

    type: ColumnType | None = None
    levels: tuple[Value, ...] = ()
    reference: Value | None = None


def typed(cells: Cells, declared: Declared, warnings: list[Message]) -> Column:
    has_levels = bool(declared.levels) or declared.reference is not None
    if has_levels and declared.type in ("numeric", "logical"):
        raise InputError(f"{cells} is declared {declared.type}, so it cannot have `levels` or a `reference`.")
    if not (declared.type or has_levels or cells.value_labels) and (quick := cells.quick_numbers()) is not None:
        return Column(quick)
    column_type = declared.type or ("categorical" if has_levels else _inferred_type(cells, warnings))
    if column_type in ("numeric", "logical"):
        column, unreadable = held_to(cells, column_type, ())
        refuse_unreadable(cells, column, unreadable)
        return column
    order = [level_named(cells, value) for value in declared.levels]
    column = cells.categories(order)
    if column_type == "ordered":
        column = replace(column, type="ordered")
    if order:
        column = _in_order(cells, column, order)
    else:
        warnings += _about_missing_words(cells, column)
    if declared.reference is not None:
        reference = level_named(cells, declared.reference)
        if reference not in column.levels or column.type == "ordered":
            raise InputError(
                f'"{reference}" cannot be the reference of the {column.type} column "{cells.name}", '
                f"whose levels are {listed(column.levels)}.{suggest(reference, set(column.levels) - {reference})}"
            )
        column = recoded(column, (reference, *(level for level in column.levels if level != reference)))
    return column


def held_to(cells: Cells, column_type: ColumnType, levels: tuple[str, ...]) -> tuple[Column, Mask]:
    """The column, with any further levels after those given, and the rows that cannot be read as that type."""
    if column_type in ("numeric", "logical"):
        values, unreadable = cells.numbers() if column_type == "numeric" else cells.truths()
        return Column(values, column_type), unreadable
    own = cells.categories(levels)
    column = recoded(own, tuple(dict.fromkeys((*levels, *own.levels))))
    return replace(column, type=column_type), np.zeros(len(own.values), bool)


def refuse_unreadable(cells: Cells, column: Column, unreadable: Mask, *, is_external: bool = False) -> None:
    if not unreadable.any():
        return
    row, rows = int(unreadable.argmax()), cells.table.sheet_rows
    others = f" (one of {unreadable.sum():,} such rows)" if unreadable.sum() > 1 else ""
    needed = "a number" if column.type == "numeric" else "TRUE or FALSE"
    fixes = ["correct it", "list it in `missing_values`"]
    if is_external:
        needed += " as in the development data"
    else:
        fixes.append(f"declare {cells.declaration('categorical')} in [data]")
    text = f"{cells.holds(row)}, which is not {needed}{others}. Either {', or '.join(fixes)}."
    if rows is not None and row == 0 and not others:
        text += f" If that line holds units or a second header, set skip_rows = [{rows[0]}]."
    raise InputError(text)


def recoded(column: Column, levels: tuple[str, ...]) -> Column:
    """The same values under other levels. One that `levels` lacks becomes missing."""
    if levels == column.levels:
        return column
    codes = {level: code for code, level in enumerate(levels)}
    lookup = np.array([*(codes.get(level, np.nan) for level in column.levels), np.nan])
    return Column(lookup[np.nan_to_num(column.values, nan=-1).astype(np.intp)], column.type, levels)


def levels_in_use(column: Column) -> tuple[str, ...]:
    present = column.values[~np.isnan(column.values)].astype(np.intp)
    return tuple(column.levels[code] for code in np.flatnonzero(np.bincount(present)))


def level_named(cells: Cells, value: Value) -> str:
    """The study may name a labelled value by its label or by its code."""
    text = as_text(value)
    return text if text in cells.level_names.values() else cells.level_names.get(text, text)


def _inferred_type(cells: Cells, warnings: list[Message]) -> ColumnType:
    if isinstance(cells.series.dtype, pd.CategoricalDtype):
        return "categorical"
    if cells.value_labels:
        return _labelled_type(cells, warnings)
    if cells.is_logical():
        return "logical"
    present = ~cells.blank
    numbers = ~np.isnan(cells.parsed.values) & present
    if cells.parsed.doubtful is not None and 2 * numbers.sum() >= present.sum():
        return "numeric"
    if not present.any():
        return "categorical" if matches(cells.texts, f"|{WRITTEN_MISSING}").sum() < len(present) - 1 else "numeric"
    if numbers.sum() == present.sum():
        warnings += _about_code_lists(cells)
        if "none" not in map(str.lower, cells.missing_codes) and matches(cells.texts, "none").any():  # it may mean zero
            warnings.append(message("none_among_numbers", column=cells.name))
        return "numeric" if cells.table.is_text else _type_of_digits(cells, warnings)
    if 2 * cells.counts[dates := matches(cells.texts, _DATE)].sum() > cells.counts[present].sum():
        raise InputError(
            f"{cells.holds(cells.first_row(int(dates.argmax())))}, which is a date or a duration. Use a column of "
            f"numbers, such as days since entry, or declare {cells.declaration('categorical')} in [data]."
        )
    mostly_numbers = 2 * cells.counts[numbers].sum() >= cells.counts[present].sum() or 2 * numbers.sum() > present.sum()
    measurements = matches(cells.texts, _MEASUREMENT).sum()
    if mostly_numbers or numbers.sum() > _FEW or measurements > max(_FEW, 0.8 * present.sum()):
        return "numeric"
    return "categorical"


def _about_code_lists(cells: Cells) -> list[Message]:
    """Forms record several ticked boxes as "1,3", which also reads as a number with a decimal comma."""
    if cells.options.decimal or not (matches(cells.texts, r"\d|[1-9],[1-9]") | cells.blank).all():
        return []
    pairs = [text for text in cells.texts.to_pylist() if "," in text]
    are_rising = bool(pairs) and all(text[0] < text[-1] for text in pairs)
    return [message("perhaps_code_lists", serious=True, column=cells.name)] if are_rising else []


def _labelled_type(cells: Cells, warnings: list[Message]) -> ColumnType:
    """Labels on every value make a category. Labels on a few, such as 999, annotate a measurement."""
    levels, labels = cells.categories().levels, set(cells.level_names.values())
    labelled = [level for level in levels if level in labels]
    if len(labelled) == len(levels) or not cells.stores_numbers:
        return "categorical"
    if labelled:
        codes = [f"{code} = {label}" for code, label in cells.level_names.items() if label in labelled]
        warnings.append(message("partly_labelled", serious=True, column=cells.name, labels=codes))
    return "numeric"


def _type_of_digits(cells: Cells, warnings: list[Message]) -> ColumnType:
    """Numbers stored as text in a format that has number types: a few whole ones are codes, as R would take them."""
    if pd.api.types.infer_dtype(cells.series) != "string":
        return "numeric"
    values = cells.parsed.values[~cells.blank]
    are_codes = len(values) <= _FEW and bool((values == np.round(values)).all())
    warnings.append(message("digits_as_levels" if are_codes else "digits_as_numbers", column=cells.name))
    return "categorical" if are_codes else "numeric"


def _in_order(cells: Cells, column: Column, order: list[str]) -> Column:
    if len(set(order)) < len(order):
        raise InputError(f'The `levels` of "{cells.name}" list a value twice.')
    arranged = recoded(column, tuple(order))
    if (unlisted := np.isnan(arranged.values) & ~np.isnan(column.values)).any():
        raise InputError(
            f"{cells.holds(int(unlisted.argmax()))}, which is not among its `levels`: {listed(order)}. "
            "Add it there, or to `missing_values`."
        )
    return arranged


def _about_missing_words(cells: Cells, column: Column) -> list[Message]:
    """Among words, "NA" may be a real level and "None" may be missing, so either reading is announced."""
    if cells.stores_numbers or isinstance(cells.series.dtype, pd.CategoricalDtype):
        return []
    stated = {"", *cells.missing_codes}
    lost = [text for text in cells.texts.filter(cells.unwritten).to_pylist() if text not in stated]
    signs = {"-", "－"} if any("+" in level or "＋" in level for level in column.levels) else set()
    kept = [text for text in cells.texts.filter(cells.blank).to_pylist() if text in column.levels and text not in signs]
    found = {"words_read_as_missing": lost, "words_kept_as_levels": kept}
    return [message(code, column=cells.name, values=sorted(words)) for code, words in found.items() if words]
