"""Where the points come from: a built-in set, or two columns of the visitor's own file."""

import streamlit as st

from logit_lab.findings import InputError
from logit_lab.modelling.plan import make_plan
from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.hill import Hill
from logit_lab.tutorial.points import BUILT_IN, UPLOAD, Points
from logit_lab.tutorial.upload import numeric_columns, upload_points
from pages.ui.learn.session import visit
from pages.ui.state import remember, work
from pages.ui.widgets import bound


def hill_of(experiment: Experiment) -> Hill:
    """Also draws the choice of columns, if the data is the visitor's."""
    points = _own_points() if experiment.data == UPLOAD else BUILT_IN[experiment.data][1]()
    shape = points, experiment.scaling, experiment.curves, experiment.penalty, experiment.strength
    return remember("learn-hill", shape, lambda: Hill.of(points, experiment))


def _own_points() -> Points:
    table, recipe = work().table, work().recipe
    if table is None:
        raise InputError(
            "You have no file open yet. Upload one on the Data page and come back, or pick other "
            "data below. A link carries settings only, never a file."
        )
    plan = remember("learn-plan", (table, recipe), lambda: make_plan(table, recipe))
    numbers, classes = numeric_columns(plan), list(plan.outcome.classes)
    with st.container(horizontal=True):
        names = _pick("Across (x₁)", numbers, 0), _pick("Up (x₂)", numbers, 1)
        positive = 1
        if len(classes) > 2:
            positive = classes.index(_pick("Class against the rest", classes, -1))
    return remember(
        "learn-points",
        (table, recipe, names, positive),
        lambda: upload_points(table, plan, names, positive),
    )


def _pick(label: str, options: list[str], default: int) -> str:
    picks = visit().picks
    value = picks[label] if picks.get(label) in options else options[default]
    st.selectbox(label, options, **bound(label, value, lambda new: picks.update({label: new})))
    return value
