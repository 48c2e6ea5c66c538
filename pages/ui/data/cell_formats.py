"""The Data page's tab on how the file, and each column's cells, were read."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from logit_lab.columns import Profile
from logit_lab.reading import Table
from pages.ui.loading import reread
from pages.ui.reading_options import show_layout
from pages.ui.session import get_session
from pages.ui.widgets import bind, dropdown

_DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
_DATE_ORDERS = {"dmy": "Day first: 31/12/2026", "mdy": "Month first: 12/31/2026"}


def show_reading(table: Table, profiles: Mapping[str, Profile]) -> None:
    """Draw the controls for the file's layout and for one column's cell format."""
    session = get_session()
    assert session.data is not None
    show_layout("data", session.data.upload, table, partial(reread, session), sheet=False)
    st.markdown("**One column's cells**")
    with st.container(horizontal=True):
        format = profiles[st.selectbox("Column", list(profiles))].format

        def option(field: str, value: Any, parse: Callable[[Any], Any] = lambda x: x) -> dict:
            def change(new: Any) -> None:
                session.mend({"formats": (replace(format, inferred=False, **{field: parse(new)}),)})

            return bind(field, value, change)

        if format.kind == "number":
            dropdown(st, "Decimal mark", _DECIMALS, **option("decimal", format.decimal))
        if format.kind == "date":
            order = format.date_order
            dropdown(st, "Order", _DATE_ORDERS, order, **option("date_order", order))
        codes = option("missing", "; ".join(format.missing), _codes)
        st.text_input("Codes that mean “missing”", placeholder="For example: 99; -9", **codes)


def _codes(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(";"))))
