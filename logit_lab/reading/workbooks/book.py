"""A workbook of any format, whose sheets are measured before calamine loads them."""

import struct
from contextlib import AbstractContextManager
from dataclasses import replace
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from logit_lab.reading.request import Request
from logit_lab.reading.unpack import ZIP, ZIP_ERRORS
from logit_lab.reading.workbooks.ods import ods_outlines
from logit_lab.reading.workbooks.outline import Outline
from logit_lab.reading.workbooks.xls import xls_outlines
from logit_lab.reading.workbooks.xlsx import XlsxParts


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

    def load(self, name: str) -> Any:
        """calamine's sheet, without stray cells if they would make it too large."""
        book, outline = self._book, self.outline(name)
        with self._opening():
            if self._xlsx and outline.is_too_sparse and outline.strays:
                tidy = replace(outline, strays=())
                if not tidy.is_too_sparse and (data := self._xlsx.without(name, outline.strays)):
                    book, outline = CalamineWorkbook.from_filelike(BytesIO(data)), tidy
            outline.check_density(name, self._request)
            return book.get_sheet_by_name(name, load_merged_cells=not self.is_ods)
