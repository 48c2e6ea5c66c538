"""Where the points come from: a built-in set, or two columns of the visitor's own file."""

from functools import partial

import streamlit as st

from logit_lab.findings import InputError
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.preparation import prepare
from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.points import BUILT_IN, UPLOAD, Points
from logit_lab.tutorial.surface import LossSurface
from logit_lab.tutorial.upload import numeric_columns, upload_points
from pages.ui.learn.state import learn_state
from pages.ui.session import get_session, memoize
from pages.ui.widgets import bind


def hill_of(experiment: Experiment) -> LossSurface:
    """The experiment's loss surface. Also draws the choice of columns for the visitor's data."""
    points = _own_points() if experiment.data == UPLOAD else BUILT_IN[experiment.data][1]()
    shape = points, experiment.scaling, experiment.curves, experiment.penalty, experiment.strength
    return memoize("learn-hill", lambda *_: LossSurface.of(points, experiment), shape)


def _own_points() -> Points:
    table, recipe = get_session().table, get_session().recipe
    if table is None:
        raise InputError(
            "You have no file open yet. Upload one on the Data page and come back, or pick other "
            "data below. A link carries settings only, never a file."
        )
    table = prepare(table, recipe)
    plan = memoize("learn-plan", make_plan, table, recipe)
    numbers, classes = numeric_columns(plan), list(plan.outcome.classes)
    with st.container(horizontal=True):
        names = _pick("x", "Across (x₁)", numbers, 0), _pick("y", "Up (x₂)", numbers, 1)
        positive = 1
        if len(classes) > 2:
            positive = classes.index(_pick("positive", "Class against the rest", classes, -1))
    return memoize("learn-points", upload_points, table, plan, names, positive)


def _pick(key: str, label: str, options: list[str], default: int) -> str:
    picks = learn_state().picks
    value = picks[key] if picks.get(key) in options else options[default]
    st.selectbox(label, options, **bind(f"learn-{key}", value, partial(picks.__setitem__, key)))
    return value
