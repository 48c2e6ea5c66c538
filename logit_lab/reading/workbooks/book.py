"""A workbook of any format, whose sheets are measured before calamine loads them."""

import struct
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from io import BytesIO
from itertools import islice, repeat
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from logit_lab.memory import return_memory
from logit_lab.reading.request import Request
from logit_lab.reading.unpack import ZIP, ZIP_ERRORS
from logit_lab.reading.workbooks.ods import ods_outlines
from logit_lab.reading.workbooks.outline import Cell, Outline
from logit_lab.reading.workbooks.xls import xls_outlines
from logit_lab.reading.workbooks.xlsx import XlsxParts
from logit_lab.threads import map_threads

_PIECES_AT_ONCE = 2


class Sheet(NamedTuple):
    """A sheet's `rows`, from its very first, cut off on the left at `start`.

    `merges` are complete once all the rows have been taken.
    """

    start: Cell
    end: Cell
    rows: Iterator[list[Any]]
    merges: list[tuple[Cell, Cell]]


class Book:
    """An open workbook, with the `names` of its worksheets and of the `visible` ones."""

    def __init__(self, data: bytes, request: Request) -> None:
        self._request, self._xlsx = request, None
        self._outlines: dict[str, Outline] = {}
        with self._opening():
            members = ZipFile(BytesIO(data)).namelist() if data.startswith(ZIP) else []
            self.is_ods = "content.xml" in members
            if "xl/workbook.xml" in members:
                self._xlsx = XlsxParts(data)
            elif self.is_ods or not members:
                self._outlines = (ods_outlines if self.is_ods else xls_outlines)(data, request)
            # calamine loads every sheet of these two formats as it opens them.
            for name, outline in self._outlines.items():
                outline.check_density(name, request)
            try:
                self._book = CalamineWorkbook.from_filelike(BytesIO(data))
            except PasswordError:
                raise request.locked() from None
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.names = tuple(sheet.name for sheet in sheets)
        self.visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]

    def _opening(self) -> AbstractContextManager[None]:
        errors = (CalamineError, ParseError, struct.error, *ZIP_ERRORS)
        return self._request.opening("a workbook", *errors)

    def outline(self, name: str) -> Outline:
        """A sheet's outline. That of an xlsb sheet has only its size, learned by loading it."""
        if name not in self._outlines:
            with self._opening():
                if self._xlsx:
                    self._outlines[name] = self._xlsx.outline(name)
                else:
                    sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
                    last = sheet.end or (0, 0)
                    size = sheet.height * sheet.width
                    self._outlines[name] = Outline(size, sheet.start or last, last)
        return self._outlines[name]

    def load(self, name: str) -> Sheet | None:
        """A sheet's values, without stray cells if they would make it too large. None if empty."""
        book, outline = self._book, self.outline(name)
        if self._xlsx and name in self._xlsx.long_sheets and not outline.is_too_sparse:
            merges: list[tuple[Cell, Cell]] = []
            rows = self._rows_in_pieces(self._xlsx.pieces(name), name, merges)
            return Sheet(outline.start, outline.corner, rows, merges)
        with self._opening():
            if self._xlsx and outline.is_too_sparse and outline.strays:
                tidy = replace(outline, strays=())
                if not tidy.is_too_sparse and (file := self._xlsx.without(name, outline.strays)):
                    book, outline = CalamineWorkbook.from_filelike(file), tidy
            outline.check_density(name, self._request)
            sheet = book.get_sheet_by_name(name, load_merged_cells=not self.is_ods)
        if sheet.start is None or sheet.end is None:
            return None
        merges = outline.merges if self.is_ods else sheet.merged_cell_ranges or []
        return Sheet(sheet.start, sheet.end, sheet.iter_rows(), merges)

    def _rows_in_pieces(
        self, files: Iterator[BytesIO], name: str, merges: list[tuple[Cell, Cell]]
    ) -> Iterator[list[Any]]:
        outline, done = self.outline(name), 0
        left, width = outline.start[1], outline.corner[1] + 1 - outline.start[1]

        def load(file: BytesIO) -> Any:
            book = CalamineWorkbook.from_filelike(file)
            return book.get_sheet_by_name(name, load_merged_cells=True)

        with self._opening():
            while pieces := map_threads(load, islice(files, _PIECES_AT_ONCE)):
                for piece in pieces:
                    merges += piece.merged_cell_ranges or []
                    if piece.start and piece.end:
                        before, after = [""] * (piece.start[1] - left), [""] * (width - piece.width)
                        for row in islice(piece.iter_rows(), done, None):
                            yield (before + row + after)[:width]
                        done = piece.end[0] + 1
                del pieces, piece
                return_memory()
        yield from repeat([""] * width, outline.corner[0] + 1 - done)
