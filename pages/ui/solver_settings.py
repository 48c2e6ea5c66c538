"""The Train page's controls for gradient ascent."""

from typing import Any, get_args

import streamlit as st

from logit_core import Gradient, Scaling, Solver, Start
from pages.ui.state import work
from pages.ui.widgets import ascent_setting

_SOLVERS = {
    "auto": "Auto: exact and fastest",
    "batch": "Batch: all rows in each step",
    "stochastic": "Stochastic: one row in each step",
    "mini-batch": "Mini-batch: a few rows in each step",
}
MOST_EPOCHS = 10_000_000


def solver_settings(*_: object) -> None:
    solver = work().recipe.ascent.solver
    st.selectbox(
        "Solver", get_args(Solver), format_func=_SOLVERS.__getitem__, **ascent_setting("solver")
    )
    if solver == "auto":
        st.caption("Auto needs no settings. The others climb to the same best fit, step by step.")
        return
    first, second, third = st.columns(3)
    chosen: dict[str, Any] = {"value": None, "placeholder": "Chosen for you"}
    first.number_input(
        "Step size (learning rate)", 1e-12, format="%g", **chosen, **ascent_setting("learning_rate")
    )
    second.number_input(
        "Passes through the data (epochs)", 1, MOST_EPOCHS, **chosen, **ascent_setting("epochs")
    )
    third.selectbox("Gradient over the rows", get_args(Gradient), **ascent_setting("gradient"))
    first.selectbox("Starting weights", get_args(Start), **ascent_setting("start"))
    second.selectbox("Scaling of the columns", get_args(Scaling), **ascent_setting("scaling"))
    if solver == "mini-batch":
        third.number_input("Rows in each step (batch size)", 1, **ascent_setting("batch_size"))
    if solver != "batch":
        st.checkbox("Shuffle the rows in each epoch", **ascent_setting("shuffle"))
