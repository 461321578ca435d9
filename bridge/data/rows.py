"""Operations on the analysis rows."""

import hashlib

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..core.dataset import Dataset, Outcome


def subset(dataset: Dataset, rows: Ints | Mask) -> Dataset:
    """Those rows, with every level kept and the ids numbered afresh."""
    outcome = dataset.outcome
    return Dataset(
        {name: column.take(rows) for name, column in dataset.columns.items()},
        Outcome(outcome.type, outcome.y[rows], None if outcome.time is None else outcome.time[rows]),
        dataset.file_rows[rows],
        None if dataset.ids is None else by_first_appearance(dataset.ids[rows]),
    )


def by_first_appearance(values: Ints | Floats) -> Ints:
    _, first, groups = np.unique(values, return_index=True, return_inverse=True)
    numbered: Ints = np.argsort(np.argsort(first))[groups]
    return numbered


def fingerprint(dataset: Dataset) -> str:
    """The SHA-256 of the analysis rows. It does not depend on the file's format, or on the order of its columns."""
    digest = hashlib.sha256()
    for name, column in sorted(dataset.columns.items()):
        digest.update(repr((name, column.type, column.levels)).encode())
        values = column.values
        if np.isnan(values.sum()):  # R's NA and NumPy's NaN have different bits
            values = np.where(np.isnan(values), np.nan, values)
        digest.update(np.ascontiguousarray(values, "<f8").data)
    for part in (dataset.outcome.y, dataset.outcome.time, dataset.ids):
        if part is not None:
            digest.update(np.ascontiguousarray(part, "<f8").data)
    return digest.hexdigest()
