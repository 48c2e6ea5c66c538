"""Workbooks, SPSS and Stata: formats whose cells have types, spelled here as plain text."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np

from logit_lab.findings import Finding, listed, quoted
from logit_lab.reading.arrow import strings
from logit_lab.reading.assemble import assemble
from logit_lab.reading.column import Column
from logit_lab.reading.header import HEAD_ROWS, Header, find_header, names_found
from logit_lab.reading.names import name_key
from logit_lab.reading.request import Request
from logit_lab.reading.table import ReadOptions, Table
from logit_lab.reading.unpack import ZIP


def read_workbook(data: bytes, request: Request) -> Table:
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
                raise request.refusal(f"has no sheet {quoted(asked)}. Its sheets are {known}.")
        merges = not (data.startswith(ZIP) and "content.xml" in ZipFile(BytesIO(data)).namelist())
        loaded = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in offered)
        sheet = max(loaded, key=lambda sheet: _promise(sheet, request))
        request.check_shape(sheet.height, sheet.width)
        top, left = sheet.start or (0, 0)
        rows: list[list[Any]] = [[""] * sheet.width] * top + sheet.to_python(preserve_errors=True)
        # A value merged down a column is seen in each of those rows.
        for (first, j), (last, last_j) in sheet.merged_cell_ranges if merges else ():
            if j == last_j and 0 <= j - left < sheet.width and first >= top:
                for row in rows[first + 1 : last + 1]:
                    row[j - left] = rows[first][j - left]

    n_head = top + HEAD_ROWS + (request.options.header_row or 0)
    header = find_header([list(map(_spell, row)) for row in rows[:n_head]], request)
    columns = [_column(cells) for cells in zip(*rows[header.start :], strict=True)]
    table = assemble(columns, header, ReadOptions("workbook", sheet.name), request)
    notes = table.notes
    if len(offered) > 1:
        message = f"Read the sheet {quoted(sheet.name)}, one of {len(offered)} in this workbook."
        notes = (Finding("sheet", "info", message), *notes)
    return replace(table, sheets=names, notes=notes)


def _promise(sheet: Any, request: Request) -> tuple[int, float]:
    """How many expected columns a sheet names, and about how many cells it fills."""
    rows = [list(map(_spell, row)) for row in sheet.to_python(nrows=30)]
    found = max((names_found(row, request.expected) for row in rows), default=0)
    return found, sheet.height * sum(bool(cell) for row in rows for cell in row) / max(len(rows), 1)


def read_statistical(data: bytes, format: str, request: Request) -> Table:
    import pyreadstat

    read: Any = pyreadstat.read_sav if format == "spss" else pyreadstat.read_dta
    with request.opening("an SPSS file" if format == "spss" else "a Stata file"):
        _, about = read(BytesIO(data), metadataonly=True, output_format="dict")
        request.check_shape(about.number_rows or 0, about.number_columns)
        variables, about = read(BytesIO(data), output_format="dict")
    columns = []
    for name, values in variables.items():
        labels = about.variable_value_labels.get(name, {})
        # Labels on only some values, such as the ends of a scale, leave it a column of numbers.
        if labels and all(value in labels or not _spell(value) for value in set(values)):
            values = [labels.get(value) for value in values]
        columns.append(_column(values))
    request = replace(request, options=ReadOptions(keep_total_row=True))
    table = assemble(
        columns, Header([name or "" for name in variables], 1, 0, []), ReadOptions(), request
    )
    return replace(table, layout=ReadOptions(format))


def _column(cells: Sequence[Any]) -> Column:
    types = set(map(type, cells))
    if bool in types:  # True and 1.0 are one key of a dict
        cells = list(map(_spell, cells))
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    spelled = Column.coded(
        "", strings(list(map(_spell, places))), any(issubclass(t, float) for t in types)
    )
    codes = np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))
    return replace(spelled, codes=spelled.codes[codes])  # type: ignore[index]


def _spell(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0") if cell == cell else ""
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, bool):
        return str(cell).upper()
    # A spreadsheet error holds its text in `value`.
    return "" if cell is None else str(getattr(cell, "value", cell)).removesuffix(" 00:00:00")
