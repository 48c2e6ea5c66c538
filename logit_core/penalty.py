"""Ridge and lasso penalties."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

# (weights, rate times the log-loss's gradient) -> new weights
ProximalStep = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Penalty:
    """The elastic net: ridge / 2 * b² + lasso * |b| for each coefficient b, in its column's units.

    It is taken from the summed log-likelihood. Each strength is one number, or one per column.
    """

    ridge: float | np.ndarray = 0.0
    lasso: float | np.ndarray = 0.0


@dataclass(frozen=True, eq=False)
class ColumnPenalty:
    """A penalty spelt out for each column, with a last zero for the intercept."""

    ridge: np.ndarray
    lasso: np.ndarray

    @classmethod
    def of(cls, penalty: Penalty, n_columns: int) -> "ColumnPenalty":
        both = np.zeros((2, n_columns + 1))
        both[0, :-1], both[1, :-1] = penalty.ridge, penalty.lasso
        if not 0 <= both.min() <= both.max() < np.inf:
            raise ValueError("Penalty strengths must be finite and not negative.")
        return cls(*both)

    @cached_property
    def has_lasso(self) -> bool:
        return bool(self.lasso.any())

    @cached_property
    def is_zero(self) -> bool:
        return not (self.has_lasso or self.ridge.any())

    def lasso_change(self, old: np.ndarray, new: np.ndarray) -> float:
        """The change in the lasso's part from `old` to `new`, with no cancellation."""
        return float(((np.abs(new) - np.abs(old)) @ self.lasso).sum()) if self.has_lasso else 0.0

    def value(self, theta: np.ndarray) -> float:
        """The penalty on the weights `theta`."""
        lasso = float((np.abs(theta) @ self.lasso).sum()) if self.has_lasso else 0.0
        return float(np.vdot(theta * self.ridge, theta)) / 2 + lasso

    def take(self, columns: np.ndarray | slice) -> "ColumnPenalty":
        return ColumnPenalty(self.ridge[columns], self.lasso[columns])

    def ridge_factors(self, rate: float, explicit: bool) -> tuple[np.ndarray, np.ndarray]:
        """What a step multiplies the weights by, and their move. Each is (1, p + 1)."""
        decay = rate * self.ridge[None]
        damping = 1 / (np.maximum(decay, 1) if explicit else 1 + decay)
        return 1 - decay * damping, damping

    def proximal_step(
        self, rate: float, explicit: bool, drift: np.ndarray | None = None
    ) -> ProximalStep:
        """A proximal gradient step, with any constant gradient `drift` added.

        An explicit step adds the ridge's gradient, as textbooks do, but is shortened where
        it would throw past zero. Otherwise the ridge acts on where the step lands. The lasso then
        moves each weight towards zero, and stops there. Both kinds rest only at the optimum.
        """
        if self.is_zero and drift is None:
            return np.subtract
        keep, damping = self.ridge_factors(rate, explicit)
        threshold = rate * self.lasso * damping
        offset, has_lasso = None if drift is None else rate * drift, self.has_lasso

        def step(weights: np.ndarray, move: np.ndarray) -> np.ndarray:
            weights = weights * keep - (move if offset is None else move + offset) * damping
            return (
                weights - np.minimum(np.maximum(weights, -threshold), threshold)
                if has_lasso
                else weights
            )

        return step


def pseudo_gradient(theta: np.ndarray, gradient: np.ndarray, lasso: np.ndarray) -> np.ndarray:
    """The gradient with the lasso included; at a kink, the one-sided slope that leads down."""
    at_zero = gradient - np.minimum(np.maximum(gradient, -lasso), lasso)
    return np.where(theta == 0, at_zero, gradient + lasso * np.sign(theta))
