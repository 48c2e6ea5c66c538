"""What a page needs before it can show anything, and what it says when that is missing."""

from __future__ import annotations

from concurrent.futures import wait
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from logit_lab.modelling.plan import needs_outcome
from logit_lab.modelling.preparation import prepare
from logit_lab.reading import Table
from logit_lab.storage.project import SavedModel
from pages.ui.session import get_session, weak_callback
from pages.ui.shell import go_to
from pages.ui.show import button
from pages.ui.tab_key import keep_session
from pages.ui.training import start_training

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

_POLL_SECONDS = 0.25


def require_table() -> Table | None:
    """The session's table as prepared; without one, draws the way to the Data page."""
    session = get_session()
    if session.table is None:
        st.info("Start with some data: upload a file or pick a sample.")
        go_to("Data", "Choose data")
        return None
    table = prepare(session.table, session.recipe)
    if session.analysis is None and needs_outcome(table, session.recipe):
        st.info("First choose what you want to predict.")
        go_to("Data", "Choose the outcome")
        return None
    return table


def require_analysis() -> Analysis | None:
    """The results for the data and settings as they are now, never older ones."""
    if require_table() is None:
        return None
    follow_training()
    session = get_session()
    if session.current is not None:
        return session.current
    if session.analysis is None:
        st.info("No model is trained yet.")
    else:
        st.info("The data or the settings have changed since the last model was trained.")
    with st.container(horizontal=True):
        button("Train the model", start_training, type="primary")
        if session.analysis is not None:
            button("Go back to the last model", session.restore)
    return None


def follow_training() -> None:
    """Show a running job until it ends, across any clicks; then the page starts again."""
    session = get_session()
    if (job := session.job) is None:
        return
    prefix = "Restoring the charts. " * isinstance(session.job_for, SavedModel)
    with st.container(border=True):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        bar = row.progress(0.0, f"{prefix}Starting")
        row.button("Stop", on_click=weak_callback("stop", job.stop), icon=":material/stop:")
        chart = st.empty()
    session.drawn.set()
    drawn, spec = 0, None
    while wait([job.result], _POLL_SECONDS).not_done:
        keep_session()
        step, curve = job.progress or (None, [])
        if step is None:
            bar.progress(0.0, prefix + job.waiting_text)
        else:
            bar.progress(min(step.done, 1.0), prefix + step.stage)
        if step and step.ascent and not spec:
            spec = _live_chart(step.ascent.max_epochs)
        if len(curve) > 1 and curve[-1][0] != drawn:
            spec = spec or _live_chart(curve[-1][0])
            drawn = curve[-1][0]
            points = dict(zip(("epoch", "loss"), zip(*curve, strict=True), strict=True))
            chart.vega_lite_chart(pd.DataFrame(points), spec, alt="The loss so far")
    st.rerun()


def _live_chart(max_epochs: int) -> dict[str, Any]:
    """A Vega-Lite chart, which takes new data in place where a Plotly one would blink.

    The epochs' axis is fixed from the start, and is logarithmic for a long run.
    """
    from logit_lab.reporting.figures.loss import EPOCHS_TITLE, MOST_LINEAR_EPOCHS, SHORT_TITLE

    x: dict[str, Any] = {"field": "epoch", "type": "quantitative", "title": EPOCHS_TITLE}
    x["scale"] = {"domain": [0, max_epochs], "nice": False}
    if max_epochs > MOST_LINEAR_EPOCHS:
        x["scale"]["type"] = "symlog"
        x["axis"] = {"values": [0, *(10**power for power in range(1, len(str(max_epochs))))]}
    y = {"field": "loss", "type": "quantitative", "title": SHORT_TITLE, "scale": {"zero": False}}
    return {
        "height": 240,
        "mark": {"type": "line", "color": "#2B87C8"},
        "encoding": {"x": x, "y": y},
    }
