"""Batch gradient ascent: each epoch is one step along the gradient of all rows."""

from itertools import count

import numpy as np

from logit_core.settings import Settings
from logit_core.solvers import Step, Steps, next_recorded_epoch
from logit_core.solvers.scaling import NARROW, ScaledObjective

# On so few values the bookkeeping costs more than the step, so epochs are run in strides.
SMALL = 20_000
STRIDE = 2_000


def batch(problem: ScaledObjective, phi: np.ndarray, settings: Settings) -> Steps:
    """Batch gradient ascent from `phi`, at the given rate or at one that it adjusts."""
    per_row = problem.objective.total_weight if settings.gradient == "mean" else 1.0
    if settings.learning_rate is None:
        return _adjusted_rate(problem, phi, settings.tolerance, per_row)
    return _fixed_rate(problem, phi, settings, settings.learning_rate / per_row)


def _fixed_rate(
    problem: ScaledObjective, phi: np.ndarray, settings: Settings, rate: float
) -> Steps:
    objective, step = problem.objective, problem.penalty.proximal_step(rate, explicit=True)
    n, p = objective.design.n_rows, objective.design.n_columns
    small = n * p <= SMALL and p <= NARROW
    if small:
        rows, _ = problem.tile(np.arange(n))
        columns = np.ascontiguousarray(rows.T)
        scaled = rate * objective.weighted(rows.T).T
        targets = objective.targets.astype(float) if objective.k == 1 else objective.targets
    loss_gradient = objective.family.loss_gradient
    epoch, previous, max_epochs = 0, phi, settings.max_epochs(n)
    while True:
        point, gradient = problem.evaluate(phi)
        converged = problem.has_converged(point, settings.tolerance)
        overshoot = problem.overshoot(point, previous)
        yield Step(epoch, point, converged, settings.learning_rate, overshoot)
        stride = min(next_recorded_epoch(epoch, max_epochs) - epoch, STRIDE) if small else 1
        previous, phi = phi, step(phi, rate * gradient)
        for _ in range(stride - 1):
            previous, phi = phi, step(phi, loss_gradient(phi.dot(columns), targets).dot(scaled))
        objective.count(stride - 1)
        epoch += stride


def _adjusted_rate(
    problem: ScaledObjective, phi: np.ndarray, tolerance: float, per_row: float
) -> Steps:
    """Barzilai and Borwein's (1988) rate: 1 / the curvature met on the last step.

    It is cut while the loss would rise, so the loss falls at every epoch.
    """
    rate = safe = problem.safe_rate()
    point, gradient = problem.evaluate(phi)
    for epoch in count():
        yield Step(epoch, point, problem.has_converged(point, tolerance), safe * per_row)
        while True:
            new_phi = problem.penalty.proximal_step(rate, explicit=False)(phi, rate * gradient)
            new, new_gradient = problem.evaluate(new_phi)
            if problem.objective.change(point, new) <= 0 or rate < safe / 4:
                break
            rate /= 4
        s, y = new_phi - phi, new_gradient - gradient
        sy = np.vdot(s, y)
        if sy > 0:  # its long and short forms, in turn
            rate = np.vdot(s, s) / sy if epoch % 2 else sy / np.vdot(y, y)
        rate = min(max(rate, safe), 1e10 * safe)
        phi, point, gradient = new_phi, new, new_gradient
