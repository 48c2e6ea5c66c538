"""Data: choose a file, the column to predict, and the columns to predict it from."""

from functools import partial

import streamlit as st

from logit_lab.findings import InputError, counted
from logit_lab.modelling.plan import make_plan, settle
from logit_lab.reading import Table
from logit_lab.storage.project import Upload
from pages.ui import store
from pages.ui.data.cell_formats import show_reading
from pages.ui.data.changes import show_changes
from pages.ui.data.column_editor import edit_columns
from pages.ui.data.outcome_picker import pick_outcome
from pages.ui.loading import load_data, open_file, read
from pages.ui.samples import SAMPLES
from pages.ui.session import get_session, guarded
from pages.ui.shell import go_to, run_page
from pages.ui.show import button, escape_markdown, show_error, show_findings, show_rows
from pages.ui.widgets import file_drop, lazy_tabs


def draw() -> None:
    """Draw the Data page."""
    table = get_session().table
    if table is None:
        st.title("Predict a yes or no, or a class, from your table", anchor=False)
        st.write(
            "Logit Lab trains a logistic regression, tests it and explains it. No code needed."
        )
        show_changes()
        _choose_file()
        return
    width = len(table.columns) if table.sparse is None else len(table.sparse.indices)
    noun = "column" if table.sparse is None else "feature"
    st.title(escape_markdown(table.name), anchor=False)
    size = f"{counted(table.n_rows, 'row')} and {counted(width, noun)}"
    with st.expander(f"{size}. Open to use other data or a project", key=f"other-{table.digest}"):
        _choose_file()
    with st.container():
        show_changes()
    _prepare(table)
    with st.expander("Test on a separate file", expanded=get_session().test is not None):
        _choose_test_file(table)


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


def _prepare(table: Table) -> None:
    recipe, profiles = settle(table, get_session().recipe)
    try:
        plan, error = make_plan(table, recipe), None
    except InputError as refusal:
        plan, error = None, refusal
    with st.container(border=True):
        pick_outcome(table, recipe, profiles, plan.outcome if plan else None)
        if error:
            show_error(error)
            if (last := get_session().analysis) is not None and last.table is not table:
                button(f"Go back to {last.table.name}", get_session().restore)
        else:
            _next_step()
    show_findings([*(plan.findings if plan else ()), *table.notes])
    views = {
        "Columns": lambda: edit_columns(table, recipe, profiles),
        "First rows": lambda: show_rows(table.to_frame(100), table.n_rows),
        "How the file was read": lambda: show_reading(table, profiles),
    }
    lazy_tabs("data-tab", views)


def _next_step() -> None:
    session = get_session()
    has_results = session.current is not None or bool(session.opened and session.opened.inputs)
    is_offered = has_results or bool(session.carried and session.carried[0])
    with st.container(horizontal=True):
        if has_results:
            go_to("Results", "See the results")
        go_to("Train", "Next: train a model", primary=not is_offered)


def _choose_test_file(table: Table) -> None:
    session = get_session()

    def load(upload: Upload) -> None:
        session.test = read(session, upload, tuple(table.columns))

    if session.test is None:
        st.caption("Optional. Without one, the model is tested on held-out rows of your data.")
        file_drop("test", "Test file: other rows, with the same columns and the outcome", load)
    else:
        rows = counted(session.test.table.n_rows, "row")
        name = escape_markdown(session.test.table.name)
        st.write(f"The model will be tested on **{name}** ({rows}).")
        button("Remove the test file", lambda: setattr(session, "test", None))


if __name__ == "__main__":
    run_page("Data", draw)
