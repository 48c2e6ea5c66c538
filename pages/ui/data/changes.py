"""What the Data page says of an opened model or project, and of settings that carried over."""

from functools import partial

import streamlit as st

from logit_lab.findings import quoted
from logit_lab.modelling.scoring import has_outcome, missing_columns
from logit_lab.storage.project import NewRows
from pages.ui.loading import start_fresh, undo_opening
from pages.ui.session import get_session
from pages.ui.shell import PAGES, go_to
from pages.ui.show import button, escape_markdown, show_text


def show_changes() -> None:
    """Draw what the last file brought with it, and the next step for each."""
    session = get_session()
    if session.replaced is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("This project took the place of your earlier work.")
            button("Go back to that work", partial(undo_opening, session))
    if session.opened is not None and session.opened.inputs is None:
        with st.container(border=True):
            outcome = quoted(session.opened.model.outcome.name)
            show_text(f"The model {quoted(session.opened.name)} is open. It predicts {outcome}.")
            with st.container(horizontal=True):
                go_to("Predict", "Classify new rows", primary=session.table is None)
                if session.current is None:  # or the page has a button to Results already
                    go_to("Results", "See its results", primary=False)
    if offers_to_classify() and (model := session.last_model):
        with st.container(border=True):
            show_text(f"This file has the model's columns but no {quoted(model.outcome.name)}.")
            if st.button("Classify its rows with the model", type="primary"):
                session.new_rows = NewRows(session.data)
                session.restore()
                st.switch_page(PAGES["Predict"][0])


def show_carried() -> None:
    """Draw which settings were kept from the last file, and which were dropped."""
    session = get_session()
    if session.carried is None or offers_to_classify():
        return
    kept, dropped = session.carried
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f":material/info: {escape_markdown(kept or dropped)}")
        if kept:
            button("Start fresh", partial(start_fresh, session))
    if kept and dropped:
        st.warning(escape_markdown(dropped), icon=":material/warning:")


def offers_to_classify() -> bool:
    """A new file with all of a model's columns but for its outcome is likely rows to classify."""
    session = get_session()
    model, table = session.last_model, session.table
    if session.carried is None or model is None or table is None:
        return False
    return not (has_outcome(model, table) or missing_columns(model, table))
