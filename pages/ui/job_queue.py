"""The server's one queue for heavy work: two jobs at a time, and any that have waited long."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from time import monotonic

from logit_lab.memory import return_memory
from pages.ui import store

WORKERS = 2
# No job waits longer, unless memory is short: it then starts, and shares the processor.
MAX_WAIT_SECONDS = 9.0
LARGE_CELLS = 2_000_000
# Reading a smaller file, or building a download from it, is over too soon to be worth a wait.
QUICK_BYTES = 5_000_000

_changed = threading.Condition()
_waiting: list["QueueSlot"] = []
_running: list["QueueSlot"] = []


@dataclass(eq=False)
class QueueSlot:
    """One job's place in the queue, with the memory it needs and its `owner`."""

    large: bool
    n_bytes: float = 0
    owner: object = None
    # A slot that is acquired twice has only one wait between the two.
    queued: float = field(default_factory=lambda: monotonic())

    @property
    def ahead(self) -> int:
        """How many jobs must end or start before this one; 0 once it runs."""
        with _changed:
            return _waiting.index(self) + len(_running) if self in _waiting else 0

    def make_room(self) -> None:
        """Free idle visitors' work until this job and the running ones fit in the budget."""
        with _changed:
            slots = {self, *_running}
            owners = [slot.owner for slot in (*slots, *_waiting)]
        store.make_room(sum(slot.n_bytes for slot in slots), owners)

    def turn(self, file_bytes: int) -> AbstractContextManager:
        """`acquired`, for work on a file of this size. Work on a small one starts at once."""
        if file_bytes > QUICK_BYTES:
            return self.acquired()
        self.make_room()
        return nullcontext()

    @contextmanager
    def acquired(self, cancelled: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """Wait for a worker, or until `cancelled` holds: then the job must end at once."""
        with _changed:
            _waiting.append(self)
            while not (_may_start(self) or cancelled()):
                _changed.wait(0.25)
            _waiting.remove(self)
            _running.append(self)
            _changed.notify_all()
        try:
            if not cancelled():
                self.make_room()
            yield
        finally:
            with _changed:
                _running.remove(self)
                _changed.notify_all()
            if self.large:
                return_memory()


def _may_start(slot: QueueSlot) -> bool:
    room = store.BUDGET_BYTES / 2 - sum(other.n_bytes for other in _running)
    fitting = [other for other in _waiting if other.n_bytes <= room or not _running]
    if monotonic() - slot.queued >= MAX_WAIT_SECONDS:
        # Not in order: on a busy server, each thread ahead would add its own delay in waking.
        return slot in fitting
    large_running = any(other.large for other in _running)
    ready = (other for other in fitting if not (other.large and large_running))
    return len(_running) < WORKERS and slot is next(ready, None)
