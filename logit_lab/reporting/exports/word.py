"""The report as a Word file, with tables and figures styled and numbered as journals ask."""

import io
import re
from datetime import UTC, datetime
from itertools import count
from typing import Any

from docx import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt, RGBColor

from logit_lab.reporting.exports.contents import PrintedTable, Report
from logit_lab.reporting.figures.journal import chart_file, lacks_font
from logit_lab.reporting.figures.style import Chart

_FONT = "Times New Roman"
_TEXT_WIDTH = Cm(16.6)
_LETTER, _CELL_PADDING = Pt(5.2), Pt(13)
# A table of up to this many rows is kept on one page.
_SHORT_TABLE = 25
_NO_FONT = (
    " Some letters show as boxes, because the computer that drew this has no font for them. "
    "Install one there, such as Noto Sans."
)
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write(report: Report) -> bytes:
    """The Word report's bytes."""
    document = _blank_document()
    document.core_properties.title = _writable(report.title)

    def add(text: str, style: str | None = None) -> Any:
        return document.add_paragraph(_writable(text), style)

    add(report.title, "Title")
    add(report.subtitle, "Table Note")
    number, figure_numbers, charts = 0, count(1), report.charts(True)
    for section in report.sections:
        _orient(document, landscape=False)
        add(section.title, "Heading 1")
        for text in section.prose:
            add(text)
        for text in section.points:
            add(text, "List Bullet")
        for table in map(PrintedTable.of, section.grids):
            number += 1
            _orient(document, landscape=sum(_needed_widths(table)[0]) > _TEXT_WIDTH)
            add(f"Table {number}. {table.title}", "Caption")
            _add_table(document, table)
            note = add("", "Table Note")
            if table.note:
                note.add_run("Note. ").italic = True
                note.add_run(_writable(table.note))
        for chart in charts.get(section.key, []):
            _add_figure(document, chart, next(figure_numbers))
        if section.equation:
            add("The equation", "Caption")
            add(section.equation, "Table Note")
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _add_figure(document: Any, chart: Chart, number: int) -> None:
    _orient(document, landscape=False)
    title = _writable(chart.formal.get(chart.title, chart.title))
    document.add_paragraph(f"Figure {number}. {title}", "Caption")
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    picture = paragraph.add_run().add_picture(io.BytesIO(chart_file(chart, "png")))
    picture._inline.docPr.set("descr", title)
    note = document.add_paragraph("", "Table Note")
    note.add_run("Note. ").italic = True
    note.add_run(_writable(chart.caption + _NO_FONT * lacks_font(chart)))


def _writable(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _blank_document() -> Any:
    document = Document()
    properties, page = document.core_properties, document.sections[0]
    properties.author, properties.comments = "Logit Lab", ""
    properties.created = properties.modified = datetime.now(UTC)
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm((21 - _TEXT_WIDTH.cm) / 2)
    for name in ("Table Text", "Table Number", "Table Note"):
        document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    for name, (size, before, after) in {
        "Normal": (11, 0, 8),
        "Title": (18, 0, 4),
        "Heading 1": (13, 16, 6),
        "Caption": (11, 10, 4),
        "Table Text": (9.5, 2, 2),
        "Table Number": (9.5, 2, 2),
        "Table Note": (9, 4, 8),
    }.items():
        style = document.styles[name]
        # Theme fonts would outrank the named one, and the title comes with a blue rule.
        for element in style.element.xpath(".//w:rFonts | .//w:pBdr"):
            element.getparent().remove(element)
        style.font.name, style.font.size, style.font.color.rgb = _FONT, Pt(size), RGBColor(0, 0, 0)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.15 if name == "Normal" else 1
    document.styles["Caption"].paragraph_format.keep_with_next = True
    document.styles["Table Number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    return document


def _add_table(document: Any, printed: PrintedTable) -> None:
    """Three rules: above and below the header, and below the last row."""
    table = document.add_table(0, len(printed.header))
    table.autofit = False
    page = document.sections[-1]
    room = page.page_width - page.left_margin - page.right_margin
    for column, width in zip(table.columns, _widths(printed, room), strict=True):
        column.width = width
    styles = [
        document.styles["Table Number" if r else "Table Text"].style_id for r in printed.right
    ]
    rows = [printed.header, *printed.rows]
    for i, texts in enumerate(rows):
        row = table.add_row()
        properties = row._tr.get_or_add_trPr()
        for setting in ("cantSplit", "tblHeader")[: 2 if i == 0 else 1]:
            properties.append(parse_xml(f"<w:{setting} {nsdecls('w')}/>"))
        sides = ("top", "bottom") if i == 0 else ("bottom",) if i == len(rows) - 1 else ()
        for cell, text, style in zip(row.cells, texts, styles, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # by name, python-docx searches all styles for each cell
            paragraph.add_run(_writable(text)).bold = i == 0 or None
            if sides or i < 3 or len(rows) <= _SHORT_TABLE:
                paragraph.paragraph_format.keep_with_next = True
            if sides:
                rules = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in sides)
                borders = parse_xml(f"<w:tcBorders {nsdecls('w')}>{rules}</w:tcBorders>")
                cell._tc.get_or_add_tcPr().append(borders)


def _needed_widths(printed: PrintedTable) -> tuple[list[float], list[float]]:
    """The width of each column's longest word, and that of its longest cell."""
    least, most = [], []
    for i, name in enumerate(printed.header):
        texts = [row[i] for row in printed.rows]
        bold = 1.2 * max(map(len, name.split(" ")))
        word = min(max(bold, *map(len, " ".join(texts).split(" "))), 20)
        least.append(_LETTER * word + _CELL_PADDING)
        most.append(_LETTER * min(max(word, len(name), *map(len, texts)), 60) + _CELL_PADDING)
    return least, most


def _widths(printed: PrintedTable, room: int) -> list[int]:
    """Each column gets room for its longest word, and what is left goes to the longer texts."""
    least, most = _needed_widths(printed)
    spare = min(max(room - sum(least), 0) / max(sum(most) - sum(least), 1), 1)
    widths = [low + spare * (high - low) for low, high in zip(least, most, strict=True)]
    return [int(room * width / sum(widths)) for width in widths]


def _orient(document: Any, landscape: bool) -> None:
    """Starts a new page if the current one lies the other way."""
    if landscape != (document.sections[-1].orientation == WD_ORIENT.LANDSCAPE):
        page = document.add_section()
        page.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
        page.page_width, page.page_height = page.page_height, page.page_width
