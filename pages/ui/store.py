"""Visitors' work in the server's memory: kept by key, freed when idle or to stay within budget."""

import gc
import math
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Protocol, TypeVar

from streamlit import runtime

from logit_lab.memory import return_memory

IDLE_SECONDS = 60 * float(os.environ.get("LOGIT_LAB_IDLE_MINUTES", "120"))
BUDGET_BYTES = 2**20 * float(os.environ.get("LOGIT_LAB_MEMORY_MB", "2000"))
# The rest is left for uploads on their way in, which arrive before the app hears of them.
USABLE_SHARE = 0.8
_TICK_SECONDS = 2.0
_RECENT_SECONDS = 60.0
# Streamlit frees a built download at its second sweep, by when it must have been fetched.
_SWEEP_SECONDS = 15.0


class Work(Protocol):
    """What the store needs of a session."""

    @property
    def has_work(self) -> bool: ...

    @property
    def is_busy(self) -> bool: ...

    def expire(self) -> None: ...


_Work = TypeVar("_Work", bound=Work)
_lock = threading.RLock()
# Each key's work and the time of its last use, least recently used first.
_kept: OrderedDict[str, tuple[Work, float]] = OrderedDict()
_timer: threading.Thread | None = None


def visit(key: str, new: _Work) -> _Work:
    """The work under a key, or else `new`, which is then kept under it. It counts as used now."""
    global _timer
    with _lock:
        work, _ = _kept.pop(key, (new, 0.0))
        _kept[key] = work, time.time()
        if _timer is None:
            _timer = threading.Thread(target=_watch, daemon=True)
            _timer.start()
    return work  # type: ignore[return-value]


def make_room(n_bytes: float, spared: list[object]) -> None:
    """Free the work that was used longest ago, but for the `spared`, until so many bytes fit."""
    with _lock:
        for key, (work, _) in list(_kept.items()):
            if not _is_over(n_bytes):
                return
            if work.has_work and not any(work is other for other in spared):
                del _kept[key]
                work.expire()
                free_memory()


def expire_idle() -> None:
    """Free all work that has not been used for the idle time."""
    with _lock:
        idle = [key for key, (_, used) in _kept.items() if time.time() - used > IDLE_SECONDS]
        for key in idle:
            _kept.pop(key)[0].expire()
    if idle:
        free_memory()


def free_memory() -> None:
    """Collect what is no longer held, and hand it back to the system."""
    gc.collect()
    return_memory()


def lifetime() -> str:
    """How long work is kept, to follow "kept"."""
    minutes = IDLE_SECONDS / 60
    if math.isinf(minutes):
        return "until the app is closed"
    amount, unit = (minutes / 60, "hour") if minutes % 60 == 0 else (minutes, "minute")
    sooner = ", or less if the server runs short of memory" * math.isfinite(BUDGET_BYTES)
    return f"for {amount:g} {unit}{'s' * (amount != 1)} after your last click{sooner}"


def resident_bytes() -> int:
    """The memory that the server's process takes."""
    import psutil

    return psutil.Process().memory_info().rss


def _is_over(n_bytes: float) -> bool:
    return math.isfinite(BUDGET_BYTES) and resident_bytes() + n_bytes > USABLE_SHARE * BUDGET_BYTES


def _take_over_sweeping() -> Callable[[], None]:
    """Streamlit's sweep of downloads, which it then no longer runs itself.

    It would sweep after every page that any visitor draws, so that two clicks by others could
    delete a file between its being built and the browser fetching it.
    """
    if not runtime.exists():
        return lambda: None
    files = runtime.get_instance().media_file_mgr
    sweep = files.remove_orphaned_files
    files.remove_orphaned_files = lambda: None  # type: ignore[method-assign]
    return sweep


def _watch() -> None:
    sweep, swept = _take_over_sweeping(), time.monotonic()
    while True:
        time.sleep(_TICK_SECONDS)
        expire_idle()
        with _lock:
            recent = time.time() - _RECENT_SECONDS
            make_room(0, [work for work, used in _kept.values() if work.is_busy or used > recent])
        if time.monotonic() - swept > _SWEEP_SECONDS:
            swept = time.monotonic()
            sweep()
            return_memory()
