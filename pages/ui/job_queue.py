"""The server's one queue for heavy work: two jobs at a time, and any that have waited long."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from logit_lab.memory import return_memory
from pages.ui import store

WORKERS = 2
# No job waits longer, unless memory is short: it then starts, and shares the processor.
MAX_WAIT_SECONDS = 9.0
LARGE_CELLS = 2_000_000

_changed = threading.Condition()
_waiting: list["QueueSlot"] = []
_running: list["QueueSlot"] = []


@dataclass(eq=False)
class QueueSlot:
    """One job's place in the queue, with the memory it needs and its `owner`."""

    large: bool
    n_bytes: float = 0
    owner: object = None
    queued: float = 0.0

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

    @contextmanager
    def acquired(self, cancelled: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """Wait for a worker, or until `cancelled` holds: then the job must end at once."""
        with _changed:
            self.queued = time.monotonic()
            _waiting.append(self)
            while self is not _next() and not cancelled():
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


def _next() -> QueueSlot | None:
    room = store.BUDGET_BYTES / 2 - sum(slot.n_bytes for slot in _running)
    large_running = any(slot.large for slot in _running)
    for slot in _waiting:
        is_due = time.monotonic() - slot.queued >= MAX_WAIT_SECONDS
        has_worker = len(_running) < WORKERS and not (slot.large and large_running)
        if (is_due or has_worker) and (slot.n_bytes <= room or not _running):
            return slot
    return None
