"""The Train page's controls for gradient ascent."""

from typing import Any

import streamlit as st

from pages.ui.state import work
from pages.ui.widgets import ascent_setting

_SOLVERS = {
    "auto": "Auto: exact and fastest",
    "batch": "Batch: all rows in each step",
    "stochastic": "Stochastic: one row in each step",
    "mini-batch": "Mini-batch: a few rows in each step",
}
GRADIENTS = {"mean": "Averaged", "sum": "Summed"}
STARTS = {"zeros": "Zeros", "ones": "Ones", "random": "Random"}
SCALINGS = {"standard": "Standardise", "max": "By maximum", "none": "None"}
MOST_EPOCHS = 10_000_000


def solver_settings(*_: object) -> None:
    solver = work().recipe.ascent.solver
    st.selectbox("Solver", _SOLVERS, format_func=_SOLVERS.__getitem__, **ascent_setting("solver"))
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
    third.selectbox(
        "Gradient over the rows",
        GRADIENTS,
        format_func=GRADIENTS.__getitem__,
        **ascent_setting("gradient"),
    )
    first.selectbox(
        "Starting weights", STARTS, format_func=STARTS.__getitem__, **ascent_setting("start")
    )
    second.selectbox(
        "Scaling of the columns",
        SCALINGS,
        format_func=SCALINGS.__getitem__,
        **ascent_setting("scaling"),
    )
    if solver == "mini-batch":
        third.number_input("Rows in each step (batch size)", 1, **ascent_setting("batch_size"))
    if solver != "batch":
        st.checkbox("Shuffle the rows in each epoch", **ascent_setting("shuffle"))
