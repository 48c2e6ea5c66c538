"""A solver is a generator of `Step`s: first its start, then on until it converges or gives up."""

from collections.abc import Iterator
from typing import NamedTuple

from logit_core.solvers.objective import Iterate


class Step(NamedTuple):
    """A solver's report after an epoch."""

    epoch: int
    point: Iterate
    converged: bool = False
    rate: float | None = None
    overshoot: float = 0.0  # the value given up by stepping past the lowest point on the way


Steps = Iterator[Step]


def next_recorded_epoch(epoch: int, max_epochs: int) -> int:
    """The next epoch in the history: a tenth further on, or a round one if that comes sooner."""
    unit = 10 ** max(len(str(max_epochs - 1)) - 2, 0)
    return min(epoch + max(epoch // 10, 1), (epoch // unit + 1) * unit, max_epochs)
