"""Ascent scaled by curvature, which reaches the optimum with no settings."""

from collections import deque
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
from logit_core.solvers.wild import tamed

# Each point reached, and whether it is the optimum. A path that gives up just ends.
Path = Iterator[tuple[Point, bool]]

Model = LimitedMemory | Proximal

PILOT_SHARE = 6  # a pilot sample must be this many times smaller than the data
PILOT_STEPS = 30
WIDE = 200  # columns, beyond which a lasso uses working sets
WORKING_SET = 300
GROWTH = 4  # of the working set, from round to round
SUSPICIOUS_STEPS = 6  # a wild cell holds a fit up for at least so many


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
    path = _checked(objective, point, tolerance * objective.total_weight)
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
    shares = (objective.class_weights.min() / objective.class_weights).astype(np.float32)
    if objective.k > 1:  # classes get equal shares of the sample
        importance = shares[objective.targets]
    else:  # the same, without a slow lookup
        importance = objective.targets * ((shares[0] - shares[1]) / 2)
        importance += shares.mean()
    pilot = objective.on_rows(*sample_rows(objective, importance, size))
    point = _first_point(pilot, theta)
    # The sample's optimum is a third this far from the real one, so more would be wasted.
    target = 3 * point.value * theta.size / size
    theta = _end_of(islice(_descend(pilot, point, target), PILOT_STEPS))[0].theta
    return _no_worse_than_intercepts(objective, _first_point(objective, theta))


def _end_of(path: Path) -> tuple[Point, bool]:
    return deque(path, maxlen=1)[0]


def _checked(objective: Objective, point: Point, target: float) -> Path:
    """A descent, and a second one from elsewhere if wild cells may have stopped it short."""
    steps = 0
    for reached, converged in _descend(objective, point, target):
        steps += 1
        if not converged:
            yield reached, False
    if steps > SUSPICIOUS_STEPS and (tame := tamed(objective, reached)):
        near, _ = _end_of(_descend(tame, tame.evaluate(tame.intercepts_only()[0]), target))
        other, settled = _end_of(_descend(objective, objective.evaluate(near.theta), target))
        if other.value < reached.value - target:
            reached, converged = other, settled
    yield reached, converged


def _descend(objective: Objective, point: Point, target: float) -> Path:
    wide_lasso = objective.penalty.has_lasso and objective.design.n_columns > WIDE
    return (_working_sets if wide_lasso else _quasi_newton)(objective, point, target)


def _quasi_newton(objective: Objective, point: Point, target: float) -> Path:
    """Ends with the first step from a point that seems within `target` of the optimum."""
    planner = Planner(objective, target)
    model = _model(objective, planner.measure(point), None)
    step, gain = model.step(point)
    stretch, fresh = _first_stretch(objective, point, gain, model), True
    while not planner.is_lost():
        arrived = planner.arrived(point, gain)
        if arrived and planner.trusts_last_step():
            yield objective.foresee(point, step, gain), True
            return
        rough = not (model.curvature.whole or model.stops_at_zero)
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
    if point.theta[:, :-1].any() or not model.curvature.whole:
        return 1.0
    explained = 2 * gain / objective.total_weight / max(objective.k - 1, 1)
    return 1 / max(1 - explained, 0.25)


def _working_sets(objective: Objective, point: Point, target: float) -> Path:
    """A lasso leaves most columns at zero: solve on the likely ones, then check them all."""
    lasso = objective.penalty.lasso
    used = np.zeros(len(lasso), bool)
    exact = False
    while True:
        pull = np.abs(point.gradient).max(axis=0) / lasso
        needed = point.theta.any(axis=0) | (lasso == 0)
        missing = np.count_nonzero((pull > 1) & ~used & ~needed)
        if exact and not missing:
            yield point, True
            return
        # Columns close to entering come along, to save a round later.
        pull[needed] = np.inf
        size = min(GROWTH * np.count_nonzero(needed) + WORKING_SET, np.count_nonzero(pull > 0.9))
        if 2 * size > len(lasso):
            yield from _quasi_newton(objective, point, target)
            return
        columns = np.sort(np.argpartition(-pull, size - 1)[:size])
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
