"""Predict: classify a file of new rows or one case, with the trained model or a saved one."""

from pathlib import PurePath

import streamlit as st

from logit_core import Status
from logit_lab.features.meaning import Meaning
from logit_lab.findings import counted, quoted
from logit_lab.reporting.saved import model_file
from logit_lab.storage.project import Upload
from pages.ui.guards import require_analysis
from pages.ui.loading import open_model
from pages.ui.meaning import require_embedding
from pages.ui.predict import review
from pages.ui.predict.case_form import show_case_form
from pages.ui.predict.file_scoring import score_file
from pages.ui.saved_results import offer_other_model
from pages.ui.session import get_session
from pages.ui.shell import run_page
from pages.ui.show import show_caption
from pages.ui.widgets import download, file_drop, lazy_tabs


def draw() -> None:
    """Draw the Predict page."""
    st.title("Classify new rows", anchor=False)
    session, analysis = get_session(), None
    if session.opened is not None:
        name, model = session.opened.name, session.opened.model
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
        **({review.TAB: lambda: review.show_review(analysis)} if analysis else {}),
        "Save or open a model": lambda: _save_or_open(name),
    }
    if model.encoder.terms_of(Meaning) and not require_embedding("This model needs it."):
        return _save_or_open(name)
    lazy_tabs("predict-tab", views)


def _save_or_open(name: str) -> None:
    saved, analysis = get_session().opened, get_session().analysis
    st.write(
        "A saved model classifies rows later, with no training data. It holds the equation, the "
        "settings, the cut-off, its scores and effects, category names and each column's usual "
        "values, but no rows."
    )

    def build() -> bytes:
        return saved.file if saved else model_file(analysis)  # type: ignore[arg-type]

    file = f"{PurePath(name).stem.removesuffix('-model')}-model.json"
    download("Save the model", file, "application/json", build, type="primary")
    file_drop("model", "Open a model that you saved (.json)", _open)
    offer_other_model()


def _open(upload: Upload) -> None:
    open_model(get_session(), upload)
    st.session_state.pop("predict-tab", None)


if __name__ == "__main__":
    run_page("Predict", draw)
