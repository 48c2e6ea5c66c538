"""Side work, such as resampling, that runs as a job while the page shows its progress."""

from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

import streamlit as st

from logit_lab.analysis import Stage, Stopped
from logit_lab.findings import InputError
from logit_lab.reading import Table
from pages.ui.jobs import Job, ProgressCallback
from pages.ui.session import get_session
from pages.ui.show import button, escape_markdown
from pages.ui.tab_key import keep_session

_POLL_SECONDS = 0.25


def on_request(
    name: str, label: str, key: object, table: Table, work: Callable[[Callable[[Stage], bool]], Any]
) -> Any:
    """A button that starts `work`, then its progress, then its result, kept until `key` changes."""
    session = get_session()
    started_for, job = session.cache.get(name, (None, None))
    if job is not None and started_for != key:
        job.stop()
        job = None

    def task(report: ProgressCallback) -> Any:
        try:
            return work(report)
        except Stopped:
            return None

    if job is not None and not job.result.done():
        with (place := st.empty()).container(border=True):
            bar = st.progress(0.0, "Starting")
            button("Stop", lambda: get_session().cache[name][1].stop(), key=f"stop-{name}")
        session.drawn.set()
        while wait([job.result], _POLL_SECONDS).not_done:
            keep_session()
            if job.progress:
                bar.progress(min(job.progress.done, 1.0), job.progress.stage)
            else:
                bar.progress(0.0, job.waiting_text)
        place.empty()
    if job is not None and isinstance(error := job.result.exception(), InputError):
        st.error(escape_markdown(error), icon=":material/error:")
    elif job is not None and (result := job.result.result()) is not None:
        return result
    elif st.button(escape_markdown(label), key=f"start-{name}"):
        session.cache[name] = key, Job.start(task, table.n_rows * len(table.columns), session)
        st.rerun()
    return None
