"""The workbook's cell formats, and writing cells so that text is never taken for a formula."""

import math
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

_NAVY = "#14568A"
_LINES = {"border": 1, "border_color": "#D5DAE0"}
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 15, "font_color": _NAVY},
    "heading": {"bold": True, "font_size": 12, "font_color": _NAVY},
    "header": {"bold": True, "font_color": "white", "bg_color": _NAVY, "text_wrap": True},
    "paragraph": {"text_wrap": True},
    "note": {"font_color": "#5A6470", "font_size": 10},
    "input": {"bg_color": "#FFF9E0", **_LINES},
    "result": {"bg_color": "#EDF4FA", **_LINES},
}


class Styles:
    """A cache of cell formats: `styles("note", align="right")` is a named one with changes."""

    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._made: dict[tuple, Any] = {}

    def __call__(self, name: str = "plain", **changes: Any) -> Any:
        key = (name, *changes.items())
        if key not in self._made:
            self._made[key] = self._book.add_format({"valign": "top"} | _STYLES[name] | changes)
        return self._made[key]


def write_cell(sheet: Worksheet, row: int, column: int, value: Any, style: Any = None) -> None:
    """Write a value as it is; `sheet.write` makes formulas of "=1", and links of addresses."""
    if isinstance(value, str) and value:
        sheet.write_string(row, column, _literal(value), style)
    elif value is None or value == "" or math.isnan(value):
        sheet.write_blank(row, column, None, style)
    elif math.isinf(value):
        sheet.write_string(row, column, "∞" if value > 0 else "−∞", style)
    else:
        sheet.write_number(row, column, float(value), style)


def _literal(text: str) -> str:
    """XlsxWriter copies <r>...</r> into the file as rich text; a word joiner stops that."""
    return f"{text}\u2060" if text.startswith("<r>") and text.endswith("</r>") else text


def fit_to_page(sheet: Worksheet, landscape: bool = True) -> None:
    """Print a sheet one page wide, without gridlines."""
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)
    if landscape:
        sheet.set_landscape()
