"""Predict: classify a file of new rows or one case, with the trained model or a saved one."""

from pathlib import PurePath

import streamlit as st

from logit_core import Status
from logit_lab.findings import counted, quoted
from logit_lab.modelling.model import Model
from logit_lab.storage.model_file import load_model, save_model
from pages.ui.guards import require_analysis
from pages.ui.predict.case_form import show_case_form
from pages.ui.predict.file_scoring import score_file
from pages.ui.session import Upload, get_session
from pages.ui.shell import run_page
from pages.ui.show import button, show_caption
from pages.ui.widgets import download, file_drop, lazy_tabs


def draw() -> None:
    """Draw the Predict page."""
    st.title("Classify new rows", anchor=False)
    session = get_session()
    if session.opened_model is not None:
        name, model = session.opened_model
    elif analysis := require_analysis():
        name, model = analysis.table.name, analysis.model
    else:
        file_drop("model", "Or open a model that you saved (.json)", _open)
        return
    unfinished = " Its ascent is unfinished." * (model.status is not Status.CONVERGED)
    rows = counted(sum(model.class_counts), "row")
    show_caption(
        f"The model predicts {quoted(model.outcome.name)}, from {rows} ({name}).{unfinished}"
    )
    views = {
        "A file of rows": lambda: score_file(model),
        "One case": lambda: show_case_form(model),
        "Save or open a model": lambda: _save_or_open(name, model),
    }
    lazy_tabs("predict-tab", views)


def _save_or_open(name: str, model: Model) -> None:
    session = get_session()
    st.write(
        "A saved model classifies rows later, with no training data. It holds the equation, the "
        "settings, the cut-off, category names and each column's usual values, but no rows."
    )
    file = f"{PurePath(name).stem.removesuffix('-model')}-model.json"
    download("Save the model", file, "application/json", lambda: save_model(model), type="primary")
    file_drop("model", "Open a model that you saved (.json)", _open)
    if session.opened_model is not None and session.current is not None:
        button("Go back to the model trained here", lambda: setattr(session, "opened_model", None))


def _open(upload: Upload) -> None:
    get_session().opened_model = upload.name, load_model(upload.data, upload.name)
    st.session_state.pop("predict-tab", None)


if __name__ == "__main__":
    run_page("Predict", draw)
