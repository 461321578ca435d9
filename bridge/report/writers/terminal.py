"""A short document for the terminal. All text goes through `Text`, so none of it is read as markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table as Grid
from rich.text import Text

from ..document import Block, Cell, Document, Items, Paragraph, Table
from ..text import spans

_NARROWEST_NAMES = 10
# A run of Latin text or one other character, with the brackets and stops that must stay beside it.
_UNBREAKABLE = re.compile(r"[（“]*(?:[!-~\u00a0-\u2019\u202f−]+|.)[，。、；：）”]* *")


@dataclass(frozen=True)
class _Prose:
    """Rich breaks lines only at spaces, of which Chinese has few."""

    text: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        breaks, used = [], 0
        for piece in _UNBREAKABLE.finditer(self.text.plain):
            if used and used + cell_len(piece[0].rstrip()) > options.max_width:
                breaks.append(piece.start())
                used = 0
            used += cell_len(piece[0])
        for line in self.text.divide(breaks):
            line.rstrip()
            yield line


def renderable(document: Document) -> RenderableType:
    blocks = [Group(*_lines(block)) for section in document.sections for block in section.blocks]
    return Group(*[part for block in blocks for part in (Text(), block)][1:])


def _text(text: str, style: str = "") -> Text:
    return Text.assemble(*((span.text, "bold" if "b" in span.tags else "") for span in spans(text)), style=style)


def _lines(block: Block) -> Iterator[RenderableType]:
    match block:
        case Paragraph():
            yield _Prose(_text(block.text))
        case Items():
            style = "yellow" if block.style == "warnings" else ""
            if block.title:
                yield _text(block.title, f"bold {style}")
            items = Grid.grid(padding=(0, 1))
            items.add_column()
            items.add_column(overflow="fold")
            for item in block.items:
                items.add_row("•", _Prose(_text(item, style)))
            yield items
        case Table():
            yield _text(block.caption, "bold")
            yield _Table(block)
            for note, letter in block.footnotes.items():
                yield _Prose(Text.assemble((f"[{letter}] ", "dim"), _text(note)))


@dataclass(frozen=True)
class _Table:
    table: Table

    def _shown(self, cell: Cell) -> Text:
        text = Text(" " * (len(cell.padding) + cell.indented)) + _text(cell.text)
        text.stylize("bold" if cell.strong else "")
        return text + Text(f" [{self.table.footnotes[cell.note]}]", "dim") if cell.note else text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Numbers keep to one line, unless that leaves the names no room."""
        headers = [_text(column.header) for column in self.table.columns]
        rows = [list(map(self._shown, row)) for row in self.table.rows]
        widths = {
            index: max(map(cell_len, [*headers[index].plain.split(), *(row[index].plain for row in rows if row[1:])]))
            for index, column in enumerate(self.table.columns)
            if column.numeric
        }
        left = options.max_width - sum(widths.values()) - 2 * len(headers)
        roomy = left >= _NARROWEST_NAMES * (len(headers) - len(widths))
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index, header in enumerate(headers):
            grid.add_column(header, overflow="fold", width=widths.get(index) if roomy else None)
        for row in rows:
            grid.add_row(*row)
        yield grid
