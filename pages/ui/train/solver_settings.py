"""The Train page's controls for gradient ascent."""

from dataclasses import replace
from typing import Any

import streamlit as st

from logit_core import Settings, Solver
from logit_lab.modelling.plan import Plan
from logit_lab.reading import Table
from pages.ui.session import get_session
from pages.ui.solver_labels import GRADIENTS, SCALINGS, STARTS
from pages.ui.widgets import bind, dropdown

_SOLVERS = {
    "auto": "Auto: exact and fastest",
    "batch": "Batch: all rows in each step",
    "stochastic": "Stochastic: one row in each step",
    "mini-batch": "Mini-batch: a few rows in each step",
}
MAX_EPOCHS = 10_000_000


def solver_settings(table: Table, plan: Plan) -> None:
    """Draw the choice of solver, and a gradient solver's settings."""
    solver = plan.recipe.ascent.solver
    dropdown(st, "Solver", _SOLVERS, **bind("ascent-solver", solver, _change_solver))
    if solver == "auto":
        st.caption("Auto needs no settings. The others climb to the same best fit, step by step.")
        return
    first, second, third = st.columns(3)
    chosen: dict[str, Any] = {"value": None, "placeholder": "Chosen for you"}
    first.number_input(
        "Step size (learning rate)", 1e-12, format="%g", **chosen, **_ascent("learning_rate")
    )
    second.number_input(
        "Passes through the data (epochs)", 1, MAX_EPOCHS, **chosen, **_ascent("epochs")
    )
    dropdown(third, "Gradient over the rows", GRADIENTS, **_ascent("gradient"))
    dropdown(first, "Starting weights", STARTS, **_ascent("start"))
    dropdown(second, "Scaling of the columns", SCALINGS, **_ascent("scaling"))
    if solver == "mini-batch":
        third.number_input("Rows in each step (batch size)", 1, **_ascent("batch_size"))
    if solver != "batch":
        st.checkbox("Shuffle the rows in each epoch", **_ascent("shuffle"))


def _change_solver(solver: Solver) -> None:
    """Auto shows no settings, so it takes none. They come back with the next gradient solver."""
    session = get_session()
    ascent = session.recipe.ascent
    if ascent.solver != "auto":
        session.last_used[Settings] = ascent
    last = Settings() if solver == "auto" else session.last_used.get(Settings, ascent)
    session.change(ascent=replace(last, solver=solver, seed=ascent.seed))


def _ascent(name: str) -> dict[str, Any]:
    value = getattr(get_session().recipe.ascent, name)
    return bind(f"ascent-{name}", value, lambda new: get_session().mend({"ascent": {name: new}}))
