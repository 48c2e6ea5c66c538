"""One visitor's place on the Learn page: the link holds the settings, the session the rest."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.surface import LossSurface
from pages.ui.jobs import Job
from pages.ui.session import get_session

LESSON_KEY = "learn-lesson"


@dataclass
class LearnState:
    """What the Learn page keeps between reruns."""

    # For coming back from another page, which empties the link.
    experiment: Experiment = field(default_factory=Experiment)
    # The upload's two columns and its class, which must stay out of the link.
    picks: dict[str, str] = field(default_factory=dict)
    # Goes up whenever the animation should play by itself.
    cue: int = 0
    # Only a click sets this, never a link.
    wants_long_run: bool = False
    long_run: tuple[LossSurface, Experiment, Job] | None = None

    def drop_long_run(self) -> None:
        """Stop and forget the background run, if there is one."""
        if self.long_run:
            self.long_run[2].stop()
        self.long_run = None


def learn_state() -> LearnState:
    """This visitor's state, made on first use."""
    session = get_session()
    session.learn = session.learn or LearnState()
    return session.learn


def current_experiment() -> Experiment:
    """The experiment in the link or, on return from another page, the last one shown."""
    # Streamlit forgets a page's widgets when another page is drawn. With them still there, an
    # empty link is the browser's Back button, and filling it again would trap the visitor.
    arriving = not any(str(key).startswith(LESSON_KEY) for key in st.session_state)
    if st.query_params or not arriving:
        learn_state().experiment = Experiment.from_query(st.query_params)
    elif learn_state().experiment != Experiment():
        set_experiment(learn_state().experiment)
    return learn_state().experiment


def set_experiment(experiment: Experiment) -> None:
    """Make this the current experiment, in the session and the link."""
    learn_state().experiment = experiment
    st.query_params.from_dict(experiment.to_query())


def update_experiment(**changes: Any) -> None:
    """Replace fields of the current experiment."""
    set_experiment(replace(learn_state().experiment, **changes))
