"""Ascent scaled by curvature, which reaches the optimum with no settings."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import log

import numpy as np

from logit_core.objective import NOT_FINITE, Objective, Point
from logit_core.solvers import Step, Steps
from logit_core.solvers.costs import Costs
from logit_core.solvers.curvature import Matrix, Outline
from logit_core.solvers.directions import LimitedMemory, Proximal
from logit_core.solvers.line_search import search, search_scores
from logit_core.solvers.planner import Planner
from logit_core.solvers.sampling import sample_rows

# Each point reached, and whether it is the optimum.
Path = Iterator[tuple[Point, bool]]

Model = LimitedMemory | Proximal

PILOT_SHARE = 6  # a pilot sample must be this many times smaller than the data
PILOT_STEPS = 30
WORKING_SET = 100


def auto(objective: Objective, start: np.ndarray | None, tolerance: float) -> Steps:
    """`start` is None for zeros."""
    if start is None:
        yield _at_zeros(objective)
        point = _cold_start(objective)
    else:
        point = _first_point(objective, start)
        yield Step.at(0, point)
        point = objective.rebalance(point)
        point = _no_worse_than_intercepts(objective, point)
    path = _descend(objective, point, tolerance * objective.total_weight)
    for epoch, (reached, converged) in enumerate(path, 1):
        yield Step.at(epoch, reached, converged)


def _at_zeros(objective: Objective) -> Step:
    """Every class is as likely as any other, so no pass is needed."""
    k, total = objective.k, objective.total_weight
    loss, error = (log(2), 1 / 4) if k == 1 else (log(k), 1 - 1 / k)
    return Step(0, np.zeros((k, objective.design.n_columns)), loss * total, loss, error * total)


def _first_point(objective: Objective, theta: np.ndarray) -> Point:
    point = objective.evaluate(theta)
    if not np.isfinite(point.gradient).all():
        raise ValueError(NOT_FINITE)
    return point


def _no_worse_than_intercepts(objective: Objective, point: Point) -> Point:
    theta, value = objective.intercepts_only()
    return point if point.value <= value * (1 + 1e-9) else objective.evaluate(theta)


def _cold_start(objective: Objective) -> Point:
    """With many rows, the long first steps are taken on a sample."""
    theta, _ = objective.intercepts_only()
    size = max(Costs(objective).sample_size(), 30 * theta.size)
    too_few = PILOT_SHARE * size > objective.design.n_rows or not objective.class_weights.all()
    # With no penalty, a sample's rare levels separate the classes and their weights run away.
    if too_few or (objective.penalty.is_zero and objective.rarity is not None):
        return _first_point(objective, theta)
    # Classes get equal shares of the sample. Targets of +1 and -1 pick the last two places.
    shares = objective.class_weights.min() / objective.class_weights
    by_target = shares if objective.k > 1 else shares[[0, 0, 1]]
    importance = by_target.astype(np.float32)[objective.targets]
    pilot = objective.on_rows(*sample_rows(objective, importance, size))
    point = _first_point(pilot, theta)
    # The sample's optimum is about this far from the real one, so more would be wasted.
    target = point.value * theta.size / size
    for reached, converged in islice(_descend(pilot, point, target), PILOT_STEPS):
        theta = reached.theta
        if converged:
            break
    return _no_worse_than_intercepts(objective, _first_point(objective, theta))


def _descend(objective: Objective, point: Point, target: float) -> Path:
    wide_lasso = objective.penalty.has_lasso and objective.design.n_columns > 2 * WORKING_SET
    return (_working_sets if wide_lasso else _quasi_newton)(objective, point, target)


def _quasi_newton(objective: Objective, point: Point, target: float) -> Path:
    """Ends with the first step from a point that seems within `target` of the optimum."""
    planner = Planner(objective, target)
    model = _model(objective, planner.measure(point), None)
    step, gain = model.step(point)
    stretch, fresh = _first_stretch(objective, point, gain, model), True
    while True:
        arrived = planner.arrived(point, gain)
        if arrived and planner.trusts_last_step():
            yield objective.foresee(point, step, gain), True
            return
        rough = isinstance(model.curvature, Outline) and not model.stops_at_zero
        if rough and point.scores is not None:
            new, share = search_scores(objective, point, step)
        else:
            new, share = search(objective, point, stretch * step, model.stops_at_zero)
        # A fresh estimate that leads nowhere lower means that only rounding is left.
        if arrived or (share == 0 and fresh):
            yield new, True
            return
        yield new, False
        model.learn(point, new)
        point, stretch = new, 1.0
        step, gain = model.step(point)
        if fresh := planner.worth_measuring(point, gain, share) or share == 0:
            model = _model(objective, planner.measure(point), model if share else None)
            step, gain = model.step(point)


def _model(objective: Objective, curvature: Matrix | Outline, old: Model | None) -> Model:
    if isinstance(curvature, Matrix):
        return (Proximal if objective.penalty.has_lasso else LimitedMemory)(objective, curvature)
    if isinstance(old, LimitedMemory):
        old.curvature = curvature  # the remembered steps know what an outline cannot
        return old
    return LimitedMemory(objective, curvature)


def _first_stretch(objective: Objective, point: Point, gain: float, model: Model) -> float:
    """Newton's first step is least squares, which discriminant analysis stretches by 1/(1 - R²)."""
    if point.theta[:, :-1].any() or not isinstance(model.curvature, Matrix):
        return 1.0
    explained = 2 * gain / objective.total_weight / max(objective.k - 1, 1)
    return 1 / max(1 - explained, 0.25)


def _working_sets(objective: Objective, point: Point, target: float) -> Path:
    """A lasso leaves most columns at zero: solve on the likely ones, then check them all."""
    lasso = objective.penalty.lasso
    used = np.zeros(len(lasso), bool)
    goal = np.inf
    while True:
        pull = np.abs(point.gradient).max(axis=0) / lasso
        needed = point.theta.any(axis=0) | (lasso == 0)
        missing = np.count_nonzero((pull > 1) & ~used & ~needed)
        if goal <= target and not missing:
            yield point, True
            return
        # Columns close to entering come along, to save a round later.
        pull[needed] = np.inf
        size = min(2 * np.count_nonzero(needed) + WORKING_SET, np.count_nonzero(pull > 0.8))
        if 2 * size > len(lasso):
            yield from _quasi_newton(objective, point, target)
            return
        columns = np.sort(np.argpartition(-pull, size - 1)[:size])
        used = used & (goal <= target)  # near the end the set only grows, so it cannot cycle
        used[columns] = True
        columns = np.flatnonzero(used)
        # While many columns are still to enter, a rough answer is enough.
        rough = missing > 0.05 * size
        goal = max(target, min(goal / 10, 1e-3 * point.value)) if rough else target
        start = replace(point, theta=point.theta[:, columns], gradient=point.gradient[:, columns])
        for inner, _ in _quasi_newton(objective.on_columns(columns), start, goal):
            theta = np.zeros(point.theta.shape)
            theta[:, columns] = inner.theta
            yield replace(inner, theta=theta), False
        point = objective.evaluate(theta)
