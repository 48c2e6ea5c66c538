"""Stochastic and mini-batch gradient ascent: many steps an epoch, each on a few rows.

At a fixed rate the steps are the plain ones, and end in a jitter around the optimum. Left to
choose the rate, it also cancels the jitter: a row contributes only the change in its gradient since
the epoch began, on top of the mean gradient then (SVRG: Johnson and Zhang, 2013).
"""

from collections.abc import Iterator
from itertools import count
from math import tanh

import numpy as np

from logit_core.likelihood import residuals
from logit_core.scaling import NARROW, Scaled
from logit_core.settings import Settings
from logit_core.solvers import Step, Steps
from logit_core.solvers.line_search import change

# Single-row steps are taken in groups of this many, with the penalty applied once for each group.
GROUP = 32
ROWS_A_TILE = 2048


def stochastic(
    problem: Scaled, phi: np.ndarray, settings: Settings, random: np.random.Generator
) -> Steps:
    objective, n = problem.objective, problem.objective.design.n_rows
    size = 1 if settings.solver == "stochastic" else min(settings.batch_size, n)
    adjusted = settings.learning_rate is None
    first_rate = settings.learning_rate or _first_rate(problem, size, settings)
    rate, previous = first_rate, phi
    point, gradient = problem.evaluate(phi)
    for epoch in count():
        converged = problem.expected_gain(point) <= settings.tolerance
        step = Step.at(epoch, point, converged, first_rate, problem.overshoot(point, previous))
        if converged or epoch == settings.max_epochs(n):
            yield step
            return
        order = random.permutation(n) if settings.shuffle else np.arange(n)
        anchor = gradient if adjusted else None
        new_phi, error = _sweep(problem, phi, order, size, rate, settings.gradient, anchor)
        yield step._replace(squared_error=error) if np.isfinite(error) else step
        new, new_gradient = problem.evaluate(new_phi)
        if adjusted and not change(objective, point, new) <= 0:
            rate /= 2  # and the epoch is undone
            continue
        if adjusted:
            rate *= 1.2 if problem.overshoot(new, phi) <= 0 else 0.8
        previous, phi, point, gradient = phi, new_phi, new, new_gradient


def _first_rate(problem: Scaled, size: int, settings: Settings) -> float:
    """1 / the curvature of a typical batch: a single row's, averaged down towards all rows'."""
    objective = problem.objective
    row = (((problem.means - problem.shift) ** 2 + problem.variances) / problem.scale**2).sum()
    curvature = row / (2 * size) + 1 / (problem.safe_rate() * objective.total_weight)
    summed = size * objective.total_weight / objective.design.n_rows
    return float(1 / curvature / (1 if settings.gradient == "mean" else summed))


def _sweep(
    problem: Scaled,
    phi: np.ndarray,
    order: np.ndarray,
    size: int,
    rate: float,
    how: str,
    anchor: np.ndarray | None,
) -> tuple[np.ndarray, float]:
    """One epoch. Returns the new weights, and the squared error of each row before its step.

    `anchor` is the gradient of all rows at `phi`, if the jitter is to be cancelled.
    """
    objective, shrink, n = problem.objective, problem.penalty.shrink, len(order)
    objective.count(1)
    start, error = phi, 0.0
    for rows, tile, used in _groups(problem, order, GROUP if size == 1 else size):
        targets = objective.targets[rows]
        weights = np.ones(len(rows)) if objective.weights is None else objective.weights[rows]
        each = rate
        if how == "mean":
            each *= n / objective.total_weight / min(size, len(rows))
        share = each * len(rows) / n  # of the whole objective's gradient, in this group
        scores = phi[:, used] @ tile.T
        if anchor is None:
            moved, before = phi.copy(), np.zeros(scores.shape)
        else:
            moved, before = phi - share * anchor, residuals(start[:, used] @ tile.T, targets)
        if size == 1:
            # Each row sees the group's common move as far as it has come.
            common = (shrink(moved, share) - phi)[:, used] @ tile.T
            scores += common * (np.arange(len(rows)) / len(rows))
            errors = _one_by_one(scores, targets, tile @ tile.T * (each * weights), before)
        else:
            errors = residuals(scores, targets)
        moved[:, used] -= ((errors - before) * (each * weights)) @ tile
        phi = shrink(moved, share)
        error += float(np.vdot(errors * weights, errors))
    return phi, error


def _groups(
    problem: Scaled, order: np.ndarray, size: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray | slice]]:
    narrow = problem.objective.design.n_columns <= NARROW
    span = size * max(ROWS_A_TILE // size, 1) if narrow else size
    for start in range(0, len(order), span):
        rows = order[start : start + span]
        tile, used = problem.tile(rows)
        for first in range(0, len(rows), size):
            yield rows[first : first + size], tile[first : first + size], used


def _one_by_one(
    scores: np.ndarray, targets: np.ndarray, reach: np.ndarray, before: np.ndarray
) -> np.ndarray:
    """The residuals of rows that step in turn.

    Row j's step lowers row i's score by reach[i, j] times its residual, so the weights themselves
    need not be touched until the group is done.
    """
    steps = np.zeros(scores.shape)
    if len(scores) == 1:  # in Python floats, which is several times faster
        taken = steps[0]
        rows = zip(scores[0].tolist(), (targets / 2 - before[0]).tolist(), reach, strict=True)
        for i, (score, offset, reached) in enumerate(rows):
            taken[i] = tanh((score - float(reached.dot(taken))) / 2) / 2 + offset
    else:
        offsets = before + (targets == np.arange(len(scores))[:, None])
        for i, reached in enumerate(reach):
            score = scores[:, i] - steps.dot(reached)
            odds = np.exp(score - max(score.tolist()))
            steps[:, i] = odds / sum(odds.tolist()) - offsets[:, i]
    return steps + before
