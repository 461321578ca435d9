"""One column of a table, read as numbers, as truth values or as text."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..core.arrays import Floats, Ints, Mask
from ..core.data_options import ReadOptions
from ..core.dataset import Column
from ..core.errors import InputError
from .numbers import Numbers, matches, parse_numbers, plain_numbers
from .spelling import PADDING, as_text, brief, fold
from .table import Table

# What programs write for a missing value. In a text file these are missing in any column.
WRITTEN_MISSING = r"n/?a|#n/a|<na>|nan|null|\\n|#(?:div/0!|value!|null!|ref!|num!|name\?)"
# What people write. Among words these may be real levels, such as a negative test's "-".
_TYPED_MISSING = r"none|missing|unknown|n\.a\.|\.|\?|？|/|[-–—－]+|缺失|未知|不详|未查|未测"
_TRUTH = {"true": 1.0, "t": 1.0, "false": 0.0, "f": 0.0}
_COMMON_MISSING = pa.array(["", "NA"], pa.large_string())
_NULL = pa.scalar(None, pa.large_string())


class Cells:
    def __init__(self, table: Table, position: int, name: str, options: ReadOptions) -> None:
        self.table, self.name, self.options = table, name, options
        self._position = position
        self.value_labels = table.value_labels.get(position, {})
        own = [codes for column, codes in options.missing_by_column.items() if fold(column) == fold(name)]
        self.missing_codes = [as_text(value) for codes in (options.missing_values, *own) for value in codes]

    def __str__(self) -> str:
        return f'The column "{self.name}"'

    @cached_property
    def series(self) -> pd.Series:
        return self.table.cells(self._position)

    @property
    def stores_numbers(self) -> bool:
        return not self.table.is_text and self.series.dtype.kind in "fiu"

    def holds(self, row: int) -> str:
        """The start of an error about one cell."""
        return f'{self} holds "{self.text_at(row)}" in {self.table.place(row)}'

    def text_at(self, row: int) -> str:
        return brief(as_text(self.series.iloc[row : row + 1].tolist()[0]))

    def quick_numbers(self) -> Floats | None:
        """The column as numbers, where that takes no judgement."""
        values = None
        if self.stores_numbers:
            plain = isinstance(self.series.dtype, np.dtype)
            values = self.series.to_numpy(np.float64) if plain else self.series.to_numpy(np.float64, na_value=np.nan)
        elif self.table.text and (self.options.decimal or self.table.decimal_seen) != ",":
            text = self.table.text(self._position)
            if (values := plain_numbers(text)) is None:
                values = plain_numbers(pc.if_else(pc.is_in(text, _COMMON_MISSING), _NULL, text))
        return None if values is None else self._without_codes(np.ascontiguousarray(values))

    def numbers(self) -> tuple[Floats, Mask]:
        """The numbers, and the rows whose text is neither a number nor missing."""
        if (quick := self.quick_numbers()) is not None:
            return quick, np.zeros(len(quick), bool)
        if self.parsed.doubtful is not None:
            raise InputError(
                f"{self.holds(self.first_row(self.parsed.doubtful))}, where the mark could be a decimal point or "
                'could group thousands. Set decimal = "." or decimal = "," in [data]; if these are codes, '
                f"declare {self.declaration('categorical')}."
            )
        values = self.parsed.values
        return self._without_codes(self.by_row(values, np.nan)), self.by_row(np.isnan(values) & ~self.blank, False)

    def truths(self) -> tuple[Floats, Mask]:
        """1 and 0, and the rows that are neither true, false nor missing."""
        known = _TRUTH | {"1": 1.0, "0": 0.0}
        values = np.array([known.get(fold(as_text(text)), np.nan) for text in self.texts.to_pylist()])
        return self.by_row(values, np.nan), self.by_row(np.isnan(values) & ~self.blank, False)

    def is_logical(self) -> bool:
        if len(self.texts) > 20:
            return False
        words = {fold(text) for text in self.texts.filter(~self.blank).to_pylist()}
        return bool(words) and words <= _TRUTH.keys() and words not in ({"t"}, {"f"})

    def categories(self, real: Collection[str] = ()) -> Column:
        """Levels in the data's own order, or else by number or code point. Those in `real` are never missing."""
        texts = [as_text(text) for text in self.texts.to_pylist()]
        missing = self.unwritten | self._coded_missing
        shown = [self.level_names.get(text, text) for text in texts]
        absent = [
            (gone and text not in real) or label in self.missing_codes
            for text, label, gone in zip(texts, shown, missing, strict=True)
        ]
        order = [at for at in range(len(texts)) if not absent[at]]
        if not isinstance(self.series.dtype, pd.CategoricalDtype):
            numbers = self.parsed.values
            by_number = not np.isnan(numbers[order]).any()
            order.sort(key=lambda at: (numbers[at] if by_number else 0, texts[at]))
        levels = {level: float(code) for code, level in enumerate(dict.fromkeys(shown[at] for at in order))}
        codes = np.array([np.nan if gone else levels[level] for level, gone in zip(shown, absent, strict=True)])
        ordered = getattr(self.series.dtype, "ordered", False)
        return Column(self.by_row(codes, np.nan), "ordered" if ordered else "categorical", tuple(levels))

    def identities(self) -> Column:
        """A number for each distinct id. A missing-value code such as 999 is somebody's id too."""
        if self.stores_numbers:
            codes = pd.factorize(self.series)[0]
            return Column(np.where(codes < 0, np.nan, codes))
        return Column(self.by_row(np.where(self._written_blank, np.nan, np.arange(len(self.texts))), np.nan))

    def declaration(self, column_type: str) -> str:
        return f'types = {{ "{self.name}" = "{column_type}" }}'

    @cached_property
    def level_names(self) -> dict[str, str]:
        """Value labels by their code as text. Codes that share a label stay apart."""
        labels = {as_text(code): as_text(label) or as_text(code) for code, label in self.value_labels.items()}
        uses = Counter(labels.values())
        return {code: label if uses[label] == 1 else f"{label} ({code})" for code, label in labels.items()}

    @property
    def texts(self) -> pa.Array:
        """The distinct values. The properties below have one entry for each of them."""
        return self._encoded[1]

    @cached_property
    def parsed(self) -> Numbers:
        return parse_numbers(self.texts, "." if self.stores_numbers else self.options.decimal, self.table.decimal_seen)

    @cached_property
    def unwritten(self) -> Mask:
        """Missing even among words. A format with types has a missing value of its own, so its "NA" is real."""
        return matches(self.texts, f"|{WRITTEN_MISSING}" if self.table.is_text else "")

    @cached_property
    def blank(self) -> Mask:
        """Missing among numbers."""
        return self._written_blank | self._coded_missing

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self._encoded[0] + 1, minlength=len(self.texts) + 1)[1:]

    def by_row(self, by_text: np.ndarray, otherwise: float | bool) -> np.ndarray:
        return np.asarray(np.append(by_text, np.array(otherwise))[self._encoded[0]])

    def first_row(self, text: int) -> int:
        return int((self._encoded[0] == text).argmax())

    @cached_property
    def _written_blank(self) -> Mask:
        return matches(self.texts, f"|{WRITTEN_MISSING}|{_TYPED_MISSING}")

    @cached_property
    def _coded_missing(self) -> Mask:
        if not self.missing_codes:
            return np.zeros(len(self.texts), bool)
        by_text = pc.is_in(self.texts, pa.array(self.missing_codes, self.texts.type)).to_numpy(zero_copy_only=False)
        return np.asarray(by_text | np.isin(self.parsed.values, self._missing_numbers))

    @cached_property
    def _missing_numbers(self) -> Floats:
        return parse_numbers(pa.array(self.missing_codes, pa.string()), ".", None).values

    def _without_codes(self, values: Floats) -> Floats:
        return np.where(np.isin(values, self._missing_numbers), np.nan, values) if self.missing_codes else values

    @cached_property
    def _encoded(self) -> tuple[Ints, pa.Array]:
        """Each row's position in the distinct values, or -1."""
        if self.table.text:
            encoded = self.table.text(self._position).dictionary_encode()
            return encoded.indices.to_numpy(), encoded.dictionary
        try:
            if isinstance(self.series.dtype, pd.CategoricalDtype):
                codes, distinct = self.series.cat.codes.to_numpy(np.int64), self.series.cat.categories
            else:
                codes, distinct = pd.factorize(self.series)
            texts = pa.array([self._stored_text(value) for value in distinct.tolist()], pa.large_string())
        except (TypeError, UnicodeError):
            raise InputError(f"{self} does not hold one number or text for each row.") from None
        return np.asarray(codes), pc.utf8_trim(texts, PADDING)

    def _stored_text(self, value: object) -> str:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        if isinstance(value, float) and not value.is_integer() and not self.stores_numbers:
            return repr(value).replace(".", self.options.decimal or ".")  # among text, a number keeps every digit
        return as_text(value)
