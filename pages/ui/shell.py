"""The frame round every page. Each page starts it, as any of them may be the first one opened."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Literal

# Plotly uses pandas if it finds it loaded, even half loaded by another visitor's thread.
import pandas  # noqa: F401
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.delta_generator import DeltaGenerator
from threadpoolctl import threadpool_limits

from logit_lab import threads
from logit_lab.memory import share_one_heap
from pages.ui import store
from pages.ui.errors import as_input_error
from pages.ui.project_menu import project_menu
from pages.ui.session import get_session
from pages.ui.show import show_error, show_last_error
from pages.ui.tab_key import find_session, forget_widgets, remember_widgets
from pages.ui.training import collect_training

PAGES = {
    "Data": ("streamlit_app.py", ":material/table:"),
    "Train": ("pages/train.py", ":material/model_training:"),
    "Results": ("pages/results.py", ":material/fact_check:"),
    "Explain": ("pages/explain.py", ":material/lightbulb:"),
    "Predict": ("pages/predict.py", ":material/label:"),
    "Learn": ("pages/learn.py", ":material/school:"),
}
_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"

# Visitors' fits run side by side, where BLAS threads would only fight for the same cores.
threadpool_limits(1)
share_one_heap()
threads.spare_bytes = min(threads.spare_bytes, store.BUDGET_BYTES / 8)
# Or an upload of over 1 MB would pass through a temporary file.
MultiPartParser.spool_max_size = sys.maxsize


def run_page(name: str, draw: Callable[[], None]) -> None:
    """Draw the navigation and a page, with any failure shown as a message."""
    st.set_page_config(f"{name} · Logit Lab", "📈", layout="wide")
    st.html(_STYLE)
    if not find_session():
        return
    session = get_session()
    session.drawn.clear()
    if st.session_state.pop("start-over", False) and name != "Data":
        st.switch_page(PAGES["Data"][0])
    if collect_training() and name == "Train" and session.current is not None:
        st.switch_page(PAGES["Results"][0])
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="steps"):
        st.markdown("**Logit Lab**&emsp;", width="content")
        for page, (path, icon) in PAGES.items():
            with st.container(width="content", key="here" if page == name else None):
                st.page_link(path, label=page, icon=icon)
        project_menu()
    # Always there, so that a message does not shift, and so reset, what stands below it.
    messages = st.container()
    session.expired &= not session.has_work
    if session.expired:
        forget_widgets()
        messages.warning(
            f"Your work has expired, and is erased. The app keeps it {store.lifetime()}, and not "
            "past a restart. If you saved a project, drop it on the Data page.",
            icon=":material/schedule:",
        )
    try:
        draw()
    except Exception as error:
        show_error(as_input_error(error))
    with messages:
        show_last_error(retrain=name != "Data")
    remember_widgets()
    get_session().drawn.set()


def title_row(title: str) -> DeltaGenerator:
    """Draw a page's title, and return the place beside it for the next steps."""
    row = st.container(horizontal=True, key="title")
    row.title(title, anchor=False)
    return row


def go_to(page: str, label: str, primary: bool = True, tab: str | None = None) -> None:
    """A button that leads to the next step: a page, or one `tab` of it."""
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    if st.button(label, type=kind, icon=":material/arrow_forward:", icon_position="right"):
        if tab:
            st.session_state[f"{page.lower()}-tab"] = tab
        st.switch_page(PAGES[page][0])
