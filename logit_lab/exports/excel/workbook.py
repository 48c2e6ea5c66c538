"""The report as a workbook: the calculator, a summary, and a sheet of tables for each section."""

import io
import math
import re

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from logit_lab.analysis import Analysis
from logit_lab.exports.contents import Report, is_numeric, report_of
from logit_lab.exports.excel.calculator import obstacle, write_calculator
from logit_lab.exports.excel.styles import Styles, fit_to_page, put
from logit_lab.grid import P_VALUE, Grid, cell_text

_SUMMARY_WIDTH = 110
_WIDEST_COLUMN = 60


def build(analysis: Analysis) -> bytes:
    report, file = report_of(analysis), io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        styles, calculator = Styles(book), book.add_worksheet("Calculator")
        summary = book.add_worksheet("Summary")
        _write_summary(summary, styles, report)
        for section in report.sections:
            if section.grids:
                _write_grids(book.add_worksheet(section.title), styles, section.grids)
        write_calculator(book, calculator, styles, analysis.model)
        if obstacle(analysis.model):
            summary.activate()
    return file.getvalue()


def _write_summary(sheet: Worksheet, styles: Styles, report: Report) -> None:
    fit_to_page(sheet, landscape=False)
    sheet.set_column(0, 0, _SUMMARY_WIDTH)
    lines = [(report.title, "title"), (report.subtitle, "note")]
    for section in report.sections:
        texts = [*section.warnings, *section.paragraphs, *section.points]
        if texts:
            lines += [("", "plain"), (section.title, "heading")]
            lines += [(text, "paragraph") for text in texts]
    for row, (text, style) in enumerate(lines):
        put(sheet, row, 0, text, styles(style))


def _write_grids(sheet: Worksheet, styles: Styles, grids: list[Grid]) -> None:
    """One below the other."""
    fit_to_page(sheet)
    widths: dict[int, int] = {}
    for grid in grids:
        for i, (name, texts) in enumerate(grid.texts().items()):
            longest = max([min(len(name), 22), *map(len, texts)]) + 3
            widths[i] = min(max(widths.get(i, 12), longest), _WIDEST_COLUMN)
    for i, width in widths.items():
        sheet.set_column(i, i, width)

    row = 0
    for grid in grids:
        put(sheet, row, 0, grid.title, styles("heading"))
        for i, (name, cells) in enumerate(grid.columns.items()):
            align = "right" if is_numeric(cells) else "left"
            put(sheet, row + 1, i, name, styles("header", align=align))
            for at, cell in enumerate(cells, row + 2):
                spec = _number_format(cell, grid.formats.get(name, ""))
                put(sheet, at, i, cell, styles("paragraph", align=align, num_format=spec))
        row += 2 + max(map(len, grid.columns.values()), default=0)
        if grid.note:
            style = styles("note", text_wrap=True)
            if len(widths) > 1:
                sheet.merge_range(row, 0, row, len(widths) - 1, "", style)
            put(sheet, row, 0, grid.note, style)
            # A merged cell does not grow to fit its text.
            sheet.set_row(row, 14 * math.ceil(len(grid.note) / sum(widths.values())) + 2)
        row += 2


def _number_format(cell: object, spec: str) -> str:
    """Excel's way to show this cell as the pages do, while it holds all its digits."""
    if cell is None or isinstance(cell, str):
        return "General"
    if spec == P_VALUE:
        return '[<0.001]"<0.001";0.000'
    text = cell_text(cell, spec)
    decimals = re.search(r"\.\d+", text)
    digits = "#,##0" if "," in text else "0"
    digits += "." + "0" * (len(decimals[0]) - 1) if decimals else ""
    return digits + "E+00" * ("e" in text) + "%" * text.endswith("%")
