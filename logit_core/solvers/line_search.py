"""Making sure that a step goes downhill."""

import numpy as np

from logit_core.likelihood import residuals
from logit_core.objective import Objective, Point

SUFFICIENT = 1e-4  # Armijo's share of the promised fall
LOST_IN_ROUNDING = 1e-10


def promised(objective: Objective, point: Point, theta: np.ndarray) -> float:
    """The change in value on going to `theta`, if the log-loss did not curve."""
    slope = float(np.vdot(point.gradient, theta - point.theta))
    return slope + objective.penalty.lasso_change(point.theta, theta)


def change(objective: Objective, old: Point, new: Point) -> float:
    """new.value - old.value, from the gradients once rounding would swamp the difference."""
    difference = new.value - old.value
    if not abs(difference) <= LOST_IN_ROUNDING * old.value:
        return difference
    return (promised(objective, old, new.theta) - promised(objective, new, old.theta)) / 2


def search(
    objective: Objective, point: Point, step: np.ndarray, stop_at_zero: bool
) -> tuple[Point, float]:
    """A lower point along `step` and the share of the step taken: 0 if there is none."""

    def along(share: float) -> np.ndarray:
        theta = point.theta + share * step
        if stop_at_zero:
            theta[(theta * point.theta < 0) & (objective.penalty.lasso > 0)] = 0
        return theta

    # The value is never negative, so a step that promises far more than all of it is too long.
    share = min(1.0, 4 * point.value / max(abs(float(np.vdot(point.gradient, step))), 1e-300))
    for _ in range(30):
        theta = along(share)
        slope = promised(objective, point, theta)
        if slope >= 0:
            share /= 2
            continue
        new = objective.evaluate(theta)
        fall = change(objective, point, new)
        if fall <= SUFFICIENT * slope:
            break
        lowest = slope / (slope - fall) / 2  # of the parabola through what is known
        share *= min(lowest, 0.5) if lowest > 0.1 else 0.1
    else:
        return point, 0.0

    # Where classes separate, the loss falls like exp(-x) and Newton's steps are far too short.
    while not stop_at_zero and 1 <= share < 16:
        if promised(objective, new, point.theta) <= -0.3 * slope / share:
            break
        further = objective.evaluate(along(2 * share))
        if not change(objective, new, further) < 0:
            break
        new, share = further, 2 * share
    return new, share


def search_scores(objective: Objective, point: Point, step: np.ndarray) -> tuple[Point, float]:
    """The lowest point along `step`, found on the rows' scores, so that trials cost no pass.

    On sparse data this nearly halves the passes: L-BFGS then behaves as conjugate gradients do.
    """
    assert point.scores is not None
    shifts = objective.design.times(step.T).T
    weighted = shifts if objective.weights is None else shifts * objective.weights
    pulled = step * objective.penalty.ridge
    ridge_slope, ridge_bend = np.vdot(pulled, point.theta), np.vdot(pulled, step)
    first_slope = float(np.vdot(point.gradient, step))
    share, last, last_slope = 1.0, 0.0, first_slope
    for _ in range(8):  # the secant method, on the slope
        slope = np.vdot(residuals(point.scores + share * shifts, objective.targets), weighted)
        slope += ridge_slope + share * ridge_bend
        if abs(slope) <= -0.01 * first_slope:
            break
        guess = share - slope * (share - last) / (slope - last_slope)
        last, last_slope, share = share, slope, float(np.clip(guess, share / 10, share * 10))
    new = objective.evaluate(point.theta + share * step, point.scores + share * shifts)
    if change(objective, point, new) < 0:
        return new, share
    return search(objective, point, step, stop_at_zero=False)
