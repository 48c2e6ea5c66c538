"""Long work in the background, so that no click, refresh or lost connection loses it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from logit_lab.findings import counted
from pages.ui.errors import as_input_error
from pages.ui.job_queue import LARGE_CELLS, QueueSlot

# What training takes at its peak, for each cell of the table.
_BYTES_PER_CELL = 50

# Publishes its argument as the job's progress. True means that the task should stop.
ProgressCallback = Callable[[Any], bool]


@dataclass(eq=False)
class Job:
    """A task running in a thread of its own.

    `result` gets the task's value, None if it was stopped while queued, or an InputError.
    """

    slot: QueueSlot
    result: Future = field(default_factory=Future)
    progress: Any = None
    _stopping: bool = False

    @classmethod
    def start(
        cls, task: Callable[[ProgressCallback], Any], cells: int, owner: object = None
    ) -> "Job":
        """Queue a task. `cells`, the rows times the columns, decides whether it counts as large."""
        job = cls(QueueSlot(cells > LARGE_CELLS, _BYTES_PER_CELL * cells, owner))
        threading.Thread(target=job._run, args=[task], daemon=True).start()
        return job

    @property
    def waiting_text(self) -> str:
        """What to say while the task has reported no progress."""
        ahead = self.slot.ahead
        return (
            f"Waiting for the server: {counted(ahead, 'job')} ahead of yours"
            if ahead
            else "Starting"
        )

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
        return self._stopping
