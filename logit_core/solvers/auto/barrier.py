"""An interior-point method for designs with extreme rows.

Such a row's loss is a wall: flat on one side and all but vertical on the other. Near it, the row's
curvature hides the slope of all the others, so Newton's decrement proves nothing. A logarithmic
barrier on its margins is felt at every distance, and the minimum with a barrier of strength mu is
within mu for each margin of the true one (Boyd and Vandenberghe, 2004, section 11.2).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logit_core.linalg import stacked_root
from logit_core.solvers.auto.curvature import DAMPING, full_hessian
from logit_core.solvers.auto.grams import HessianSample
from logit_core.solvers.objective import Iterate, Objective

SHRINK = 20  # of mu, from one stage to the next
CENTRED = 0.1  # a decrement, as a share of mu. A row still leaving its wall has 1
FIRST_STEPS, LATER_STEPS = 300, 30  # in a stage. A margin may only double with each
# Beyond this condition number the factor's rounding passes for curvature.
SINGULAR = 1e15


class _State(NamedTuple):
    """A point on the way. The margins are carried along, as computing them afresh adds noise."""

    ordinary: Iterate
    margins: np.ndarray  # (extreme rows, K): a row's own score less each class's


class Barrier:
    """The objective with a barrier, as a function of the weights of `columns` alone."""

    def __init__(self, objective: Objective, sizes: np.ndarray, columns: np.ndarray) -> None:
        weights = objective.weighted(np.ones(len(sizes)))
        # Sums are in units of the mean weight, so that mu is comparable with one row's loss.
        self._unit = objective.total_weight / len(sizes)
        extreme = np.flatnonzero((sizes > 1) & (weights > 0))
        # If every row is extreme, one with no weight stands for the ordinary ones.
        ordinary = np.flatnonzero(sizes == 1) if sizes.min() == 1 else np.zeros(1, int)
        self._rest = objective.on_rows(ordinary, np.where(sizes[ordinary] == 1, 1, 1e-300))
        self._narrow, self._columns = self._rest.on_columns(columns), columns
        self._design = objective.design.take_rows(extreme)
        self._cells = self._design.take_columns(columns).to_dense()
        self._weights, self._reach = weights[extreme, None], sizes[extreme, None]
        self._k, self._lasso = objective.k, objective.penalty.lasso[columns]
        labels = objective.targets[extreme] < 0 if self._k == 1 else objective.targets[extreme]
        self._own = labels[:, None] == np.arange(objective.family.n_classes)
        self._n_terms = max((~self._own).sum() + 2 * self._k * np.count_nonzero(self._lasso), 1)

    def path(self, theta: np.ndarray, target: float) -> Iterator[tuple[np.ndarray, float]]:
        """Each stage's minimum, and a value that the objective's cannot be below."""
        state = _State(self._rest.evaluate(theta), self._margins(self._design.times(theta.T)))
        mu, steps = self._unit, FIRST_STEPS
        while True:
            for _ in range(steps):
                root, condition = self._root(state, mu)
                step, decrement = self._newton(state, root, mu)
                if decrement < CENTRED * mu:
                    break
                if (moved := self._search(state, step, decrement, mu)) is None:
                    return
                state = moved
            else:
                return
            gap = mu * self._n_terms
            value = state.ordinary.value + float(self._weights[:, 0] @ _softmax(state.margins)[1])
            yield state.ordinary.theta, value - gap if condition < SINGULAR else 0.0
            if gap <= target:
                return
            # With the last stage's curvature, the first step follows the path's tangent.
            mu, steps = mu / SHRINK, LATER_STEPS
            state = self._search(state, *self._newton(state, root, mu), mu) or state

    def _margins(self, scores: np.ndarray) -> np.ndarray:
        if self._k == 1:
            scores = np.hstack([np.zeros_like(scores), scores])
        return scores[self._own][:, None] - scores

    def _pulls(self, margins: np.ndarray, mu: float) -> np.ndarray:
        """Minus the derivative in each margin. The barrier ends at the row's own size."""
        barrier = np.maximum(1 / (1 + np.maximum(margins, 0)) - 1 / self._reach, 0)
        return (self._weights * _softmax(margins)[0] + mu * barrier) * ~self._own

    def _smooth_gradient(self, point: Iterate, mu: float) -> np.ndarray:
        """Of the ordinary rows and the penalty, with the lasso's kink rounded by a barrier too."""
        u = self._lasso * point.theta[:, self._columns] / mu
        return point.gradient[:, self._columns] + self._lasso * u / (1 + np.hypot(1, u))

    def _newton(self, state: _State, root: np.ndarray, mu: float) -> tuple[np.ndarray, float]:
        pulls = self._pulls(state.margins, mu)
        slopes = (pulls - self._own * pulls.sum(axis=1, keepdims=True))[:, -self._k :]
        gradient = self._smooth_gradient(state.ordinary, mu) + slopes.T @ self._cells
        half = gradient.ravel() @ root
        return -(root @ half).reshape(gradient.shape), float(half @ half)

    def _root(self, state: _State, mu: float) -> tuple[np.ndarray, float]:
        """R with R Rᵀ the inverse Hessian, and its condition. No extreme cell is ever squared."""
        point = state.ordinary
        every_row = HessianSample(point.loss_gradient, self._rest.design.n_rows, floor=DAMPING**2)
        hessian = full_hessian(self._narrow, every_row).hessians[0]
        bend = np.hypot(1, self._lasso * point.theta[:, self._columns] / mu)
        diagonal = np.einsum("ii->i", hessian)
        diagonal *= 1 + DAMPING
        diagonal += (self._lasso**2 / mu / bend / (1 + bend)).ravel()
        upper = stacked_root(hessian, self._row_roots(state.margins, mu))
        scale = np.linalg.norm(upper, axis=0)
        upper[scale == 0, scale == 0] = 1  # a constant column, which has no slope either
        root = np.linalg.inv(upper)
        return root, float(np.abs(root * scale[:, None]).max())

    def _row_roots(self, margins: np.ndarray, mu: float) -> Iterator[np.ndarray]:
        """Matrices A whose products AᵀA add up to the extreme rows' Hessian."""
        chances, identity = _softmax(margins)[0], np.eye(margins.shape[1])
        felt = (margins < self._reach) & ~self._own
        barrier = np.sqrt(mu) * felt / (1 + np.maximum(margins, 0))
        for c, unit in enumerate(identity):
            from_mean = -chances
            from_mean[:, c] = chances @ (1 - unit)  # 1 - p, with all its digits
            from_mean *= np.sqrt(self._weights * chances[:, c, None])
            for factor in (from_mean, (unit - self._own) * barrier[:, c, None]):
                rows = np.flatnonzero(factor.any(axis=1))
                product = factor[rows, -self._k :, None] * self._cells[rows, None]
                yield product.reshape(len(rows), self._k * len(self._columns))

    def _search(self, old: _State, step: np.ndarray, decrement: float, mu: float) -> _State | None:
        """A line search on the slope, which keeps its digits where the value has lost them."""
        shifts = self._margins(self._cells @ step.T)

        def along(size: float) -> tuple[_State, float]:
            theta = old.ordinary.theta.copy()
            theta[:, self._columns] += size * step
            new = _State(self._rest.evaluate(theta), old.margins + size * shifts)
            slope = np.vdot(self._smooth_gradient(new.ordinary, mu), step)
            return new, float(slope - np.vdot(self._pulls(new.margins, mu), shifts))

        best, low, high, size = None, 0.0, np.inf, 1.0
        for _ in range(60):
            new, slope = along(size)
            if not slope <= 0.1 * decrement:
                high = size
            elif slope > -0.3 * decrement:
                return new
            else:
                best, low = new, size
            size = min(4 * size, (low + high) / 2)
        return best


def _softmax(margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities (rows, K) at these margins, and each row's log-loss."""
    least = margins.min(axis=1, keepdims=True)
    odds = np.exp(least - margins)
    totals = odds.sum(axis=1, keepdims=True)
    return odds / totals, (np.log(totals) - least)[:, 0]
