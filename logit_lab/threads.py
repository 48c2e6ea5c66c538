"""Sharing work among the processor's cores. NumPy and pyarrow compute without the interpreter."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import TypeVar

import pyarrow as pa
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

# What the items of one `map_threads` may hold beyond the first's. A shared server lowers it.
spare_bytes = 1e9

# One count for the process, so that nested calls and a server's visitors do not multiply threads.
_spare_cores = threading.Semaphore(pa.cpu_count() - 1)
_blas = cache(ThreadpoolController)


def map_threads(
    work: Callable[[T], R], items: Iterable[T], worthwhile: bool = True, bytes_each: float = 1
) -> list[R]:
    """`map` on the caller's thread and any idle cores, which is `worthwhile` only on long arrays.

    Items are drawn one at a time, in order. An error stops that, and the earliest is raised.
    """
    if not worthwhile:
        return list(map(work, items))
    waiting, drawing = enumerate(items), threading.Lock()
    results: dict[int, R] = {}
    errors: dict[int, BaseException] = {}

    def take_one() -> bool:
        place = -1
        try:
            with drawing:
                if errors or (drawn := next(waiting, None)) is None:
                    return False
            place, item = drawn
            results[place] = work(item)
        except BaseException as error:
            errors[place] = error
        return True

    def help_out() -> None:
        while take_one():
            pass
        _spare_cores.release()

    room = int(min(spare_bytes / bytes_each, pa.cpu_count() - 1))
    # The BLAS's own threads would make the callers queue for them.
    with _blas().limit(limits=1), ThreadPoolExecutor(max(room, 1)) as pool:
        while True:
            while room and _spare_cores.acquire(blocking=False):
                pool.submit(copy_context().run, help_out)
                room -= 1
            if not take_one():
                break
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(results))]
