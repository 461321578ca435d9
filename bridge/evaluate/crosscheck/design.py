"""Python's own design matrix, with its columns in the order of R's coefficients."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.dataset import Column
from ...data.syntax import Node, is_call, names_in, source
from . import in_r
from .terms import Terms
from .variables import UntranslatedError, orthogonal_polynomials, variable

_FEW_VALUES = 10  # a number with no more than these is a code, and is imputed by its commonest value


@dataclass(frozen=True)
class Design:
    x: Floats
    intercept: bool  # the first column is one
    offset: Floats
    strata: Ints
    unseen: Mask  # rows with a level that the training rows lack

    def take(self, rows: slice | Ints | Mask) -> "Design":
        return Design(self.x[rows], self.intercept, self.offset[rows], self.strata[rows], self.unseen[rows])

    def linear(self, coefficients: Floats) -> Floats:
        """Without the offset. Summed row by row, so that identical rows tie exactly."""
        linear: Floats = (self.x * coefficients).sum(axis=1)
        return linear


@dataclass
class Designer:
    terms: Terms
    survival: bool
    lane: Executor
    borrowed: dict[str, None] = field(default_factory=dict)  # the variables that R had to work out

    def design(self, columns: Mapping[str, Column], rows: int, training: int) -> Design:
        """For all the rows, with levels, bases and imputed values learnt from the first `training`."""
        filled = {name: _imputed(column, training) for name, column in columns.items()}
        value = cache(lambda node: self.value(node, filled, rows, training))
        intercept = self.terms.intercept and not self.survival
        blocks, unseen = [np.ones((rows, int(intercept)))], np.zeros(rows, bool)
        spans_one = self.terms.intercept or self.survival
        for index, term in enumerate(self.terms.terms):
            if len(term) == 1 and is_call(term[0], "strata"):
                continue
            block = np.ones((rows, 1))
            for node in term:
                own = value(node)
                if own.type == "numeric":
                    coded = own.values.reshape(rows, -1)
                else:
                    contrasts = spans_one and self.terms.has_margin(index, node)
                    # coxph keeps a column for a level that no row has, and lm does not.
                    coded, new = _coded(own, training, contrasts, keep_levels=self.survival and training == rows)
                    spans_one, unseen = True, unseen | new
                block = (coded[:, :, None] * block[:, None, :]).reshape(rows, -1)
            blocks.append(block)
        offset = sum((value(each).values for each in self.terms.offsets), np.zeros(rows))
        return Design(np.hstack(blocks), intercept, offset, self.strata(columns, rows, training), unseen)

    def strata(self, columns: Mapping[str, Column], rows: int, training: int) -> Ints:
        filled = {name: _imputed(columns[name], training) for each in self.terms.strata for name in names_in(each)}
        keys = [self.value(each, filled, rows, training).values for each in self.terms.strata]
        if not keys:
            return np.zeros(rows, np.intp)
        return np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel()

    def value(self, node: Node, columns: Mapping[str, Column], rows: int, training: int) -> Column:
        try:
            return variable(node, columns, rows, training)
        except UntranslatedError:
            self.borrowed[source(node)] = None
            read = {name: columns[name] for name in names_in(node)}
            return self.lane.submit(in_r.variable, source(node), read, rows, training).result()


def _imputed(column: Column, training: int) -> Column:
    gaps = np.isnan(column.values)
    if not gaps.any():
        return column
    known = column.values[:training][~gaps[:training]]
    distinct, counts = np.unique(known, return_counts=True)
    fill = distinct[counts.argmax()] if column.levels or len(distinct) <= _FEW_VALUES else np.median(known)
    return replace(column, values=np.where(gaps, fill, column.values))


def _coded(factor: Column, training: int, contrasts: bool, *, keep_levels: bool) -> tuple[Floats, Mask]:
    """The factor's columns, and the rows whose level is new."""
    seen = np.arange(2) if factor.type == "logical" else np.unique(factor.values[:training])
    levels = np.arange(len(factor.levels)) if keep_levels and factor.levels else seen
    indicators = (factor.values[:, None] == levels).astype(float)
    if contrasts and factor.type == "ordered" and len(levels) > 1:
        indicators = indicators @ orthogonal_polynomials(np.arange(float(len(levels))), len(levels) - 1, len(levels))
    elif contrasts:
        indicators = indicators[:, 1:]
    return indicators, ~np.isin(factor.values, seen)
