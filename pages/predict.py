"""Predict: classify a file of new rows or one case, with the trained model or a saved one."""

from functools import partial

import streamlit as st

from logit_core import Status
from logit_lab.features.meaning import Meaning
from logit_lab.findings import counted, quoted
from pages.ui.guards import follow_training, require_analysis
from pages.ui.loading import open_model
from pages.ui.meaning import require_embedding
from pages.ui.predict import FILE_TAB, REVIEW_TAB
from pages.ui.predict.case_form import show_case_form
from pages.ui.predict.file_scoring import score_file
from pages.ui.predict.review import show_review
from pages.ui.saved_results import offer_other_model
from pages.ui.session import get_session
from pages.ui.shell import run_page
from pages.ui.show import show_caption
from pages.ui.widgets import file_drop, lazy_tabs


def draw() -> None:
    """Draw the Predict page."""
    st.title("Classify new rows", anchor=False)
    session, analysis = get_session(), None
    if session.opened is not None:
        name, model = session.opened.name, session.opened.model
    elif analysis := require_analysis():
        name, model = analysis.table.name, analysis.model
    else:
        return _ask_for_model()
    unfinished = " Its ascent is unfinished." * (model.status is not Status.CONVERGED)
    rows = counted(sum(model.class_counts), "row")
    about = f"The model of {name} predicts {quoted(model.outcome.name)}. It learned from {rows}."
    with st.container(horizontal=True, vertical_alignment="center"):
        show_caption(about + unfinished)
        offer_other_model()
    if model.encoder.terms_of(Meaning) and not require_embedding("This model needs it."):
        return _ask_for_model()
    views = {FILE_TAB: lambda: score_file(model), "One case": lambda: show_case_form(model)}
    if analysis:
        views[REVIEW_TAB] = lambda: show_review(analysis)
    elif session.job is not None and session.job_for is session.opened:
        views[REVIEW_TAB] = follow_training  # a project's rows are still being restored
    lazy_tabs("predict-tab", views)


def _ask_for_model() -> None:
    file_drop("model", "Or open a model that you saved (.json)", partial(open_model, get_session()))


if __name__ == "__main__":
    run_page("Predict", draw)
