"""Excel and OpenDocument workbooks."""

from dataclasses import replace
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from logit_lab.findings import Finding, listed, quoted
from logit_lab.reading.assemble import assemble
from logit_lab.reading.column import cell_text, column_from_values
from logit_lab.reading.header import HEAD_ROWS, count_expected, count_filled, find_header
from logit_lab.reading.names import name_key
from logit_lab.reading.request import Request
from logit_lab.reading.table import ReadOptions, Table
from logit_lab.reading.unpack import ZIP


def read_workbook(data: bytes, request: Request) -> Table:
    """The Table in the sheet asked for, or else in the visible sheet that scores highest."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with request.opening("a workbook"):
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        offered = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or list(names)
        if (asked := request.options.sheet) is not None:
            offered = [name for name in names if name_key(name) == name_key(asked)]
            if not offered:
                known = listed([quoted(name) for name in names], 12)
                raise request.error(f"has no sheet {quoted(asked)}. Its sheets are {known}.")
        merges = not (data.startswith(ZIP) and "content.xml" in ZipFile(BytesIO(data)).namelist())
        loaded = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in offered)
        sheet = max(loaded, key=lambda sheet: _sheet_score(sheet, request))
        request.check_shape(sheet.height, sheet.width)
        top, left = sheet.start or (0, 0)
        rows: list[list[Any]] = [[""] * sheet.width] * top + sheet.to_python(preserve_errors=True)
        # A value merged down a column is seen in each of those rows.
        for (first, j), (last, last_j) in sheet.merged_cell_ranges if merges else ():
            if j == last_j and 0 <= j - left < sheet.width and first >= top:
                for row in rows[first + 1 : last + 1]:
                    row[j - left] = rows[first][j - left]

    n_head = top + HEAD_ROWS + (request.options.header_row or 0)
    header = find_header([list(map(cell_text, row)) for row in rows[:n_head]], request)
    columns = [column_from_values(cells) for cells in zip(*rows[header.start :], strict=True)]
    table = assemble(columns, header, ReadOptions("workbook", sheet.name), request)
    notes = table.notes
    if len(offered) > 1:
        message = f"Read the sheet {quoted(sheet.name)}, one of {len(offered)} in this workbook."
        notes = (Finding("sheet", "info", message), *notes)
    return replace(table, sheets=names, notes=notes)


def _sheet_score(sheet: Any, request: Request) -> tuple[int, float]:
    """How many expected columns a sheet names, and about how many cells it fills."""
    rows = [list(map(cell_text, row)) for row in sheet.to_python(nrows=30)]
    found = max((count_expected(row, request) for row in rows), default=0)
    return found, sheet.height * sum(map(count_filled, rows)) / max(len(rows), 1)
