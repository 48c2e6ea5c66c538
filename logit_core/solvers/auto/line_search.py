"""Line searches, which keep the value falling."""

import numpy as np

from logit_core.solvers.objective import Iterate, Objective

ARMIJO = 1e-4  # Armijo's share of the predicted decrease


def backtrack(
    objective: Objective, point: Iterate, step: np.ndarray, stop_at_zero: bool
) -> tuple[Iterate, float]:
    """Armijo backtracking: a lower point along `step`, and the step size, or 0 if there is none."""

    def along(size: float) -> np.ndarray:
        theta = point.theta + size * step
        if stop_at_zero:
            theta[(theta * point.theta < 0) & (objective.penalty.lasso > 0)] = 0
        return theta

    # The value is never negative, so a step that promises far more than all of it is too long.
    size = min(1.0, 4 * point.value / max(abs(float(np.vdot(point.gradient, step))), 1e-300))
    for _ in range(30):
        theta = along(size)
        slope = objective.linear_change(point, theta)
        if slope >= 0:
            size /= 2
            continue
        new = objective.evaluate(theta)
        change = objective.change(point, new)
        if change <= ARMIJO * slope:
            break
        lowest = slope / (slope - change) / 2  # of the parabola through what is known
        size *= min(lowest, 0.5) if lowest > 0.1 else 0.1
    else:
        return point, 0.0

    # Where classes separate, the loss falls like exp(-x) and Newton's steps are far too short:
    # doubling them takes a third off the time.
    while not stop_at_zero and 1 <= size < 16:
        if objective.linear_change(new, point.theta) <= -0.3 * slope / size:
            break
        further = objective.evaluate(along(2 * size))
        if not objective.change(new, further) < 0:
            break
        new, size = further, 2 * size
    return new, size


def exact_search(objective: Objective, point: Iterate, step: np.ndarray) -> tuple[Iterate, float]:
    """An exact line search on the rows' scores, so that trials cost no pass.

    On sparse data this nearly halves the passes: L-BFGS then behaves as conjugate gradients do.
    """
    assert point.scores is not None
    shifts = objective.design.times(step.T).T
    weighted = objective.weighted(shifts)
    ridge_step = step * objective.penalty.ridge
    ridge_slope, ridge_curvature = np.vdot(ridge_step, point.theta), np.vdot(ridge_step, step)
    first_slope = float(np.vdot(point.gradient, step))
    size, last, last_slope = 1.0, 0.0, first_slope
    for _ in range(8):  # the secant method, on the slope
        slopes = objective.family.loss_gradient(point.scores + size * shifts, objective.targets)
        slope = np.vdot(slopes, weighted)
        slope += ridge_slope + size * ridge_curvature
        if abs(slope) <= -0.01 * first_slope:
            break
        guess = size - slope * (size - last) / (slope - last_slope)
        last, last_slope, size = size, slope, float(np.clip(guess, size / 10, size * 10))
    new = objective.evaluate(point.theta + size * step, point.scores + size * shifts)
    if objective.change(point, new) < 0:
        return new, size
    return backtrack(objective, point, step, stop_at_zero=False)
