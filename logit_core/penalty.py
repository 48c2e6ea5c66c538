"""Ridge and lasso penalties."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

# (weights, rate times the log-loss's gradient) -> new weights
Stepper = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Penalty:
    """ridge / 2 * b² + lasso * |b| for each coefficient b, in its column's own units.

    It is taken from the summed log-likelihood. Each strength is one number, or one per column.
    """

    ridge: float | np.ndarray = 0.0
    lasso: float | np.ndarray = 0.0


@dataclass(frozen=True, eq=False)
class Strengths:
    """A penalty spelt out for each column, with a last zero for the intercept."""

    ridge: np.ndarray
    lasso: np.ndarray

    @classmethod
    def of(cls, penalty: Penalty, n_columns: int) -> "Strengths":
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
        return float(((np.abs(new) - np.abs(old)) @ self.lasso).sum()) if self.has_lasso else 0.0

    def value(self, theta: np.ndarray) -> float:
        lasso = float((np.abs(theta) @ self.lasso).sum()) if self.has_lasso else 0.0
        return float(np.vdot(theta * self.ridge, theta)) / 2 + lasso

    def take(self, columns: np.ndarray | slice) -> "Strengths":
        return Strengths(self.ridge[columns], self.lasso[columns])

    def stepper(self, rate: float, plain: bool, drift: np.ndarray | None = None) -> Stepper:
        """A gradient step with the penalty's part added, and any constant gradient `drift`.

        A plain step adds the ridge's gradient, as textbooks do, but is shortened in a column that
        it would throw past zero. Otherwise the ridge acts on where the step lands. The lasso then
        moves each weight towards zero, and stops there. Both kinds rest only at the optimum.
        """
        if self.is_zero and drift is None:
            return np.subtract
        pull = rate * self.ridge[None]
        shorten = 1 / (np.maximum(pull, 1) if plain else 1 + pull)
        keep, toll = 1 - pull * shorten, rate * self.lasso * shorten
        common, has_lasso = None if drift is None else rate * drift, self.has_lasso

        def step(weights: np.ndarray, move: np.ndarray) -> np.ndarray:
            weights = weights * keep - (move if common is None else move + common) * shorten
            return weights - np.minimum(np.maximum(weights, -toll), toll) if has_lasso else weights

        return step


def steepest_slope(theta: np.ndarray, gradient: np.ndarray, lasso: np.ndarray) -> np.ndarray:
    """The gradient with the lasso included; at a kink, the one-sided slope that leads down."""
    at_zero = gradient - np.minimum(np.maximum(gradient, -lasso), lasso)
    return np.where(theta == 0, at_zero, gradient + lasso * np.sign(theta))
