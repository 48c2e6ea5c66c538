"""Excel and OpenDocument workbooks: calamine's values, as the sheet's outline shows them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from logit_lab.findings import Finding, counted, listed, quoted
from logit_lab.memory import return_memory
from logit_lab.reading.arrow import matches
from logit_lab.reading.assemble import assemble
from logit_lab.reading.column import Column
from logit_lab.reading.header import HEAD_ROWS, count_expected, find_header
from logit_lab.reading.isolated import isolated
from logit_lab.reading.names import name_key
from logit_lab.reading.request import Request
from logit_lab.reading.table import ReadOptions, Table
from logit_lab.reading.values import cell_text, column_from_values, concatenated, respelled
from logit_lab.reading.workbooks.book import Book
from logit_lab.reading.workbooks.outline import Cell, Outline, address
from logit_lab.reading.workbooks.shown import DATE_ORDERS, as_duration, as_shown
from logit_lab.reading.workbooks.swapped_dates import mend_swapped_dates

_BATCH_CELLS = 2**15
_LARGE_SHEET = 2**20


def read_workbook(data: bytes, request: Request) -> Table:
    """The Table in the sheet asked for, or else in the visible sheet that scores highest."""
    # An xlsb sheet cannot be measured first, and calamine aborts if it finds one too large.
    is_binary = b"xl/workbook.bin" in data
    return isolated(_read, "a workbook", data, request) if is_binary else _read(data, request)


def _read(data: bytes, request: Request) -> Table:
    book = Book(data, request)
    offered = book.visible or list(book.names)
    if (asked := request.options.sheet) is not None:
        offered = [name for name in book.names if name_key(name) == name_key(asked)]
        if not offered:
            known = listed([quoted(name) for name in book.names], 12)
            raise request.error(f"has no sheet {quoted(asked)}. Its sheets are {known}.")
    if not offered:
        raise request.error("has no sheet of cells.")
    name = max(offered, key=partial(_sheet_score, book, request)) if offered[1:] else offered[0]

    table = _read_sheet(book, name, request)
    notes = [*table.notes, *_outline_findings(book.outline(name), table)]
    if len(offered) > 1:
        message = f"Read the sheet {quoted(name)}, one of {len(offered)} in this workbook."
        notes.insert(0, Finding("sheet", "info", message))
    columns = {}
    for title, column in table.columns.items():
        columns[title], findings = mend_swapped_dates(column)
        notes += findings
    return replace(table, columns=columns, sheets=book.names, notes=tuple(notes))


def _sheet_score(book: Book, request: Request, name: str) -> tuple[int, int]:
    """How many expected columns a sheet names, and how many cells it fills."""
    outline, found = book.outline(name), 0
    if (
        request.expected
        and not replace(outline, strays=()).is_too_sparse
        and (sheet := book.load(name))
    ):
        rows = islice(sheet.rows, sheet.start[0], sheet.start[0] + 30)
        found = max((count_expected([*map(cell_text, row)], request) for row in rows), default=0)
    return found, outline.n_filled


def _read_sheet(book: Book, name: str, request: Request) -> Table:
    outline = book.outline(name)
    if outline.n_filled > _LARGE_SHEET:
        return_memory()
    if (sheet := book.load(name)) is None:
        raise request.error("is empty.")
    top, left = sheet.start
    height = min(sheet.end[0], outline.corner[0]) + 1
    width = min(sheet.end[1], outline.corner[1]) + 1 - left
    request.check_shape(height - top, width)

    # In batches, because Python's values take many times the room of the columns.
    rows = islice(sheet.rows, height)
    head = list(islice(rows, top + HEAD_ROWS + (request.options.header_row or 0)))
    head = [row[:width] for row in head]
    parts = [[column_from_values(cells)] for cells in zip(*head, strict=True)]
    for batch in _batches(rows, max(1000, _BATCH_CELLS // max(width, 1))):
        for part, cells in zip(parts, zip(*batch, strict=True), strict=False):
            part.append(column_from_values(cells))
    deque(sheet.rows, maxlen=0)
    merges = sheet.merges
    del sheet, rows
    if outline.n_filled > _LARGE_SHEET:
        return_memory()

    columns = [*map(concatenated, parts)]
    if book.is_ods:
        columns = [*map(_with_durations, columns)]
    for j, pattern, at in sorted(outline.formatted, key=lambda group: len(group[2])):
        if 0 <= j - left < width:
            columns[j - left] = _formatted(columns[j - left], pattern, at[at < height])
    _fill_merged(columns, merges, left)

    first = [column.text(np.arange(len(head))).to_pylist() for column in columns]
    header = find_header([list(row) for row in zip(*first, strict=True)], request)
    below = np.arange(height) >= header.start
    for j, part in enumerate(parts):
        native = any(c.native for c in part[1:])
        native = native or any(isinstance(row[j], float) for row in head[header.start :])
        columns[j] = replace(columns[j].filter(below), native=native)
    return assemble(columns, header, ReadOptions("workbook", name), request)


def _batches(rows: Iterator[list[Any]], size: int) -> Iterator[list[list[Any]]]:
    return iter(lambda: list(islice(rows, size)), [])


def _formatted(column: Column, pattern: str, rows: np.ndarray) -> Column:
    if pattern in DATE_ORDERS:
        return replace(column, date_order=pattern)
    return respelled(column, partial(as_shown, pattern), rows)


def _with_durations(column: Column) -> Column:
    return respelled(column, as_duration) if matches(column.spellings, "^-?PT").any() else column


def _fill_merged(columns: list[Column], merges: list[tuple[Cell, Cell]], left: int) -> None:
    """A value merged down a column is seen in each of those rows."""
    sources: dict[int, np.ndarray] = {}
    for (first, j), (last, last_j) in merges:
        if j == last_j and 0 <= j - left < len(columns):
            if j not in sources:
                sources[j] = np.arange(len(columns[0]))
            sources[j][first : last + 1] = first
    for j, rows in sources.items():
        columns[j - left] = columns[j - left].take(rows)


def _outline_findings(outline: Outline, table: Table) -> Iterator[Finding]:
    if outline.strays:
        cells = listed([*map(address, outline.strays)])
        yield Finding("stray-cells", "info", f"Left out {cells}, far from the table.")
    if n_hidden := int(np.isin(table.row_numbers - 1, outline.hidden_rows).sum()):
        message = (
            f"The sheet hides or filters out {n_hidden:,} of its {counted(table.n_rows, 'row')}. "
            "All were read. To use only those that it shows, copy them to a new sheet."
        )
        yield Finding("hidden-rows", "warning", message)
    if empty := [at for at in outline.uncalculated if at[0] < table.row_numbers[-1]]:
        message = (
            f"No result is stored for {counted(len(empty), 'formula')}, first in "
            f"{address(empty[0])}, so those cells are blank. Open the workbook in a spreadsheet "
            "and save it again."
        )
        yield Finding("uncalculated-formulas", "warning", message)
