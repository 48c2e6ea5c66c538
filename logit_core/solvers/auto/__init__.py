"""Ascent scaled by curvature, which reaches the optimum with no settings."""

from collections import deque
from dataclasses import replace
from itertools import islice
from math import log

import numpy as np

from logit_core.solvers import Step, Steps
from logit_core.solvers.auto.costs import CostModel
from logit_core.solvers.auto.curvature import Curvature, DenseHessian
from logit_core.solvers.auto.directions import LBFGS, ProximalNewton
from logit_core.solvers.auto.extreme_rows import Path, checked
from logit_core.solvers.auto.grams import sample_rows
from logit_core.solvers.auto.line_search import backtrack, exact_search
from logit_core.solvers.auto.planner import Planner
from logit_core.solvers.objective import NOT_FINITE, Iterate, Objective

Direction = LBFGS | ProximalNewton

PILOT_SHARE = 4  # a pilot sample must be this many times smaller than the data
PILOT_STEPS = 30
WIDE = 200  # columns, beyond which a lasso uses working sets: up to four times as fast
WORKING_SET = 300
GROWTH = 4  # of the working set, from round to round


def auto(objective: Objective, start: np.ndarray | None, tolerance: float) -> Steps:
    """Preconditioned quasi-Newton descent from `start`, which is None for zeros."""
    if start is None:
        yield Step(0, _at_zeros(objective))
        point = _cold_start(objective)
    else:
        point = _first_point(objective, start)
        yield Step(0, point)
        point = _no_worse_than_intercepts(objective, objective.recentre(point))
    path = checked(_descend, objective, point, tolerance * objective.total_weight)
    for epoch, (reached, converged) in enumerate(path, 1):
        yield Step(epoch, reached, converged)


def _at_zeros(objective: Objective) -> Iterate:
    """The start, for the history alone: every class is as likely, so no pass is needed."""
    n_classes, total, unknown = objective.family.n_classes, objective.total_weight, np.empty(0)
    loss, error = log(n_classes), 1 / 4 if objective.k == 1 else 1 - 1 / n_classes
    theta = np.zeros((objective.k, objective.design.n_columns))
    return Iterate(theta, loss * total, unknown, loss, error * total, unknown, np.nan, None)


def _first_point(objective: Objective, theta: np.ndarray) -> Iterate:
    point = objective.evaluate(theta)
    if not np.isfinite(point.gradient).all():
        raise ValueError(NOT_FINITE)
    return point


def _no_worse_than_intercepts(objective: Objective, point: Iterate) -> Iterate:
    theta, value = objective.intercepts_only()
    return point if point.value <= value * (1 + 1e-9) else objective.evaluate(theta)


def _cold_start(objective: Objective) -> Iterate:
    """With many rows, the long first steps are taken on a sample: 1.3 to 2 times as fast."""
    theta, _ = objective.intercepts_only()
    size = max(CostModel(objective).sample_size(), 30 * theta.size)
    too_few = PILOT_SHARE * size > objective.design.n_rows or not objective.class_weights.all()
    # With no penalty, a sample's rare levels separate the classes and their weights run away.
    if too_few or (objective.penalty.is_zero and objective.leverage is not None):
        return _first_point(objective, theta)
    shares = (objective.class_weights.min() / objective.class_weights).astype(np.float32)
    importance = shares.take(
        objective.targets if objective.k > 1 else objective.targets < 0
    )  # classes get equal shares of the sample
    pilot = objective.on_rows(*sample_rows(objective, importance, size))
    point = _first_point(pilot, theta)
    # The sample's optimum is about this far from the real one, so more would be wasted.
    target = point.value * theta.size / size
    theta = _end_of(islice(_descend(pilot, point, target), PILOT_STEPS))[0].theta
    return _no_worse_than_intercepts(objective, _first_point(objective, theta))


def _end_of(path: Path) -> tuple[Iterate, bool]:
    return deque(path, maxlen=1)[0]


