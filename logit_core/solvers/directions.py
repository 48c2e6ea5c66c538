"""Steps from a curvature estimate, which learns from each step taken."""

from collections import deque

import numpy as np

from logit_core.objective import Objective, Point
from logit_core.penalty import steepest_slope
from logit_core.solvers.curvature import Matrix, Outline
from logit_core.solvers.lasso import minimise_quadratic

MEMORY = 10
SHORT_MEMORY = 3
LONG_STEP = 1e-4


class LimitedMemory:
    """L-BFGS on top of a curvature estimate (Nocedal, 1980).

    With a lasso it works on the coefficients that are free to move, as in OWL-QN (Andrew and Gao,
    2007).
    """

    def __init__(self, objective: Objective, curvature: Matrix | Outline) -> None:
        self.objective, self.curvature = objective, curvature
        self.stops_at_zero = objective.penalty.has_lasso
        self._flattening = 1.0
        # Where the weights outnumber the rows, going through old steps costs as much as a pass.
        wide = objective.design.n_columns > objective.design.n_rows and not self.stops_at_zero
        memory = SHORT_MEMORY if wide and not curvature.whole else MEMORY
        self._pairs: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=memory)

    def learn(self, old: Point, new: Point) -> None:
        moved, turned = new.theta - old.theta, new.gradient - old.gradient
        self._flattening *= old.curving / new.curving
        if (bend := float(np.vdot(moved, turned))) > 0:
            fall = old.value - new.value
            if self.curvature.whole and fall > LONG_STEP * old.value:
                # The curvature where a long step ends, from the cubic through both its ends
                # (Zhang, Deng and Chen, 1999).
                cubic = 6 * fall + 3 * float(np.vdot(old.gradient + new.gradient, moved))
                factor = min(max(1 + cubic / bend, 0.4), 2)
                turned, bend = factor * turned, factor * bend
            self._pairs.append((moved, turned, bend))

    def step(self, point: Point) -> tuple[np.ndarray, float]:
        """The step, and the fall in value that is expected of it."""
        if not self.stops_at_zero:
            slope = point.gradient
            step = -self.objective.balanced(self._solve(slope, 1.0))
        else:
            lasso = self.objective.penalty.lasso
            slope = steepest_slope(point.theta, point.gradient, lasso)
            at_zero = (point.theta == 0) & (lasso > 0)
            step = -self.objective.balanced(self._solve(slope, 1.0 - (at_zero & (slope == 0))))
            step[at_zero & (step * slope >= 0)] = 0
        return step, -float(np.vdot(slope, step)) / 2

    def _solve(self, slope: np.ndarray, free: np.ndarray | float) -> np.ndarray:
        """The two-loop recursion."""
        step, amounts = slope.copy(), []
        for moved, turned, bend in reversed(self._pairs):
            amounts.append(np.vdot(moved, step) / bend)
            step -= amounts[-1] * turned
        step = self.curvature.solve(step * free) * free
        if self.curvature.whole:
            # Most directions have flattened as the rows have, since the Hessian was measured.
            step *= min(max(self._flattening, 0.25), 4)
        elif self._pairs:
            _, turned, bend = self._pairs[-1]
            turned = turned * free
            step *= bend / max(np.vdot(turned, self.curvature.solve(turned)), 1e-300)
        for (moved, turned, bend), amount in zip(self._pairs, reversed(amounts), strict=True):
            step += (amount - np.vdot(turned, step) / bend) * moved
        return step * free


class Proximal:
    """For a lasso with a full Hessian: minimise the quadratic model with the kinks left in."""

    stops_at_zero = False

    def __init__(self, objective: Objective, curvature: Matrix) -> None:
        self.objective, self.curvature = objective, curvature
        self._hessian = curvature.hessians[0]

    def learn(self, old: Point, new: Point) -> None:
        """The BFGS update."""
        moved, turned = (new.theta - old.theta).ravel(), (new.gradient - old.gradient).ravel()
        foreseen = self._hessian @ moved
        bend, foreseen_bend = moved @ turned, moved @ foreseen
        if bend > 1e-8 * foreseen_bend > 0:
            both = np.array([turned, foreseen])
            self._hessian += both.T @ (both / [[bend], [-foreseen_bend]])

    def step(self, point: Point) -> tuple[np.ndarray, float]:
        lasso = np.tile(self.objective.penalty.lasso, self.objective.k)
        theta = point.theta.ravel()
        lowest, gain = minimise_quadratic(self._hessian, point.gradient.ravel(), lasso, theta)
        return self.objective.balanced((lowest - theta).reshape(point.theta.shape)), gain
