"""A document as a Word file, with real styles and editable three-line tables."""

from base64 import b64decode
from io import BytesIO
from itertools import accumulate

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor
from docx.table import _Cell as WordCell
from docx.text.paragraph import Paragraph as WordParagraph
from markupsafe import Markup

from ..document import TEXT_WIDTH, Block, Cell, Document, Figure, Heading, Items, Paragraph, Table
from ..edition import Edition
from ..text import Words, one_line, spans
from .figures import image

_PAPER = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}
_LOGO_TYPES = ("data:image/png;base64", "data:image/jpeg;base64")  # Word takes no SVG
_STYLES = {  # points: size, space before, space after; and whether bold
    "Normal": (10.5, 0, 6, False),
    "Title": (18, 0, 4, True),
    "Subtitle": (10.5, 0, 6, False),
    "Heading 1": (13, 16, 6, True),
    "Heading 2": (11, 10, 4, True),
    "Caption": (9.5, 10, 4, False),
    "Table Text": (8, 1.5, 1.5, False),
    "Table Note": (7.5, 3, 8, False),
    "Reference": (9, 0, 2, False),
}


def render(edition: Edition) -> bytes:
    document, file = edition.document, docx.Document()
    _set_up(file, document)
    _title(file, document)
    for section in document.sections:
        _paragraph(file, section.title, "Heading 1")
        for block in section.blocks:
            _block(file, block, edition)
    content = BytesIO()
    file.save(content)
    return content.getvalue()


def _element(tag: str, **attributes: str) -> BaseOxmlElement:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _set_up(file: WordFile, document: Document) -> None:
    words, page = Words(document.language), file.sections[0]
    width, height = _PAPER[document.paper]
    page.page_width, page.page_height = Mm(width), Mm(height)
    page.left_margin = page.right_margin = Mm((width - TEXT_WIDTH) / 2)
    page.top_margin = page.bottom_margin = Mm(22)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_element("fldSimple", instr="PAGE"))
    for name, (size, before, after, bold) in _STYLES.items():
        style = file.styles[name] if name in file.styles else file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        properties = style.element.get_or_add_rPr()
        properties.clear()  # the default styles take a theme's fonts and colours
        style.font.name, style.font.size, style.font.bold = "Times New Roman", Pt(size), bold
        style.font.color.rgb = RGBColor(0, 0, 0)
        properties.rFonts.set(qn("w:eastAsia"), "SimHei" if bold else "SimSun")
        properties.append(_element("lang", val=words("format.word_language"), eastAsia="zh-CN"))
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.15 if name == "Normal" else 1.0
    about = file.core_properties
    # Word's limit for a property is 255 characters.
    about.title, about.author, about.comments = one_line(document.title)[:255], one_line(document.authors)[:255], ""


def _write(paragraph: WordParagraph, text: str, *, strong: bool = False) -> None:
    for span in spans(text):
        if not span.text:
            continue
        font = paragraph.add_run(span.text).font
        if strong or "b" in span.tags:
            font.bold = True
        for tag, effect in (("i", "italic"), ("sup", "superscript"), ("sub", "subscript")):
            if tag in span.tags:
                setattr(font, effect, True)


def _paragraph(file: WordFile, text: str, style: str = "Normal", *, with_next: bool | None = None) -> WordParagraph:
    paragraph = file.add_paragraph(style=style)
    paragraph.paragraph_format.keep_with_next = with_next
    _write(paragraph, text)
    return paragraph


def _title(file: WordFile, document: Document) -> None:
    if document.logo and document.logo.startswith(_LOGO_TYPES):
        file.add_picture(BytesIO(b64decode(document.logo.partition(",")[2])), height=Mm(14))
    _paragraph(file, document.title, "Title")
    for line in filter(None, (document.authors, document.subtitle)):
        _paragraph(file, line, "Subtitle")


def _caption(file: WordFile, block: Table | Figure, *, with_next: bool) -> None:
    _paragraph(file, Markup("<b>{}</b> {}").format(block.label, block.caption), "Caption", with_next=with_next)


def _block(file: WordFile, block: Block, edition: Edition) -> None:
    match block:
        case Heading():
            _paragraph(file, block.text, "Heading 2")
        case Paragraph():
            paragraph = _paragraph(file, block.text)
            if block.style == "equation":
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        case Items(style="references"):
            for number, item in enumerate(block.items, 1):
                indent = _paragraph(file, Markup("{}.\t{}").format(number, item), "Reference").paragraph_format
                indent.left_indent, indent.first_line_indent = Mm(7), Mm(-7)
        case Items():
            if block.title:
                _paragraph(file, Markup("<b>{}</b>").format(block.title), with_next=True)
            for item in block.items:
                _paragraph(file, item, "List Bullet")
        case Table():
            _caption(file, block, with_next=True)
            _table(file, block)
            footnotes = (Markup("<sup>{}</sup> {}").format(letter, note) for note, letter in block.footnotes.items())
            _paragraph(file, Markup("<br>").join(filter(None, [block.note, *footnotes])), "Table Note")
        case Figure():
            holder = _paragraph(file, "", with_next=True)
            holder.alignment = WD_ALIGN_PARAGRAPH.CENTER
            content = BytesIO(image(edition, block, "png", dpi=300))
            picture = holder.add_run().add_picture(content, width=Mm(edition.sheet(block).width))
            picture._inline.docPr.set("descr", one_line(block.caption))
            _caption(file, block, with_next=bool(block.note))
            _paragraph(file, block.note, "Table Note")


def _rules(cell: WordCell, eighths_of_a_point: dict[str, int]) -> None:
    borders = _element("tcBorders")
    for side, size in eighths_of_a_point.items():
        borders.append(_element(side, val="single", sz=str(size), color="000000"))
    cell._tc.get_or_add_tcPr().append(borders)


def _table(file: WordFile, table: Table) -> None:
    grid = file.add_table(0, len(table.columns))
    margins = _element("tblCellMar")
    margins.extend(_element(side, w="40", type="dxa") for side in ("left", "right"))
    grid._tbl.tblPr.insert_element_before(margins, "w:tblLook")
    for column, word_column in zip(table.columns, grid.columns, strict=True):
        word_column.width = Mm(TEXT_WIDTH * column.width / 100)
    style = file.styles["Table Text"].style_id
    rows = [[Cell(column.header, strong=True) for column in table.columns], *table.rows]
    group_ends = set(accumulate(map(len, table.groups)))
    for index, row in enumerate(rows):
        word_row = grid.add_row()
        flags = ("cantSplit", "tblHeader") if index == 0 else ("cantSplit",)
        word_row._tr.get_or_add_trPr().extend(map(_element, flags))
        word_cells = word_row.cells
        if len(row) == 1:
            word_cells[0].merge(word_cells[-1])
        for cell, word_cell in zip(row, word_cells, strict=False):
            paragraph = word_cell.paragraphs[0]
            paragraph._p.style = style  # by id: looking a style up by name takes a millisecond a cell
            if table.short or index == 0 or len(row) == 1 or (len(group_ends) > 1 and index not in group_ends):
                paragraph.paragraph_format.keep_with_next = True
            if cell.indented:
                paragraph.paragraph_format.left_indent = Mm(3)
            _write(paragraph, cell.padding + cell.text, strong=cell.strong)
            if cell.note:
                _write(paragraph, Markup("<sup> {}</sup>").format(table.footnotes[cell.note]))
            if index in (0, len(table.rows)):
                _rules(word_cell, {"top": 10, "bottom": 5} if index == 0 else {"bottom": 10})
