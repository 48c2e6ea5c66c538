"""Starting a visitor's training job, and taking over its result."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from logit_core import Progress, Status
from logit_lab.findings import InputError
from logit_lab.modelling.cutoff_rules import Capacity, Fixed
from logit_lab.storage.project import Inputs, SavedModel
from pages.ui.errors import as_input_error
from pages.ui.jobs import Job, ProgressCallback
from pages.ui.session import Session, get_session

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

Curve = list[tuple[int, float]]
# Points stand this far apart in proportion, as a loss changes most in its first epochs.
_SPACING = 1.04


def start_training() -> None:
    """Train on the data and settings as they are now."""
    session = get_session()
    session.apply_corrections()
    if (inputs := session.inputs) is not None:
        # The cut-off rule is applied afterwards, so that one which cannot be met costs no model.
        # The bootstrap is asked for anew, as it would make every run 200 times as long.
        recipe = replace(inputs.recipe, cutoff=Fixed(), bootstrap=0)
        _start(session, replace(inputs, recipe=recipe))


def start_restoring(session: Session) -> None:
    """Work out the analysis of a project's model again, for the charts that need the rows."""
    if session.opened is not None and session.opened.inputs is not None:
        _start(session, session.opened.inputs, session.opened)


def swap_models() -> None:
    """Use the model that was put aside, or else go back from an opened one to the trained one."""
    session = get_session()
    if session.opened is not None and session.analysis is not None:
        session.opened, session.spare = None, session.opened
    else:
        session.opened, session.spare = session.spare, session.opened
        start_restoring(session)


def extended(curve: Curve, progress: Progress) -> Curve:
    """A live curve of (epoch, loss) with its latest point. Only the last point ever moves."""
    if curve and progress.epoch < curve[-1][0]:  # another fit has begun
        curve = []
    if len(curve) > 1 and curve[-1][0] < _SPACING * curve[-2][0]:
        curve = curve[:-1]
    return [*curve, (progress.epoch, progress.log_loss)]


def _start(session: Session, inputs: Inputs, saved: SavedModel | None = None) -> None:
    """Start `analyze` as a job, whose progress is its Stage and the loss curve so far."""

    def task(report: ProgressCallback) -> Analysis | None:
        from logit_lab.analysis import Stage, Stopped, analyze

        curve: Curve = []
        is_gradient = inputs.recipe.ascent.solver != "auto"

        def on_step(step: Stage) -> bool:
            nonlocal curve
            if step.ascent is not None and saved is None and is_gradient:
                curve = extended(curve, step.ascent)
            return report((step, curve))

        try:
            analysis = analyze(*inputs.arguments, on_step)
        except Stopped:
            return None
        return saved.adopted_by(analysis) if saved else analysis

    session.stop_job()
    table = inputs.data.table
    stored = table.sparse.matrix.nnz if table.sparse is not None else 0
    session.job = Job.start(task, table.n_rows * len(table.columns) + stored, session)
    session.job_for = saved or inputs


def collect_training() -> bool:
    """Take over the result of a job that has ended. True if it gave a new model."""
    session = get_session()
    if session.job is None or not session.job.result.done():
        return False
    result, purpose = session.job.result, session.job_for
    _, curve = session.job.progress or (None, [])
    session.stop_job()
    error = result.exception()
    analysis = None if error else result.result()
    if isinstance(purpose, SavedModel):
        # Without it, the saved model and its saved results stay in use.
        if analysis is not None and session.opened is purpose:
            session.analysis, session.trained_on, session.opened = analysis, purpose.inputs, None
    elif isinstance(error, Exception):
        session.error = as_input_error(error)
        # Only a diverged ascent is mended through the solver's settings.
        if session.error.fix and "ascent" in session.error.fix.changes:
            _list_run(session, purpose, Status.DIVERGED, curve)
    elif analysis is not None and purpose is not None:
        _take(session, analysis, purpose)
        return True
    else:
        st.toast("Training was stopped. Your data, settings and earlier runs are kept.")
        _list_run(session, purpose, Status.STOPPED, curve)
    return False


def _list_run(session: Session, inputs: Inputs | None, ending: Status, curve: Curve) -> None:
    """List a run that gave no model, if it has a curve to show."""
    from logit_lab.reporting.saved import with_curve

    if inputs is not None and curve:
        session.runs = with_curve(session.runs, *inputs.arguments, ending, curve)


def _take(session: Session, analysis: Analysis, inputs: Inputs) -> None:
    from logit_lab.modelling.scoring import missing_columns
    from logit_lab.reporting.review import accuracy_change
    from logit_lab.reporting.saved import with_run

    last, outcome = session.last_model, analysis.model.outcome
    rows, before = session.new_rows, session.trained_on
    if last is None or (last.outcome.name, last.outcome.classes) == (outcome.name, outcome.classes):
        try:
            analysis = analysis.with_cutoff(session.recipe.cutoff)
        except InputError as error:
            session.error = InputError(f"The cut-off is back to the usual one. {error}")
    elif session.recipe.cutoff != Fixed() or (rows and rows.room):
        st.toast("The outcome has changed, so the cut-off is back to the usual one.")
        if rows:
            rows.room = None
    is_other_data = before is not None and before.data.table is not analysis.table
    if (
        is_other_data
        and rows
        and rows.source
        and missing_columns(analysis.model, rows.source.table)
    ):
        session.new_rows = None
    if is_other_data:
        session.last_used.pop(Capacity, None)
    session.change(cutoff=analysis.recipe.cutoff, bootstrap=0)
    session.review_gain = accuracy_change(session.analysis, analysis)
    session.analysis, session.trained_on = analysis, inputs
    session.opened, session.spare = None, session.opened or session.spare
    session.cache, session.carried, session.replaced = {}, None, None
    session.runs = with_run(session.runs, analysis)
