"""One visitor's place on the Learn page: the link holds the settings, the session the rest."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.hill import Hill
from pages.ui.jobs import Job

LESSON_KEY = "learn-lesson"


@dataclass
class Visit:
    # For coming back from another page, which empties the link.
    experiment: Experiment = field(default_factory=Experiment)
    # The upload's two columns and its class, which must stay out of the link.
    picks: dict[str, str] = field(default_factory=dict)
    # Goes up whenever the animation should play by itself.
    cue: int = 0
    # Only a click sets this, never a link.
    wants_long_run: bool = False
    long_run: tuple[Hill, Experiment, Job] | None = None


def visit() -> Visit:
    if "learn" not in st.session_state:
        st.session_state.learn = Visit()
    return st.session_state.learn


def current() -> Experiment:
    # Streamlit forgets a page's widgets when another page is drawn. With them still there, an
    # empty link is the browser's Back button, and filling it again would trap the visitor.
    arriving = not any(str(key).startswith(LESSON_KEY) for key in st.session_state)
    if st.query_params or not arriving:
        visit().experiment = Experiment.from_query(st.query_params)
    elif visit().experiment != Experiment():
        choose(visit().experiment)
    return visit().experiment


def choose(experiment: Experiment) -> None:
    visit().experiment = experiment
    st.query_params.from_dict(experiment.to_query())


def change(**changes: Any) -> None:
    choose(replace(visit().experiment, **changes))
