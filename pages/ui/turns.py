"""The server's one queue for heavy work: two jobs at a time, of which at most one is large."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from logit_lab.memory import return_memory

AT_ONCE = 2
# After this long a job shares the processor with newcomers, so that it cannot shut them out.
LONG_SECONDS = 10.0
MOST_AT_ONCE = 8
LARGE_CELLS = 2_000_000

_changed = threading.Condition()
_waiting: list["Turn"] = []
_running: list["Turn"] = []


@dataclass(eq=False)
class Turn:
    large: bool
    started: float = 0.0

    @classmethod
    def for_cells(cls, cells: int) -> "Turn":
        return cls(cells > LARGE_CELLS)

    @property
    def ahead(self) -> int:
        """How many jobs must end or start before this one; 0 once it runs."""
        with _changed:
            return _waiting.index(self) + len(_running) if self in _waiting else 0

    @contextmanager
    def taken(self, give_up: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """Wait for the turn. If `give_up` holds first, go on anyway: the job must end at once."""
        with _changed:
            _waiting.append(self)
            while self is not _next() and not give_up():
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


def _next() -> Turn | None:
    fresh = sum(time.monotonic() - turn.started < LONG_SECONDS for turn in _running)
    if fresh >= AT_ONCE or len(_running) >= MOST_AT_ONCE:
        return None
    large_running = any(turn.large for turn in _running)
    return next((turn for turn in _waiting if not (turn.large and large_running)), None)
