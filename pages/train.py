"""Train: one question, one button, and the settings folded beneath them."""

import streamlit as st

from logit_lab.findings import counted, quoted
from logit_lab.modelling.plan import make_plan
from logit_lab.reporting.figures.loss import loss_chart
from pages.ui.errors import guarded
from pages.ui.guards import follow_training, need_table
from pages.ui.model_settings import model_settings, testing_settings
from pages.ui.runs import runs_grid
from pages.ui.shell import go_to, run_page
from pages.ui.show import md, show_chart, show_grid
from pages.ui.solver_settings import solver_settings
from pages.ui.state import work
from pages.ui.training import start_training
from pages.ui.widgets import setting

_GOALS = {"predict": "Predict new rows", "explain": "Explain what drives the outcome"}
_GOAL_CAPTIONS = [
    "The most accurate model. It fills blanks, and bends where the data clearly bend.",
    "Odds ratios with intervals and p-values, from a plain fit on complete rows.",
]


def draw() -> None:
    st.title("Train a model", anchor=False)
    state, table = work(), need_table()
    if table is None:
        return
    plan = make_plan(table, state.recipe)
    used = counted(len(plan.predictors), "column") if table.sparse is None else "the features"
    st.caption(md(f"{quoted(plan.outcome.name)} from {used} of {table.name}"))
    with st.container(border=True):
        st.radio(
            "What is the model for?",
            _GOALS,
            format_func=_GOALS.__getitem__,
            captions=_GOAL_CAPTIONS,
            **setting("goal"),
        )
        with st.container(horizontal=True):
            st.button(
                "Train the model",
                type="primary" if state.current is None else "secondary",
                on_click=guarded(start_training),
                disabled=state.job is not None,
            )
            if state.current is not None and state.job is None:
                go_to("Results", "See the results")
    progress = st.container()
    for key, title, settings in (
        (
            "model",
            "Shape the model: reference levels, units, curves, interactions, penalty, weights",
            model_settings,
        ),
        ("testing", "Choose how it is tested", testing_settings),
        ("solver", "Watch gradient ascent work (solver)", solver_settings),
    ):
        section = st.expander(title, key=f"{key}-section", on_change="rerun")
        if section.open:
            with section:
                settings(table, plan)
    if len(state.runs) > 1 and state.analysis and state.analysis.table is table:
        show_grid(runs_grid(state.runs))
        show_chart(loss_chart({f"Run {run.number}": run.curve for run in state.runs}), titled=False)
    with progress:
        follow_training()


if __name__ == "__main__":
    run_page("Train", draw)