def _descend(objective: Objective, point: Iterate, target: float) -> Path:
    wide_lasso = objective.penalty.has_lasso and objective.design.n_columns > WIDE
    return (_working_sets if wide_lasso else _quasi_newton)(objective, point, target)


def _quasi_newton(objective: Objective, point: Iterate, target: float) -> Path:
    """Ends with the first step from a point that seems within `target` of the optimum."""
    planner = Planner(objective, target)
    direction = _direction(objective, planner.measure(point), None)
    step, decrease = direction.step(point)
    stretch, fresh = _first_stretch(objective, point, decrease, direction.curvature), True
    while not planner.has_failed():
        arrived = planner.has_converged(point, decrease)
        if arrived and planner.trusts_last_step():
            yield objective.extrapolate(point, step, decrease), True
            return
        rough = not (direction.curvature.complete or direction.stops_at_zero)
        if rough and point.scores is not None:
            new, step_size = exact_search(objective, point, step)
        else:
            new, step_size = backtrack(objective, point, stretch * step, direction.stops_at_zero)
        # A fresh estimate that leads nowhere lower means that only rounding is left.
        if arrived or (step_size == 0 and fresh):
            yield new, True
            return
        yield new, False
        direction.update(point, new)
        point, stretch = new, 1.0
        step, decrease = direction.step(point)
        if fresh := planner.worth_measuring(point, decrease, step_size) or step_size == 0:
            old = direction if step_size else None
            direction = _direction(objective, planner.measure(point), old)
            step, decrease = direction.step(point)


def _direction(objective: Objective, curvature: Curvature, old: Direction | None) -> Direction:
    if isinstance(curvature, DenseHessian) and curvature.complete:
        return (ProximalNewton if objective.penalty.has_lasso else LBFGS)(objective, curvature)
    if isinstance(old, LBFGS):
        old.curvature = curvature  # the remembered steps know what a preconditioner cannot
        return old
    return LBFGS(objective, curvature)


def _first_stretch(objective: Objective, point: Iterate, decrease: float, H: Curvature) -> float:
    """Newton's first step is least squares, which discriminant analysis stretches by 1/(1 - R²).

    This saves a step or two, which is up to a third of a small fit.
    """
    if point.theta[:, :-1].any() or not H.complete:
        return 1.0
    explained = 2 * decrease / objective.total_weight / max(objective.k - 1, 1)
    return 1 / max(1 - explained, 0.25)


def _working_sets(objective: Objective, point: Iterate, target: float) -> Path:
    """A lasso leaves most columns at zero: solve on the likely ones, then check them all."""
    lasso = objective.penalty.lasso
    used = np.zeros(len(lasso), bool)
    exact = False
    while True:
        kkt_ratio = np.abs(point.gradient).max(axis=0) / lasso
        needed = point.theta.any(axis=0) | (lasso == 0)
        missing = np.count_nonzero((kkt_ratio > 1) & ~used & ~needed)
        if exact and not missing:
            yield point, True
            return
        # Columns close to entering come along, to save a round later.
        kkt_ratio[needed] = np.inf
        likely = np.count_nonzero(kkt_ratio > 0.9)
        size = min(GROWTH * np.count_nonzero(needed) + WORKING_SET, likely)
        if 2 * size > len(lasso):
            yield from _quasi_newton(objective, point, target)
            return
        columns = np.sort(np.argpartition(-kkt_ratio, size - 1)[:size])
        used = used & exact  # near the end the set only grows, so it cannot cycle
        used[columns] = True
        columns = np.flatnonzero(used)
        # While many columns are still to enter, a rough answer is enough.
        exact = bool(missing <= 0.05 * size)
        start = replace(point, theta=point.theta[:, columns], gradient=point.gradient[:, columns])
        last = point.value
        for inner, solved in _quasi_newton(objective.on_columns(columns), start, target):
            theta = np.zeros(point.theta.shape)
            theta[:, columns] = inner.theta
            yield replace(inner, theta=theta), False
            if solved or (not exact and last - inner.value < 0.01 * (point.value - inner.value)):
                break
            last = inner.value
        else:
            return
        point = objective.evaluate(theta)
