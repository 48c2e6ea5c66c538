"""The server's one queue for heavy work: two jobs at a time, of which at most one is large."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from logit_lab.memory import return_memory

WORKERS = 2
# After this long a job shares the processor with newcomers, so that it cannot shut them out.
LONG_SECONDS = 10.0
MAX_RUNNING = 8
LARGE_CELLS = 2_000_000

_changed = threading.Condition()
_waiting: list["QueueSlot"] = []
_running: list["QueueSlot"] = []


@dataclass(eq=False)
class QueueSlot:
    """One job's place in the queue, waiting or running."""

    large: bool
    started: float = 0.0

    @property
    def ahead(self) -> int:
        """How many jobs must end or start before this one; 0 once it runs."""
        with _changed:
            return _waiting.index(self) + len(_running) if self in _waiting else 0

    @contextmanager
    def acquired(self, cancelled: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """Wait for a worker, or until `cancelled` holds: then the job must end at once."""
        with _changed:
            _waiting.append(self)
            while self is not _next() and not cancelled():
                _changed.wait(0.25)
            _waiting.remove(self)
            self.started = time.monotonic()
            _running.append(self)
            _changed.notify_all()
        try:
            yield
        finally:
            with _changed:
                _running.remove(self)
                _changed.notify_all()
            if self.large:
                return_memory()


def _next() -> QueueSlot | None:
    fresh = sum(time.monotonic() - slot.started < LONG_SECONDS for slot in _running)
    if fresh >= WORKERS or len(_running) >= MAX_RUNNING:
        return None
    large_running = any(slot.large for slot in _running)
    return next((slot for slot in _waiting if not (slot.large and large_running)), None)
