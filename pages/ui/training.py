"""Starting a visitor's training job, and taking over its result."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import streamlit as st

from logit_lab.findings import InputError
from pages.ui.errors import explained
from pages.ui.jobs import Job, Report
from pages.ui.runs import MOST_RUNS, Run
from pages.ui.state import work

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

_MOST_LIVE_POINTS = 400


def start_training() -> None:
    """The job's progress is its latest Step and the final fit's (epoch, loss) pairs so far."""
    state = work()
    table, recipe, test = state.table, state.recipe, state.test
    if table is None:
        return

    def task(report: Report) -> Analysis | None:
        from logit_lab.analysis import Stage, Stopped, analyze

        losses: list[tuple[int, float]] = []

        def on_step(step: Stage) -> bool:
            nonlocal losses
            if step.ascent is not None:
                kept = losses if len(losses) < _MOST_LIVE_POINTS else losses[::2]
                losses = [*kept, (step.ascent.epoch, step.ascent.log_loss)]
            return report((step, losses))

        try:
            return analyze(table, recipe, test, on_step)
        except Stopped:
            return None

    if state.job is not None:
        state.job.stop()
    stored = table.sparse.matrix.nnz if table.sparse is not None else 0
    state.job = Job.start(task, table.n_rows * len(table.columns) + stored)


def collect() -> bool:
    """Take over the result of a job that has ended. True if it gave a model."""
    state = work()
    if state.job is None or not state.job.result.done():
        return False
    result, state.job = state.job.result, None
    if isinstance(error := result.exception(), Exception):
        state.error = explained(error)
    elif analysis := result.result():
        last = state.analysis
        if not (state.trained_on and state.upload and state.trained_on.data is state.upload.data):
            state.runs = []
        elif last is not None and last.model.outcome == analysis.model.outcome:
            with suppress(InputError):
                analysis = analysis.with_cutoff(last.decision.rule)
        state.trained_on = state.upload
        state.analysis, state.opened_model, state.remembered = analysis, None, {}
        number = state.runs[-1].number + 1 if state.runs else 1
        state.runs = [*state.runs, Run.of(number, analysis)][-MOST_RUNS:]
        return True
    else:
        st.toast("Training was stopped. Your data, settings and earlier runs are kept.")
    return False
