"""Data: choose a file, the column to predict, and the columns to predict it from."""

from functools import partial

import streamlit as st

from logit_lab.findings import InputError, counted
from logit_lab.storage.project import Upload
from pages.ui import store
from pages.ui.data.cell_formats import show_reading
from pages.ui.data.changes import offers_to_classify, show_carried, show_changes
from pages.ui.data.column_details import show_open_column
from pages.ui.data.column_list import list_columns
from pages.ui.data.outcome_picker import pick_outcome
from pages.ui.data.preparation import offer_not_yet_known, show_steps
from pages.ui.data.testing_file import choose_test_file, remove_button, unfit_reason
from pages.ui.data.view import View
from pages.ui.loading import load_data, open_file, reread
from pages.ui.reading_options import show_sheet
from pages.ui.samples import SAMPLES
from pages.ui.session import get_session, guarded
from pages.ui.shell import PAGES, go_to, run_page, title_row
from pages.ui.show import (
    button,
    escape_markdown,
    is_urgent,
    preload_charts,
    show_error,
    show_findings,
    show_rows,
)
from pages.ui.training import start_training
from pages.ui.widgets import file_drop, lazy_tabs


def draw() -> None:
    """Draw the Data page."""
    session = get_session()
    if session.data is None:
        st.title("Predict a yes or no, or a class, from your table", anchor=False)
        st.write(
            "Logit Lab trains a logistic regression, tests it and explains it. No code needed."
        )
        show_changes()
        _choose_file()
        # While the visitor looks for a file, so that Results need not wait for it.
        return preload_charts()
    table = session.data.table
    width = len(table.columns) if table.sparse is None else len(table.sparse.indices)
    noun = "column" if table.sparse is None else "feature"
    with title_row(escape_markdown(table.name)):
        show_sheet("data", session.data.upload, table, partial(reread, session))
    size = f"{counted(table.n_rows, 'row')} and {counted(width, noun)}"
    with st.expander(f"{size}. Use another file", key=f"other-{table.digest}"):
        _choose_file()
    with st.container():
        show_changes()
    view = View.of(table, session.recipe)
    with st.container(border=True):
        _ask_and_go(view)
    # One container, so that the list below keeps its place, and its focus, as these come and go.
    with st.container():
        show_steps(view)
        show_findings([*(view.plan.findings if view.plan else ()), *table.notes])
    views = {
        "Columns": lambda: list_columns(view),
        "First rows": lambda: show_rows(view.table.to_frame(100), view.table.n_rows),
        "How the file was read": lambda: show_reading(table, view.profiles),
    }
    lazy_tabs("data-tab", views)
    with st.expander("Test on a separate file", expanded=session.test is not None):
        choose_test_file()
    show_open_column(view)


def _choose_file() -> None:
    label = "Your data (CSV, Excel, SPSS, Stata, svmlight and more), or a saved project or model"
    file_drop("data", label, partial(open_file, get_session()))
    st.caption(
        "Uploads go to the computer that runs this app. The app never writes them to disk or shows "
        f"them to anyone else. They stay in its memory {store.lifetime()}; **Start over** erases "
        "them at once."
    )
    st.markdown("**Or try a sample**")
    for column, sample in zip(st.columns(len(SAMPLES)), SAMPLES, strict=True):
        with column.container(border=True, height="stretch"):
            button(sample.title, sample.load, width="stretch")
            st.caption(sample.about)
    with st.expander("Or paste cells from a spreadsheet"), st.form("paste", True, border=False):
        st.text_area("Cells, with the column names in the first row", key="pasted")
        st.form_submit_button("Use these cells", on_click=guarded(_load_pasted))


def _load_pasted() -> None:
    load_data(get_session(), Upload("Pasted cells", st.session_state.pasted.encode()))


def _ask_and_go(view: View) -> None:
    session, plan = get_session(), view.plan
    pick_outcome(view.table, view.recipe, view.profiles, plan.outcome if plan else None)
    offer_not_yet_known(view)
    show_carried()
    if view.error:
        show_error(view.error)
    if plan is None:
        if (last := session.analysis) is not None and last.table is not session.table:
            button(f"Go back to {last.table.name}", session.restore)
    elif session.test is not None and (problem := unfit_reason(session.test.table, plan)):
        show_error(InputError(problem))
        remove_button("remove-unfit-test")
    else:
        _next_step(primary=not (offers_to_classify() or any(map(is_urgent, plan.findings))))


def _next_step(primary: bool) -> None:
    session = get_session()
    saved, table = session.opened and session.opened.inputs, session.table
    # An opened project's results are not those of a file that was dropped after it.
    is_saved = bool(saved and table and saved.data.table.digest == table.digest)
    has_results = session.current is not None or is_saved
    with st.container(horizontal=True):
        if has_results:
            go_to("Results", "See the results")
        elif st.button(
            "Get the results",
            type="primary" if primary else "secondary",
            icon=":material/arrow_forward:",
            icon_position="right",
        ):
            start_training()
            st.switch_page(PAGES["Results"][0])
        if st.button("Choose settings first" if not has_results else "Change the settings"):
            st.switch_page(PAGES["Train"][0])


if __name__ == "__main__":
    run_page("Data", draw)
