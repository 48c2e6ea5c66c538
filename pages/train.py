"""Train: one question, one button, and the settings folded beneath them."""

from functools import partial

import streamlit as st

from logit_lab.findings import counted, quoted
from logit_lab.modelling.plan import make_plan
from pages.ui.guards import follow_training, require_table
from pages.ui.meaning import offer_meaning
from pages.ui.session import get_session
from pages.ui.shell import go_to, run_page
from pages.ui.show import button, show_caption
from pages.ui.train.model_settings import model_settings, testing_settings
from pages.ui.train.runs import show_runs
from pages.ui.train.solver_settings import solver_settings
from pages.ui.training import start_training
from pages.ui.widgets import bind_recipe, lazy_section

_GOALS = {"predict": "Predict new rows", "explain": "Explain what drives the outcome"}
_GOAL_CAPTIONS = [
    "Tuned to predict well. It fills blanks, and bends where the data clearly bend.",
    "For a paper: odds ratios with intervals and p-values.",
]
_SECTIONS = {
    "model": ("Shape the model: points score, curves, reference levels, weights", model_settings),
    "testing": ("Choose how it is tested", testing_settings),
    "solver": ("Watch gradient ascent work (solver)", solver_settings),
}


def draw() -> None:
    """Draw the Train page."""
    st.title("Train a model", anchor=False)
    session, table = get_session(), require_table()
    if table is None:
        return
    plan = make_plan(table, session.recipe)
    used = counted(len(plan.predictors), "column") if table.sparse is None else "the features"
    show_caption(f"{quoted(plan.outcome.name)} from {used} of {table.name}")
    with st.container(border=True):
        st.radio(
            "What is the model for?",
            _GOALS,
            format_func=_GOALS.__getitem__,
            captions=_GOAL_CAPTIONS,
            horizontal=True,
            **bind_recipe("goal"),
        )
        offer_meaning(plan)
        with st.container(horizontal=True):
            kind = "primary" if session.current is None else "secondary"
            button("Train the model", start_training, type=kind, disabled=session.job is not None)
            if session.current is not None and session.job is None:
                go_to("Results", "See the results")
    progress = st.container()
    for key, (title, settings) in _SECTIONS.items():
        lazy_section(title, key, partial(settings, table, plan))
    show_runs()
    with progress:
        follow_training()


if __name__ == "__main__":
    run_page("Train", draw)
