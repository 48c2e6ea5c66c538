"""Each decision made in reading a file, shown so that the visitor can overrule it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from logit_lab.reading import ReadOptions, Table
from logit_lab.storage.project import Upload
from pages.ui.widgets import bind, dropdown

_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Old Mac",
}


def show_sheet(name: str, upload: Upload, table: Table, load: Callable[[Upload], object]) -> None:
    """Draw the choice of sheet, if there is one. The other options were for the old sheet."""
    if len(table.sheets) > 1:

        def reread(sheet: str) -> None:
            load(replace(upload, options=ReadOptions(upload.options.format, sheet)))

        choice = bind(f"{name}-sheet", table.layout.sheet, reread)
        st.selectbox(f"Sheet (one of {len(table.sheets)})", table.sheets, width=260, **choice)


def show_layout(
    name: str, upload: Upload, table: Table, load: Callable[[Upload], object], sheet: bool = True
) -> None:
    """Draw the reading options. A change calls `load` with the upload to read again."""
    layout = table.layout

    def option(field: str) -> dict[str, Any]:
        def reread(value: Any) -> None:
            load(replace(upload, options=replace(upload.options, **{field: value})))

        return bind(f"{name}-{field}", getattr(layout, field), reread)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if sheet:
            show_sheet(name, upload, table, load)
        if layout.encoding is not None:
            dropdown(st, "Alphabet (encoding)", _ENCODINGS, layout.encoding, **option("encoding"))
        if layout.separator is not None:
            dropdown(st, "Between cells", _SEPARATORS, layout.separator, **option("separator"))
        if layout.header_row is not None:
            st.number_input("Row of column names (0: none)", 0, step=1, **option("header_row"))
        if layout.keep_total_row is not None:
            st.checkbox("Keep a last row of totals", **option("keep_total_row"))
