"""Short runs happen at once. A long one shows its beginning, and runs in the queue when asked."""

from dataclasses import replace

import streamlit as st

from logit_core import Status
from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.runs import INSTANT, LONGEST, Trial, affordable_epochs, run_experiment
from logit_lab.tutorial.surface import LossSurface
from pages.ui.jobs import Job, ProgressCallback
from pages.ui.learn.state import learn_state
from pages.ui.session import get_session, memoize, weak_callback

_POLL_SECONDS = 0.5


def trial_of(hill: LossSurface, experiment: Experiment) -> Trial:
    """The trial to show. Draws the offer or the progress of a long run, where there is one."""
    # How the loss is shown changes no run.
    settings = replace(experiment, loss="log-loss")
    state = learn_state()
    asked, state.wants_long_run = state.wants_long_run, False
    if state.long_run and (asked or state.long_run[:2] != (hill, settings)):
        state.drop_long_run()
    trial = memoize("learn-trial", run_experiment, hill, settings)

    shown = affordable_epochs(hill, settings, INSTANT)
    cut_short = any(run.epochs[-1] == shown for run in trial.runs)
    if shown < settings.epochs and cut_short:
        if asked:
            state.long_run = hill, settings, _start(hill, settings)
        job = state.long_run and state.long_run[2]
        if job and not job.result.done():
            _follow(shown)
        elif job and (finished := job.result.result()):
            trial = finished
            if trial.runs[-1].status is Status.STOPPED:
                _offer(hill, settings, "The run was stopped; this is as far as it got.")
        else:
            why = f"This is a long run, so only its first {shown:,} epochs are shown."
            _offer(hill, settings, why)
    return replace(trial, experiment=experiment)


def _start(hill: LossSurface, settings: Experiment) -> Job:
    def task(report: ProgressCallback) -> Trial:
        return run_experiment(hill, settings, LONGEST, lambda *progress: report(progress))

    return Job.start(task, hill.terms.size, get_session())


def _offer(hill: LossSurface, settings: Experiment, why: str) -> None:
    def ask() -> None:
        learn_state().wants_long_run = True

    epochs = affordable_epochs(hill, settings, LONGEST)
    label = f"Run all {epochs:,} epochs"
    if epochs < settings.epochs:
        label = f"Run {epochs:,} epochs, the most allowed here"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/hourglass_top: {why}")
        st.button(label, on_click=ask, type="primary")


@st.fragment(run_every=_POLL_SECONDS)
def _follow(shown: int) -> None:
    # Not an argument, which Streamlit would keep, and the data with it.
    long_run = learn_state().long_run
    if long_run is None or long_run[2].result.done():
        st.rerun()
    job = long_run[2]
    if job.progress is None:
        done, text = 0.0, job.waiting_text
    else:
        solver, progress = job.progress
        done = min(progress.epoch / progress.max_epochs, 1.0)
        text = f"Running {solver}: epoch {progress.epoch:,} of {progress.max_epochs:,}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(done, f"{text}. Until it ends, the charts show the first {shown:,}.")
        st.button("Stop", on_click=weak_callback("stop-learn", job.stop), icon=":material/stop:")
