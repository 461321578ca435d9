"""Finds columns by the names that a study gives them."""

import re
from collections import defaultdict
from collections.abc import Collection

from ..core.errors import InputError, suggest
from .spelling import fold, listed

_RESERVED = re.compile(r"\.(y|time|weights|unit|cluster|\.\.|\.\d+)?")


class Header:
    """A name matches exactly or, failing that, in another letter case, character width or spacing."""

    def __init__(self, source: str, names: list[str]) -> None:
        self.source, self.names = source, names
        self._by_folded: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            if name:
                self._by_folded[fold(name)].append(position)

    def find(self, name: str) -> int | None:
        alike = self._by_folded.get(fold(name), [])
        found = [position for position in alike if self.names[position] == name] or alike
        if len(found) > 1:
            places = " and ".join(f'column {position + 1} ("{self.names[position]}")' for position in found[:3])
            raise InputError(f'"{name}" is a duplicate name in {self.source}: it fits {places}. Rename one of them.')
        return found[0] if found else None

    def position(self, name: str) -> int:
        found = self.find(name)
        if found is None:
            named = [each for each in self.names if each]
            hint = suggest(name, named) or f" Its columns are {listed(named)}."
            raise InputError(f'{self.source} has no column "{name}".{hint}')
        return found


class ColumnKeys:
    """Gives each column one key: the first spelling that the study uses, so terms are named as they were typed."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._keys: dict[int, str] = {}
        self.positions: dict[str, int] = {}

    def key(self, name: str) -> str:
        if name in self.positions:
            return name
        position = self._header.position(name)
        if position not in self._keys:
            if _RESERVED.fullmatch(name):
                raise InputError(f'The column name "{name}" is reserved. Rename the column.')
            self._keys[position], self.positions[name] = name, position
        return self._keys[position]

    def has_exactly(self, name: str) -> bool:
        return name in self._header.names

    def all_but(self, left_out: Collection[str]) -> list[str]:
        return [key for name in self._header.names if name and (key := self.key(name)) not in left_out]
