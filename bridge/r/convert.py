"""Explicit conversion between Python and R. Arrays are always copied, as R may free its memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from rpy2 import rinterface as ri

from ..core.dataset import Column

_TYPES = ri.RTYPES
_INTEGER_NA = np.iinfo(np.int32).min


def to_r(value: Any) -> Any:
    """Arrays and scalars become vectors, a list of text a character vector, other lists and dicts lists."""
    if isinstance(value, np.ndarray):
        return _array_to_r(value)
    if isinstance(value, ri.Sexp):
        return value
    if value is None:
        return ri.NULL
    if isinstance(value, str):
        return ri.StrSexpVector([value])
    if isinstance(value, bool | np.bool_):
        return ri.BoolSexpVector([bool(value)])
    if isinstance(value, int | float | np.number):
        return ri.FloatSexpVector([float(value)])
    if isinstance(value, bytes):
        return ri.ByteSexpVector.from_memoryview(memoryview(value))
    if isinstance(value, Column):
        return _column_to_r(value)
    if isinstance(value, Mapping):
        named = ri.ListSexpVector([to_r(each) for each in value.values()])
        if value:
            named.do_slot_assign("names", ri.StrSexpVector(list(value)))
        return named
    if value and all(isinstance(each, str) for each in value):
        return ri.StrSexpVector(list(value))
    return ri.ListSexpVector([to_r(each) for each in value])


def from_r(value: Any) -> Any:
    """Vectors become arrays even at length one, text a list, a named list a dict. An integer NA becomes NaN.

    Attributes are dropped, apart from a numeric matrix's shape. An environment stays an opaque handle.
    """
    kind = value.typeof
    if kind == _TYPES.REALSXP:
        return _copy(value, np.float64)
    if kind in (_TYPES.INTSXP, _TYPES.LGLSXP):
        integers = _copy(value, np.int32)
        if integers.size and integers.min() == _INTEGER_NA:
            return np.where(integers == _INTEGER_NA, np.nan, integers)
        return integers.astype(bool) if kind == _TYPES.LGLSXP else integers
    if kind == _TYPES.STRSXP:
        return [None if each is ri.NA_Character else each for each in value]
    if kind == _TYPES.VECSXP:
        items = [from_r(each) for each in value]
        try:
            return dict(zip(value.do_slot("names"), items, strict=True))  # `names` would call R
        except LookupError:
            return items
    if kind == _TYPES.RAWSXP:
        return np.array(value).tobytes()
    return None if kind == _TYPES.NILSXP else value


def _copy(vector: Any, dtype: type) -> np.ndarray[Any, Any]:
    return np.array(vector.memoryview()) if len(vector) else np.empty(0, dtype)


def _array_to_r(array: np.ndarray[Any, Any]) -> Any:
    flat = array.ravel(order="F")
    if array.dtype.kind == "f":
        vector = ri.FloatSexpVector.from_memoryview(memoryview(np.ascontiguousarray(flat, np.float64)))
    else:
        kind = ri.BoolSexpVector if array.dtype.kind == "b" else ri.IntSexpVector
        vector = kind.from_memoryview(memoryview(np.ascontiguousarray(flat, np.int32)))
    if array.ndim > 1:
        vector.do_slot_assign("dim", ri.IntSexpVector(array.shape))
    return vector


def _column_to_r(column: Column) -> Any:
    if column.type == "numeric":
        return _array_to_r(column.values)
    codes = column.values if column.type == "logical" else column.values + 1
    integers = memoryview(np.where(np.isnan(codes), _INTEGER_NA, codes).astype(np.int32))
    if column.type == "logical":
        return ri.BoolSexpVector.from_memoryview(integers)
    factor = ri.IntSexpVector.from_memoryview(integers)
    factor.do_slot_assign("levels", ri.StrSexpVector(column.levels))
    # Assigning the slot would not mark it as an object, and R's methods would take it for integers.
    return ri.baseenv["class<-"](factor, to_r(["ordered", "factor"] if column.type == "ordered" else ["factor"]))
