"""The one description of a report's content, from which every format is written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from string import ascii_lowercase
from typing import TYPE_CHECKING, ClassVar, Literal, TypeVar

if TYPE_CHECKING:
    from .charts.sheet import Sheet

TEXT_WIDTH = 170.0  # millimetres, on A4 and Letter alike
_SHORT_TABLE = 12


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: str
    style: Literal["body", "equation"] = "body"


@dataclass(frozen=True)
class Items:
    kind: ClassVar[str] = "items"
    items: Sequence[str]
    style: Literal["bullets", "warnings", "references"] = "bullets"
    title: str = ""


@dataclass(frozen=True)
class Cell:
    text: str = ""
    note: str | None = None  # becomes a lettered footnote
    strong: bool = False
    indented: bool = False
    padding: str = ""  # the spaces that line its decimal point up with the column's


@dataclass(frozen=True)
class Column:
    header: str
    numeric: bool = True
    width: float = 0  # per cent


Row = Sequence[Cell]  # one cell alone is the heading of the rows below it


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    name: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    note: str = ""
    number: int = 0
    label: str = ""

    @cached_property
    def footnotes(self) -> dict[str, str]:
        """Each distinct note, with its letter."""
        notes = dict.fromkeys(cell.note for row in self.rows for cell in row if cell.note)
        return {note: ascii_lowercase[index % 26] * (index // 26 + 1) for index, note in enumerate(notes)}

    @property
    def groups(self) -> list[Sequence[Row]]:
        """The rows, cut before each bold heading. A page breaks between groups, so no row loses its heading."""
        starts = [index for index, row in enumerate(self.rows) if index == 0 or (len(row) == 1 and row[0].strong)]
        return [self.rows[start:end] for start, end in pairwise([*starts, len(self.rows)])]

    @property
    def short(self) -> bool:
        """It stays on one page."""
        return len(self.rows) <= _SHORT_TABLE


@dataclass(frozen=True, eq=False)
class Figure:
    kind: ClassVar[str] = "figure"
    name: str
    caption: str
    draw: Callable[["Sheet"], None]
    note: str = ""
    panels: Sequence["Figure"] = ()  # each as a figure of its own, for export
    number: int = 0
    label: str = ""


Block = Heading | Paragraph | Items | Table | Figure
Kind = TypeVar("Kind", Table, Figure)


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    language: str
    title: str
    subtitle: str
    authors: str
    logo: str | None
    paper: str
    sections: Sequence[Section]

    def every(self, kind: type[Kind]) -> Iterator[Kind]:
        return (block for section in self.sections for block in section.blocks if isinstance(block, kind))
