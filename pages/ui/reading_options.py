"""Each decision made in reading a file, shown so that the visitor can overrule it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from logit_lab.columns import Profile
from logit_lab.reading import Table
from pages.ui.column_editor import change_format
from pages.ui.state import Upload, work
from pages.ui.widgets import bound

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
_DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
_DATE_ORDERS = {"dmy": "Day first: 31/12/2026", "mdy": "Month first: 12/31/2026"}


def show_reading(table: Table, profiles: Mapping[str, Profile]) -> None:
    state = work()
    assert state.upload is not None
    show_layout("data", state.upload, table, state.reread)
    st.markdown("**One column's cells**")
    with st.container(horizontal=True):
        format = profiles[st.selectbox("Column", list(profiles))].format

        def option(field: str, value: Any, parse: Callable[[Any], Any] = lambda x: x) -> dict:
            return bound(
                field,
                value,
                lambda x: change_format(replace(format, inferred=False, **{field: parse(x)})),
            )

        if format.kind == "number":
            _choice("Decimal mark", _DECIMALS, option("decimal", format.decimal), format.decimal)
        if format.kind == "date":
            order = format.date_order
            _choice("Order", _DATE_ORDERS, option("date_order", order), order)
        st.text_input(
            "Codes that mean “missing”",
            placeholder="For example: 99; -9",
            **option("missing", "; ".join(format.missing), _codes),
        )


def show_layout(name: str, upload: Upload, table: Table, load: Callable[[Upload], object]) -> None:
    layout = table.layout

    def option(field: str) -> dict[str, Any]:
        def reread(value: Any) -> None:
            load(replace(upload, options=replace(upload.options, **{field: value})))

        return bound(f"{name}-{field}", getattr(layout, field), reread)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(table.sheets) > 1:
            st.selectbox("Sheet", table.sheets, **option("sheet"))
        if layout.encoding is not None:
            _choice("Alphabet (encoding)", _ENCODINGS, option("encoding"), layout.encoding)
        if layout.separator is not None:
            _choice("Between cells", _SEPARATORS, option("separator"), layout.separator)
        if layout.header_row is not None:
            st.number_input("Row of column names (0: none)", 0, step=1, **option("header_row"))
        if layout.keep_total_row is not None:
            st.checkbox("Keep a last row of totals", **option("keep_total_row"))


def _choice(label: str, titles: Mapping[str, str], binding: dict, current: str | None) -> None:
    options = list(dict.fromkeys([*titles, *([current] if current else [])]))
    st.selectbox(label, options, format_func=lambda value: titles.get(value, value), **binding)


def _codes(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.replace(", ", ";").split(";"))))
