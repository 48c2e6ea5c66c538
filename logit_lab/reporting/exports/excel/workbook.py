"""The report as a workbook: the calculator, a summary, and a sheet for each table."""

import io
import re
import textwrap

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from logit_lab.reading.names import unique_names
from logit_lab.reporting.exports.contents import Report, is_numeric
from logit_lab.reporting.exports.excel.calculator import unsupported_reason, write_calculator
from logit_lab.reporting.exports.excel.styles import Styles, fit_to_page, write_cell
from logit_lab.reporting.grid import P_VALUE, Grid, cell_text

_SUMMARY_WIDTH = 72
_WIDEST_COLUMN = 60


def write(report: Report) -> bytes:
    """The Excel report's bytes."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        styles, calculator = Styles(book), report.model and book.add_worksheet("Calculator")
        summary = book.add_worksheet("Summary")
        _write_summary(summary, styles, report)
        grids = [grid for section in report.sections for grid in section.grids]
        for grid, name in zip(grids, unique_names(list(map(_sheet_name, grids))), strict=True):
            _write_grid(book.add_worksheet(name), styles, grid)
        if report.model:
            write_calculator(book, calculator, styles, report.model)
        if report.model and unsupported_reason(report.model):
            summary.activate()
    return file.getvalue()


def _sheet_name(grid: Grid) -> str:
    """The title up to its first bracket, within Excel's rules for names."""
    words = re.split(r"[^\w ]", re.sub("“.*”", "outcome", grid.title))[0]
    return textwrap.shorten(words, 28, placeholder="") or "Table"


def _write_summary(sheet: Worksheet, styles: Styles, report: Report) -> None:
    fit_to_page(sheet, landscape=False)
    sheet.set_column(0, 0, _SUMMARY_WIDTH)
    lines = [(report.title, "title"), (report.subtitle, "note")]
    for section in report.sections:
        texts = [*section.prose, *section.points]
        if texts:
            lines += [("", "plain"), (section.title, "heading")]
            lines += [(text, "paragraph") for text in texts]
    for row, (text, style) in enumerate(lines):
        write_cell(sheet, row, 0, text, styles(style))
        sheet.set_row(row, _height(text, _SUMMARY_WIDTH) + 4)


def _write_grid(sheet: Worksheet, styles: Styles, grid: Grid) -> None:
    fit_to_page(sheet)
    write_cell(sheet, 0, 0, grid.title, styles("heading"))
    texts = grid.texts()
    widths = [min(max(map(len, [name, *texts[name]])) + 4, _WIDEST_COLUMN) for name in texts]
    for i, (name, cells) in enumerate(grid.columns.items()):
        place = {"align": "right" if is_numeric(cells) else "left", "indent": 1}
        sheet.set_column(i, i, widths[i])
        write_cell(sheet, 1, i, name, styles("header", **place))
        for row, cell in enumerate(cells, 2):
            spec = _number_format(cell, grid.formats.get(name, ""))
            write_cell(sheet, row, i, cell, styles("paragraph", num_format=spec, **place))
    rows = [tuple(texts), *zip(*texts.values(), strict=True)]
    for row, cells in enumerate(rows, 1):
        sheet.set_row(row, max(map(_height, cells, widths)))
    sheet.freeze_panes(2, 0)
    if grid.note:
        row, style = len(rows) + 1, styles("note", text_wrap=True)
        if len(widths) > 1:
            sheet.merge_range(row, 0, row, len(widths) - 1, "", style)
        write_cell(sheet, row, 0, grid.note, style)
        sheet.set_row(row, _height(grid.note, sum(widths)))


def _height(text: str, width: int) -> int:
    """In points. Not every spreadsheet makes a row grow to fit its wrapped text."""
    return 15 * max(len(textwrap.wrap(text, width - 3)), 1) + 2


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
    return digits + "E+00" * ("e" in text) + "%" * spec.endswith("%")
