"""Starting a visitor's training job, and taking over its result."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from logit_lab.findings import InputError
from logit_lab.modelling.cutoff_rules import Fixed
from pages.ui.errors import as_input_error
from pages.ui.jobs import Job, ProgressCallback
from pages.ui.runs import MAX_RUNS, RunSummary
from pages.ui.session import get_session

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

_MAX_LIVE_POINTS = 400


def start_training() -> None:
    """Start `analyze` as a job, whose progress is its Stage and the (epoch, loss) pairs so far."""
    session = get_session()
    # The cut-off rule is applied afterwards, so that one which cannot be met costs no model.
    table, recipe, test = session.table, replace(session.recipe, cutoff=Fixed()), session.test
    if table is None:
        return

    def task(report: ProgressCallback) -> Analysis | None:
        from logit_lab.analysis import Stage, Stopped, analyze

        losses: list[tuple[int, float]] = []

        def on_step(step: Stage) -> bool:
            nonlocal losses
            if step.ascent is not None:
                kept = losses if len(losses) < _MAX_LIVE_POINTS else losses[::2]
                losses = [*kept, (step.ascent.epoch, step.ascent.log_loss)]
            return report((step, losses))

        try:
            return analyze(table, recipe, test, on_step)
        except Stopped:
            return None

    if session.job is not None:
        session.job.stop()
    stored = table.sparse.matrix.nnz if table.sparse is not None else 0
    session.job = Job.start(task, table.n_rows * len(table.columns) + stored)


def collect_training() -> bool:
    """Take over the result of a job that has ended. True if it gave a model."""
    session = get_session()
    if session.job is None or not session.job.result.done():
        return False
    result, session.job = session.job.result, None
    if isinstance(error := result.exception(), Exception):
        session.error = as_input_error(error)
    elif analysis := result.result():
        last, before, now = session.analysis, session.trained_on, session.upload
        if not (before and now and before.data is now.data):
            session.runs = []
        elif last is not None and last.model.outcome == analysis.model.outcome:
            with suppress(InputError):
                analysis = analysis.with_cutoff(last.recipe.cutoff)
        session.change(cutoff=analysis.recipe.cutoff)
        session.trained_on = now
        session.analysis, session.opened_model, session.cache = analysis, None, {}
        number = session.runs[-1].number + 1 if session.runs else 1
        session.runs = [*session.runs, RunSummary.of(number, analysis)][-MAX_RUNS:]
        return True
    else:
        st.toast("Training was stopped. Your data, settings and earlier runs are kept.")
    return False
