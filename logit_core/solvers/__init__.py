"""A solver is a generator of `Step`s: first its start, then on until it converges or gives up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logit_core.objective import Point


class Step(NamedTuple):
    epoch: int
    theta: np.ndarray
    value: float
    log_loss: float
    squared_error: float
    converged: bool = False
    rate: float | None = None
    overshoot: float = 0.0  # the value given up by stepping past the lowest point on the way

    @classmethod
    def at(
        cls,
        epoch: int,
        point: Point,
        converged: bool = False,
        rate: float | None = None,
        overshoot: float = 0.0,
    ) -> "Step":
        figures = point.value, point.log_loss, point.squared_error
        return cls(epoch, point.theta, *figures, converged, rate, overshoot)


Steps = Iterator[Step]
