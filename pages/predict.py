"""Predict: classify a file of new rows or one case, with the trained model or a saved one."""

from pathlib import PurePath

import streamlit as st

from logit_core import Status
from logit_lab.findings import counted, quoted
from logit_lab.modelling.model import Model
from logit_lab.storage.model_file import load_model, save_model
from pages.ui.case_form import show_case_form
from pages.ui.file_scoring import score_file
from pages.ui.guards import need_analysis
from pages.ui.shell import run_page
from pages.ui.show import md
from pages.ui.state import Upload, work
from pages.ui.widgets import download, file_drop


def draw() -> None:
    st.title("Classify new rows", anchor=False)
    state = work()
    if state.opened_model is not None:
        name, model = state.opened_model
    elif analysis := need_analysis():
        name, model = analysis.table.name, analysis.model
    else:
        file_drop("model", "Or open a model that you saved (.json)", _open)
        return
    unfinished = " Its ascent is unfinished." * (model.status is not Status.CONVERGED)
    rows = counted(sum(model.class_counts), "row")
    st.caption(
        md(f"The model predicts {quoted(model.outcome.name)}, from {rows} ({name}).{unfinished}")
    )
    titles = ["A file of rows", "One case", "Save or open a model"]
    file, case, saving = st.tabs(titles, key="predict-tab", on_change="rerun")
    if file.open:
        with file:
            score_file(model)
    if case.open:
        with case:
            show_case_form(model)
    if saving.open:
        with saving:
            _save_or_open(name, model)


def _save_or_open(name: str, model: Model) -> None:
    state = work()
    st.write(
        "A saved model classifies rows later, with no training data. It holds the equation, the "
        "settings, the cut-off, category names and each column's usual values, but no rows."
    )
    file = f"{PurePath(name).stem.removesuffix('-model')}-model.json"
    download("Save the model", file, "application/json", lambda: save_model(model), type="primary")
    file_drop("model", "Open a model that you saved (.json)", _open)
    if state.opened_model is not None and state.current is not None:
        st.button(
            "Go back to the model trained here",
            on_click=lambda: setattr(state, "opened_model", None),
        )


def _open(upload: Upload) -> None:
    work().opened_model = upload.name, load_model(upload.data, upload.name)
    st.session_state.pop("predict-tab", None)


if __name__ == "__main__":
    run_page("Predict", draw)
