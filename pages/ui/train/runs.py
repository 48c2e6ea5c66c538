"""The last runs: their settings and endings, their loss curves, and the way to compare them."""

import streamlit as st

from logit_lab.reporting.figures.loss import runs_chart
from logit_lab.reporting.saved import is_finished, is_gradient, runs_grid
from pages.ui.session import get_session
from pages.ui.show import show_chart, show_table


def show_runs() -> None:
    """Draw the runs, once there is more to tell than that the model was trained."""
    session = get_session()
    runs = session.runs
    has_gradient = any(map(is_gradient, runs))
    if len(runs) < 2 and not has_gradient and all(map(is_finished, runs)):
        return
    curves = {f"Run {run.number}": (run.epochs, run.losses) for run in runs if run.epochs}
    if has_gradient and curves:
        table, chart = st.columns(2, gap="medium")
        with table:
            show_table(runs_grid(runs))
        with chart:
            show_chart(runs_chart(curves))
    else:
        show_table(runs_grid(runs))
    if session.job is None:
        from pages.ui.validation.compare import compare_runs

        compare_runs()
