"""Warnings about data that can be used, but may not mean what the user thinks."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from ..core.arrays import Mask
from ..core.data_options import ReadOptions
from ..core.dataset import Column
from ..core.errors import InputError
from ..core.messages import Message, message
from .cells import Cells
from .spelling import fold
from .table import Table
from .usable import Usable
from .uses import Uses

_SERIOUS_LOSS = 0.1
_UNIT_RATIO = 8  # between medians; months against years is 12
_ROW_NUMBER = re.compile(r"Unnamed: \d+|\.\.\.\d+|序号")
_PERSON = r"patient|pat|pt|subject|subj|usubj|participant|person|individual|case|record|study|animal|child"
_ID_NAME = re.compile(
    rf"(({_PERSON}|p|s)[ _.-]?)?id|({_PERSON})[ _.-]?(no\.?|num|number|code|name)|patient|subject|participant|mrn"
    r"|(患者|病人|病例|受试者|研究对象)(编号|号|id|姓名)?|编号|(住院|病案|病历|门诊|登记|身份证)号码?|姓名"
)


def about_rows_lost(usable: Usable, uses: Uses, validation: str | None = None) -> list[Message]:
    lost = usable.rows_read - len(usable.table)
    if not lost:
        return []
    worst_first = sorted(usable.missing.items(), key=lambda each: -each[1])
    return [
        message(
            "external_rows_lost" if validation else "rows_lost",
            serious=lost >= _SERIOUS_LOSS * usable.rows_read,
            rows=lost,
            total=usable.rows_read,
            columns=[f"{name} ({count})" for name, count in worst_first if name in uses.required][:50],
            **({"validation": validation} if validation else {}),
        )
    ]


def about_levels(name: str, column: Column) -> list[Message]:
    if len(column.levels) > max(20, len(column.values) // 4):  # perhaps names, which no message may show
        return [message("many_levels", serious=True, column=name, levels=len(column.levels), rows=len(column.values))]
    spellings = defaultdict(list)
    for level in column.levels:
        spellings[fold(level).rstrip(".。")].append(level)
    twins = [" / ".join(alike) for alike in spellings.values() if len(alike) > 1]
    return [message("case_twins", serious=True, column=name, levels=twins)] if twins else []


def about_repeated_ids(table: Table, options: ReadOptions, declared: Collection[int]) -> list[Message]:
    """Goes by the column's name, as its values alone look like any other code."""
    found = []
    for position, name in enumerate(table.header.names):
        if position in declared or not _ID_NAME.fullmatch(fold(name)):
            continue
        with suppress(InputError):  # the study does not use the column, so it may hold anything
            codes = Cells(table, position, name, options).identities().values
            present = codes[~np.isnan(codes)].astype(np.intp)
            ids, rows = int(np.count_nonzero(np.bincount(present))), len(present)
            if 3 <= ids < rows:
                found.append(message("repeated_id", serious=True, column=name, ids=ids, rows=rows))
    return found


def about_shared_ids(validation: str, ids: Column, external: Mask, development: Mask) -> list[Message]:
    shared = len(np.intersect1d(ids.values[external], ids.values[development]))
    return [message("ids_in_both", serious=True, validation=validation, ids=shared)] if shared else []


def about_dot(table: Table, uses: Uses) -> list[Message]:
    """What `.` left out for want of a name, and what it took in that is probably a row number."""
    unnamed = [str(at + 1) for at, name in enumerate(table.header.names) if not name and table.has_values(at)]
    counters = [name for name in uses.predictors if _ID_NAME.fullmatch(fold(name)) or _ROW_NUMBER.fullmatch(name)]
    return [
        *([message("unnamed_columns", columns=unnamed)] if unnamed else []),
        *([message("id_as_predictor", serious=True, columns=counters)] if counters else []),
    ]


def about_scale(validation: str, name: str, column: Column, known: Column) -> list[Message]:
    """Values far from the development rows' suggest another unit, or another coding."""
    values, usual = (each.values[~np.isnan(each.values)] for each in (column, known))
    if not len(values):
        return []
    outside = (values < usual.min()) | (values > usual.max())
    is_code = bool(((usual == usual.min()) | (usual == usual.max())).all())
    # Another unit moves the upper tail as far as the median; a sicker cohort does not.
    smaller, larger = np.sort([np.quantile(each, (0.5, 0.9)) for each in (values, usual)], axis=0)
    rescaled = min(values.min(), usual.min()) >= 0 and ((smaller > 0) & (smaller < larger / _UNIT_RATIO)).all()
    if rescaled or 2 * outside.sum() > len(values) or (is_code and outside.any()):
        return [message("external_scale", serious=True, validation=validation, column=name)]
    return []
