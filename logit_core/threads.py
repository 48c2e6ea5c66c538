"""Sharing the rows among threads. NumPy lets go of the interpreter while it computes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# In dense values read. With less for each thread, waking it costs more than it saves.
LEAST_WORK = 750_000


class ThreadPool:
    """The threads of one fit, the caller's among them. None starts until it is needed."""

    def __init__(self, size: int = 1) -> None:
        self._size = size
        self._executor = ThreadPoolExecutor(size - 1) if size > 1 else None

    def threads_for(self, work: float) -> int:
        """The number of threads that so much work repays."""
        return max(min(self._size, int(work // LEAST_WORK)), 1)

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """Each task's result. The caller's thread does the first."""
        if self._executor is None:
            return [function(task) for task in tasks]
        # The context carries NumPy's handling of overflow.
        others = [self._executor.submit(copy_context().run, function, task) for task in tasks[1:]]
        return [function(tasks[0]), *(other.result() for other in others)]

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown()
