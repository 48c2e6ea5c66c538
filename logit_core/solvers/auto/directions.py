"""Search directions from a curvature estimate, which each step taken improves."""

from collections import deque

import numpy as np

from logit_core.linalg import CurvaturePair, two_loop
from logit_core.penalty import pseudo_gradient
from logit_core.solvers.auto.curvature import Curvature, DenseHessian
from logit_core.solvers.auto.lasso import minimise_quadratic
from logit_core.solvers.objective import Iterate, Objective

MEMORY = 10
SHORT_MEMORY = 3
LONG_STEP = 1e-4


class LBFGS:
    """L-BFGS on top of a curvature estimate (Nocedal, 1980).

    With a lasso it works on the coefficients that are free to move, as in OWL-QN (Andrew and Gao,
    2007).
    """

    def __init__(self, objective: Objective, curvature: Curvature) -> None:
        self.objective, self.curvature = objective, curvature
        self.stops_at_zero = objective.penalty.has_lasso
        self._flattening = 1.0
        # Where the weights outnumber the rows, going through old steps costs as much as a pass,
        # and a short memory saves a tenth or more.
        wide = objective.design.n_columns > objective.design.n_rows and not self.stops_at_zero
        memory = SHORT_MEMORY if wide and not curvature.complete else MEMORY
        self._pairs: deque[CurvaturePair] = deque(maxlen=memory)

    def update(self, old: Iterate, new: Iterate) -> None:
        """Remember the curvature met on the step from `old` to `new`."""
        s, y = new.theta - old.theta, new.gradient - old.gradient
        self._flattening *= old.total_curvature / new.total_curvature
        if (sy := float(np.vdot(s, y))) > 0:
            decrease = old.value - new.value
            if self.curvature.complete and decrease > LONG_STEP * old.value:
                # The curvature where a long step ends, from the cubic through both its ends
                # (Zhang, Deng and Chen, 1999). It often saves a step, or a quarter of the time.
                cubic = 6 * decrease + 3 * float(np.vdot(old.gradient + new.gradient, s))
                factor = min(max(1 + cubic / sy, 0.4), 2)
                y, sy = factor * y, factor * sy
            self._pairs.append((s, y, sy))

    def step(self, point: Iterate) -> tuple[np.ndarray, float]:
        """The step, and the decrease in value that is expected of it."""
        slope, lasso, free = point.gradient, self.objective.penalty.lasso, np.ones(())
        if self.stops_at_zero:
            slope = pseudo_gradient(point.theta, slope, lasso)
            at_zero = (point.theta == 0) & (lasso > 0)
            free = 1.0 - (at_zero & (slope == 0))
        step = two_loop(slope, self._pairs, lambda vector: self._precondition(vector, free))
        step = -self.objective.centre_classes(step * free)
        if self.stops_at_zero:
            step[at_zero & (step * slope >= 0)] = 0
        return step, -float(np.vdot(slope, step)) / 2

    def _precondition(self, vector: np.ndarray, free: np.ndarray) -> np.ndarray:
        step = self.curvature.solve(vector * free) * free
        if self.curvature.complete:
            # Most directions have flattened as the rows have, since the Hessian was measured.
            # Without this, wide fits take half as long again.
            step *= min(max(self._flattening, 0.25), 4)
        elif self._pairs:
            _, y, sy = self._pairs[-1]
            y = y * free
            step *= sy / max(np.vdot(y, self.curvature.solve(y)), 1e-300)
        return step


class ProximalNewton:
    """Proximal Newton steps for a lasso with a full Hessian (Lee, Sun and Saunders, 2014)."""

    stops_at_zero = False

    def __init__(self, objective: Objective, curvature: DenseHessian) -> None:
        self.objective, self.curvature = objective, curvature
        self._hessian = curvature.hessians[0]

    def update(self, old: Iterate, new: Iterate) -> None:
        """The BFGS update."""
        s, y = (new.theta - old.theta).ravel(), (new.gradient - old.gradient).ravel()
        Hs = self._hessian @ s
        sy, sHs = s @ y, s @ Hs
        if sy > 1e-8 * sHs > 0:
            both = np.array([y, Hs])
            self._hessian += both.T @ (both / [[sy], [-sHs]])

    def step(self, point: Iterate) -> tuple[np.ndarray, float]:
        lasso = np.tile(self.objective.penalty.lasso, self.objective.k)
        theta = point.theta.ravel()
        lowest, decrease = minimise_quadratic(self._hessian, point.gradient.ravel(), lasso, theta)
        return self.objective.centre_classes((lowest - theta).reshape(point.theta.shape)), decrease
