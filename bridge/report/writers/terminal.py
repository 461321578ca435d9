"""A short document for the terminal. All text goes through `Text`, so none of it is read as markup."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from ..document import Block, Cell, Document, Items, Paragraph, Table
from ..text import spans


def renderable(document: Document) -> RenderableType:
    blocks = [Group(*_lines(block)) for section in document.sections for block in section.blocks]
    return Group(*[part for block in blocks for part in (Text(), block)][1:])


def _text(text: str, style: str = "") -> Text:
    return Text.assemble(*((span.text, "bold" if "b" in span.tags else "") for span in spans(text)), style=style)


def _lines(block: Block) -> Iterator[RenderableType]:
    match block:
        case Paragraph():
            yield _text(block.text)
        case Items():
            style = "yellow" if block.style == "warnings" else ""
            if block.title:
                yield _text(block.title, f"bold {style}")
            items = Grid.grid(padding=(0, 1))
            items.add_column()
            items.add_column(overflow="fold")
            for item in block.items:
                items.add_row("•", _text(item, style))
            yield items
        case Table():
            yield _text(block.caption, "bold")
            yield _grid(block)
            for note, letter in block.footnotes.items():
                yield Text(f"[{letter}] ", "dim") + _text(note)


def _grid(table: Table) -> Grid:
    def shown(cell: Cell) -> Text:
        text = Text(" " * (len(cell.padding) + cell.indented)) + _text(cell.text)
        text.stylize("bold" if cell.strong else "")
        return text + Text(f" [{table.footnotes[cell.note]}]", "dim") if cell.note else text

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in table.columns:
        grid.add_column(_text(column.header), overflow="fold")
    for row in table.rows:
        grid.add_row(*map(shown, row), style="bold" if len(row) == 1 else "")
    return grid
