"""Ridge and lasso penalties."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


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

    def shrink(self, theta: np.ndarray, rate: float) -> np.ndarray:
        """The penalty's share of a gradient step, taken implicitly so no strength can overshoot."""
        if self.has_lasso:
            theta = theta - theta.clip(-rate * self.lasso, rate * self.lasso)
        return theta if self.is_zero else theta / (1 + rate * self.ridge)


def steepest_slope(theta: np.ndarray, gradient: np.ndarray, lasso: np.ndarray) -> np.ndarray:
    """The gradient with the lasso included; at a kink, the one-sided slope that leads down."""
    at_zero = gradient - np.minimum(np.maximum(gradient, -lasso), lasso)
    return np.where(theta == 0, at_zero, gradient + lasso * np.sign(theta))
