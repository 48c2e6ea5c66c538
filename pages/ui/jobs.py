"""Long work in the background, so that a stray click loses nothing. It ends if its visitor goes."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.ui.errors import as_input_error
from pages.ui.job_queue import LARGE_CELLS, QueueSlot

# A visitor whose connection has been gone this long is not coming back for the result.
ABANDONED_AFTER_SECONDS = 15.0

# Publishes its argument as the job's progress. True means that the task should stop.
ProgressCallback = Callable[[Any], bool]


@dataclass(eq=False)
class Job:
    """A task running in a thread of its own.

    `result` gets the task's value, None if it was stopped while queued, or an InputError.
    """

    slot: QueueSlot
    session_id: str | None
    result: Future = field(default_factory=Future)
    progress: Any = None
    _stopping: bool = False
    _last_seen: float = field(default_factory=time.monotonic)

    @classmethod
    def start(cls, task: Callable[[ProgressCallback], Any], cells: int) -> "Job":
        """Queue a task. `cells`, the rows times the columns, decides whether it counts as large."""
        context = get_script_run_ctx(suppress_warning=True)
        job = cls(QueueSlot(large=cells > LARGE_CELLS), context.session_id if context else None)
        threading.Thread(target=job._run, args=[task], daemon=True).start()
        return job

    def stop(self) -> None:
        """Ask the task to stop at its next report of progress."""
        self._stopping = True

    def _run(self, task: Callable[[ProgressCallback], Any]) -> None:
        try:
            with self.slot.acquired(cancelled=self._should_stop):
                self.result.set_result(None if self._should_stop() else task(self._report))
        except Exception as error:
            self.result.set_exception(as_input_error(error))

    def _report(self, progress: Any) -> bool:
        self.progress = progress
        return self._should_stop()

    def _should_stop(self) -> bool:
        if self.session_id and runtime.exists():
            if runtime.get_instance().is_active_session(self.session_id):
                self._last_seen = time.monotonic()
            self._stopping |= time.monotonic() - self._last_seen > ABANDONED_AFTER_SECONDS
        return self._stopping
