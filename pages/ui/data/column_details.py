"""One column, large: its distribution, the outcome's rate along it, and ways to prepare it."""

import numpy as np
import streamlit as st

from logit_lab.evaluation.distributions import cases_of, distribution
from logit_lab.reporting.distributions import contents_phrase, rate_sentence
from pages.ui.data.column_list import OPEN_COLUMN
from pages.ui.data.step_forms import offer_steps
from pages.ui.data.view import View
from pages.ui.errors import as_input_error
from pages.ui.session import weak_callback
from pages.ui.show import escape_markdown, show_caption, show_chart, show_error, show_text

_MOST_BARS = 20
_EXAMPLES = 5


def show_open_column(view: View) -> None:
    """Draw the column that was clicked, if any, in a dialog."""
    if (name := st.session_state.get(OPEN_COLUMN)) not in view.profiles:
        return _close()
    draw = weak_callback(OPEN_COLUMN, lambda: _draw(view, name))

    @st.dialog(escape_markdown(name), width="large", on_dismiss=_close)
    def details() -> None:
        try:
            draw()
        except Exception as error:  # a dialog runs again alone, outside the page's own guard
            show_error(as_input_error(error))

    details()


def _close() -> None:
    st.session_state.pop(OPEN_COLUMN, None)


def _draw(view: View, name: str) -> None:
    picture, forms = st.columns([3, 2], gap="large")
    with picture:
        _show_picture(view, name)
    with forms:
        if offer_steps(view, name):
            _close()
            st.rerun()


def _show_picture(view: View, name: str) -> None:
    from logit_lab.reporting.figures.distribution import distribution_chart

    table, format = view.table, view.roles[name].format
    plan = None if name == view.recipe.target else view.plan
    if label := table.columns[name].label:
        show_text(label)
    cases = cases_of(table, plan, np.arange(table.n_rows))
    if (found := distribution(table, format, cases, _MOST_BARS)) is None:
        st.markdown("**The first cells**")
        for cell in table.columns[name].spellings[:_EXAMPLES].to_pylist():
            show_caption(cell[:300])
        return
    outcome = plan.outcome if plan else None
    if outcome is not None:
        show_text(rate_sentence(found, [outcome.classes[label] for label in cases.classes]))
    if found.is_quantity:
        show_caption(f"Values: {contents_phrase(table, view.profiles[name], format, found)}")
    show_chart(distribution_chart(name, found, cases, outcome), titled=False, key="column-chart")
