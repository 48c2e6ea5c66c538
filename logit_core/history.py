"""Which epochs a fit remembers, and whether its path shows a rate too large."""

from collections.abc import Callable

import numpy as np

from logit_core.results import History
from logit_core.solvers import Step

MOST_COEFFICIENTS_KEPT = 5_000
# Shares of the value. A settled ascent overshoots by far less, a bouncing one by far more.
BOUNCING = 0.05
FAR_ABOVE = 1.5


def next_mark(epoch: int, max_epochs: int) -> int:
    """The next epoch to remember: a tenth further on, or a round one if that comes sooner."""
    unit = 10 ** max(len(str(max_epochs - 1)) - 2, 0)
    return min(epoch + max(epoch // 10, 1), (epoch // unit + 1) * unit, max_epochs)


class Recorder:
    """Keeps a few hundred steps, however long the ascent."""

    def __init__(
        self, max_epochs: int, in_own_units: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
    ) -> None:
        self._max_epochs = max_epochs
        self._in_own_units = in_own_units
        self._due = 0
        self._figures: list[tuple[int, float, float, float, float]] = []
        self._coefficients: list[np.ndarray] = []
        self._intercepts: list[np.ndarray] = []

    def offer(self, step: Step) -> None:
        if step.epoch >= self._due:
            self._keep(step)

    def _keep(self, step: Step) -> None:
        self._due = next_mark(step.epoch, self._max_epochs)
        self._figures.append(
            (step.epoch, step.log_loss, step.squared_error, step.value, step.overshoot)
        )
        coefficients, intercepts = self._in_own_units(step.theta)
        self._intercepts.append(intercepts)
        if coefficients.size <= MOST_COEFFICIENTS_KEPT:
            self._coefficients.append(coefficients)

    def finish(self, last: Step) -> History:
        if self._figures[-1][0] != last.epoch:
            self._keep(last)
        epochs, log_loss, squared_error, _, _ = np.array(self._figures).T
        coefficients = np.array(self._coefficients) if self._coefficients else None
        return History(
            epochs.astype(int), log_loss, squared_error, coefficients, np.array(self._intercepts)
        )

    def rate_too_large(self) -> bool:
        epochs, _, _, values, overshoots = np.array(self._figures).T
        late = epochs >= 0.75 * epochs[-1]
        bouncing = overshoots[late].mean() > BOUNCING * values[late].mean()
        return bool(bouncing or values[-1] > FAR_ABOVE * values[0])
