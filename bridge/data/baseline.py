"""The table of baseline characteristics, cohort by cohort."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np

from ..core.arrays import Floats
from ..core.dataset import Column, Dataset
from ..core.result.data import BaselineCell, BaselineRow, BaselineTable, Cohort
from .columns import recoded
from .group_tests import Sample, compare_groups

MOST_COLUMNS = 60
_MOST_LEVELS = 30  # a column with more is no summary, and may be a list of names


def baseline_table(
    cohorts: Sequence[tuple[Cohort, Dataset]], columns: Sequence[str], p_values: bool, lane: Executor
) -> BaselineTable:
    """The named predictors, then the outcome as ".y" and ".time". Summaries are unweighted."""
    datasets = [dataset for _, dataset in cohorts]
    shown = [name for name in columns if len(datasets[0].columns[name].levels) <= _MOST_LEVELS][:MOST_COLUMNS]
    variables = {name: [dataset.columns[name] for dataset in datasets] for name in shown}
    for name, by_cohort in variables.items():
        if all(_is_indicator(each) for each in by_cohort):
            variables[name] = [Column(each.values, "categorical", ("0", "1")) for each in by_cohort]
    outcomes = [dataset.outcome for dataset in datasets]
    variables[".y"] = [
        Column(each.y) if each.type == "continuous" else Column(each.y, "categorical", ("0", "1")) for each in outcomes
    ]
    if times := [Column(each.time) for each in outcomes if each.time is not None]:
        variables[".time"] = times
    rows: dict[str, BaselineRow] = {}
    samples: dict[str, Sample] = {}
    for name, by_cohort in variables.items():
        rows[name], sample = (_numbers if by_cohort[0].type == "numeric" else _counts)(name, by_cohort)
        if p_values and sample is not None:
            samples[name] = sample
    if samples:
        tested = lane.submit(compare_groups, list(samples.values())).result()
        for name, (test, p_value) in zip(samples, tested, strict=True):
            if math.isfinite(p_value):
                rows[name] = rows[name].model_copy(update={"test": test, "p_value": p_value})
    return BaselineTable(
        cohorts=[cohort for cohort, _ in cohorts], rows=list(rows.values()), columns_left_out=len(columns) - len(shown)
    )


def _is_indicator(column: Column) -> bool:
    """The first rows spare most columns a look at the rest."""
    return column.type == "numeric" and all(
        np.isin(values[~np.isnan(values)], (0, 1)).all() for values in (column.values[:100], column.values)
    )


def _numbers(name: str, columns: list[Column]) -> tuple[BaselineRow, Sample | None]:
    cells, groups = [], []
    for column in columns:
        values = column.values[~np.isnan(column.values)] if np.isnan(column.values.sum()) else column.values
        missing, count = len(column.values) - len(values), len(values)
        if not count:
            cells.append(BaselineCell(missing=missing))
            continue
        q1, median, q3 = _quartiles(values)
        sd = float(values.std(ddof=1)) if count > 1 else None
        cells.append(BaselineCell(missing=missing, mean=float(values.mean()), sd=sd, median=median, q1=q1, q3=q3))
        groups.append(values)
    if len(groups) < 2:
        return BaselineRow(column=name, cells=cells), None
    moments = np.array([(cell.mean, cell.sd or 0) for cell in cells if cell.mean is not None])
    smd = _largest_difference_in_means(np.array([len(each) for each in groups], float), *moments.T)
    return BaselineRow(column=name, cells=cells, smd=smd), groups


def _quartiles(values: Floats) -> list[float]:
    """R's default, type 7. NumPy selects one place at a time far quicker than several, or than it sorts."""
    rest, passed, found = values.copy(), 0, []
    for share in (0.25, 0.5, 0.75):
        below, fraction = divmod((len(values) - 1) * share, 1)
        rest.partition(int(below) - passed)
        rest, passed = rest[int(below) - passed :], int(below)
        found.append(float(rest[0] + fraction * (rest[1:].min() - rest[0]) if fraction else rest[0]))
    return found


def _largest_difference_in_means(sizes: Floats, means: Floats, sds: Floats) -> float | None:
    """The difference in means over the root of the average of the two variances."""
    found = []
    for own in range(len(sizes)):
        rest = np.arange(len(sizes)) != own
        size = sizes[rest].sum()
        mean = sizes[rest] @ means[rest] / size
        squares = (sizes[rest] - 1) @ sds[rest] ** 2 + sizes[rest] @ (means[rest] - mean) ** 2
        if min(size, sizes[own]) > 1:
            spread, gap = math.sqrt((sds[own] ** 2 + squares / (size - 1)) / 2), abs(means[own] - mean)
            found.append(gap / spread if spread else math.inf if gap else 0.0)
    return max(found, default=None)


def _counts(name: str, columns: list[Column]) -> tuple[BaselineRow, Sample | None]:
    levels = tuple(dict.fromkeys(level for column in columns for level in column.levels))
    codes = [recoded(column, levels).values for column in columns]
    levels = levels or ("FALSE", "TRUE")
    counts = np.array([np.bincount(each[~np.isnan(each)].astype(np.intp), minlength=len(levels)) for each in codes])
    cells = [
        BaselineCell(missing=len(values) - int(row.sum()), counts=row.tolist())
        for values, row in zip(codes, counts, strict=True)
    ]
    filled = counts[counts.any(axis=1)][:, counts.any(axis=0)].astype(np.float64)
    smd = max(_difference_in_shares(own, filled.sum(axis=0) - own) for own in filled) if len(filled) > 1 else None
    row = BaselineRow(column=name, levels=list(levels), cells=cells, smd=smd)
    return row, filled if min(filled.shape) > 1 else None


def _difference_in_shares(own: Floats, rest: Floats) -> float:
    """The Mahalanobis distance between two sets of shares. For two levels it is the usual standardised difference."""
    if not (own * rest).any():  # no level in common
        return math.inf
    first, second = own / own.sum(), rest / rest.sum()
    covariance = (np.diag(first + second) - np.outer(first, first) - np.outer(second, second)) / 2
    gap = (first - second)[1:]
    return math.sqrt(max(0.0, gap @ np.linalg.solve(covariance[1:, 1:], gap)))
