"""Newton's method for the proportional-odds model: proximal with a lasso, truncated when wide."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logit_core.ordinal.likelihood import OrdinalLikelihood, OrdinalPoint
from logit_core.penalty import ColumnPenalty
from logit_core.solvers.auto.curvature import DenseHessian
from logit_core.solvers.auto.lasso import minimise_quadratic
from logit_core.solvers.auto.line_search import ARMIJO
from logit_core.solvers.objective import NOT_FINITE

WIDE = 500  # columns, beyond which a lasso takes a working set and a ridge conjugate gradients
MOST_PRODUCTS = 250
ROUNDING = 1e-13  # of the value
NOISE = 1e-9
MOST_SHIFT = 0.5  # of any row's score, in a step that counts as the last
CERTAIN = 1e-100  # a row with less chance of another class has no curvature to speak of


def newton(
    likelihood: OrdinalLikelihood, penalty: ColumnPenalty, point: OrdinalPoint, target: float
) -> Iterator[tuple[OrdinalPoint, bool]]:
    """Each point reached, and whether it is the optimum. If rounding defeats it, it just ends."""

    def value(point: OrdinalPoint) -> float:
        return point.loss + penalty.value(point.parameters[None])

    while True:
        old, before = point, value(point)
        gradient = likelihood.gradient(old) + penalty.ridge * old.parameters
        if not np.isfinite(gradient).all():
            raise ValueError(NOT_FINITE)
        step, decrease = _step(likelihood, penalty, old, gradient)
        for size in 0.5 ** np.arange(100):
            point = likelihood.at(old.parameters + size * step)
            if value(point) <= before - ARMIJO * size * decrease + ROUNDING * before:
                break
        else:
            return
        # Scores such as 1e12 - 1e12 are rounded, and then a tiny step may gain nothing.
        arrived = decrease <= target or (decrease < NOISE * before and value(point) >= before)
        arrived = arrived and not _has_extreme_leaver(likelihood, old, point)
        yield point, arrived
        if arrived:
            return


def _has_extreme_leaver(
    likelihood: OrdinalLikelihood, old: OrdinalPoint, new: OrdinalPoint
) -> bool:
    """Whether a row with an extreme cell, and some curvature left, is still on the move.

    Until that curvature is gone, it hides the slope of all the other rows.
    """
    leaving = (np.abs(new.scores - old.scores) > MOST_SHIFT) & (old.below + old.above > CERTAIN)
    if not leaving.any():
        return False
    return bool(likelihood.row_sizes[leaving].max() > 1)


def _step(
    likelihood: OrdinalLikelihood, penalty: ColumnPenalty, point: OrdinalPoint, gradient: np.ndarray
) -> tuple[np.ndarray, float]:
    """The step, and the decrease that is expected of it."""
    p, theta = likelihood.design.n_columns, point.parameters
    free = np.arange(len(theta))
    if p > WIDE and not penalty.has_lasso:
        step = _conjugate_gradients(likelihood, penalty.ridge, point, gradient)
        return step, -float(step @ gradient) / 2
    if p > WIDE:
        urge = np.where((theta != 0) | (penalty.lasso == 0), np.inf, abs(gradient) / penalty.lasso)
        size = min(np.count_nonzero(urge > 1), 2 * np.count_nonzero(urge == np.inf) + 100)
        free = np.sort(np.argsort(-urge)[:size])
        likelihood = replace(likelihood, design=likelihood.design.take_columns(free[free < p]))
    hessian = likelihood.hessian(point) + np.diag(penalty.ridge[free])
    if not np.isfinite(hessian).all():
        raise ValueError(NOT_FINITE)
    if not penalty.has_lasso:
        root = likelihood.extreme_root(point, hessian, penalty.ridge)
        step = (
            -DenseHessian(hessian[None]).solve(gradient)
            if root is None
            else -root @ (gradient @ root)
        )
        return step, -float(step @ gradient) / 2
    lowest, decrease = minimise_quadratic(hessian, gradient[free], penalty.lasso[free], theta[free])
    step = np.zeros(len(theta))
    step[free] = lowest - theta[free]
    return step, decrease


def _conjugate_gradients(
    likelihood: OrdinalLikelihood, ridge: np.ndarray, point: OrdinalPoint, gradient: np.ndarray
) -> np.ndarray:
    """Newton's step from products with the Hessian alone, preconditioned by its diagonal."""
    design, (weights, cross, own) = likelihood.design, likelihood.curvatures(point)
    diagonal = np.r_[design.squared().transpose_times(weights), np.diag(own)] + ridge
    inverse = np.where(diagonal > 0, 1 / diagonal, 0)
    step, residual = np.zeros(len(gradient)), -gradient
    direction = inverse * residual
    first = size = residual @ direction
    for _ in range(MOST_PRODUCTS):
        if size <= 1e-4 * first:
            break
        slopes, cuts = np.split(direction, [design.n_columns])
        top = design.transpose_times(weights * design.times(slopes)) + cross @ cuts
        product = np.r_[top, slopes @ cross + own @ cuts] + ridge * direction
        length = size / (direction @ product)
        step, residual = step + length * direction, residual - length * product
        size, last = residual @ (inverse * residual), size
        direction = inverse * residual + size / last * direction
    return step
