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
from logit_core.penalty import Stepper
from logit_core.scaling import NARROW, Scaled
from logit_core.settings import Settings
from logit_core.solvers import Step, Steps
from logit_core.solvers.line_search import change

# Rows are made dense a group at a time; in a wide design, over the group's own columns only.
NARROW_GROUP = 2048
WIDE_GROUP = 32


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
        new_phi, error = _epoch(problem, phi, order, size, rate, settings.gradient, anchor)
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


def _epoch(
    problem: Scaled,
    start: np.ndarray,
    order: np.ndarray,
    batch_size: int,
    rate: float,
    gradient: str,
    anchor: np.ndarray | None,
) -> tuple[np.ndarray, float]:
    """The new weights, and the sum of each row's squared error before its own step.

    `anchor` is the gradient of all rows at `start`, if the jitter is to be cancelled.
    """
    objective, penalty, n = problem.objective, problem.penalty, len(order)
    objective.count(1)
    phi, squared_error, plain = start, 0.0, anchor is None
    for rows in _groups(order, batch_size, narrow=start.shape[1] <= NARROW):
        tile, used = problem.tile(rows)
        size, targets = min(batch_size, len(rows)), objective.targets[rows]
        weights = np.ones(len(rows)) if objective.weights is None else objective.weights[rows]
        per_row = rate * n / objective.total_weight / size if gradient == "mean" else rate
        share = per_row * size / n  # each step's, of what belongs to all rows together

        step = penalty.take(used).stepper(share, plain, None if anchor is None else anchor[:, used])
        before = np.zeros((len(phi), len(rows)))
        if anchor is not None:
            before = residuals(start[:, used] @ tile.T, targets)
        pulls = tile * (per_row * weights)[:, None]
        moved, errors = _steps(phi[:, used], tile, pulls, targets, before, size, step)
        squared_error += float(np.vdot(errors * weights, errors))
        if isinstance(used, slice):
            phi = moved
        else:  # the columns that these rows leave out take the group's steps as one
            phi = penalty.stepper(per_row * len(rows) / n, plain, anchor)(phi, 0 * phi)
            phi[:, used] = moved
    return phi, squared_error


def _groups(order: np.ndarray, size: int, narrow: bool) -> Iterator[np.ndarray]:
    """Whole batches, and then any short last one alone."""
    span = size * max((NARROW_GROUP if narrow else WIDE_GROUP) // size, 1)
    whole = len(order) // size * size
    for start in range(0, whole, span):
        yield order[start : min(start + span, whole)]
    if whole < len(order):
        yield order[whole:]


def _steps(
    phi: np.ndarray,
    tile: np.ndarray,
    pulls: np.ndarray,
    targets: np.ndarray,
    before: np.ndarray,
    size: int,
    step: Stepper,
) -> tuple[np.ndarray, np.ndarray]:
    """Step through a group. Returns the weights, and each row's residual before its step."""
    if size == 1 and len(phi) == 1:  # the same in Python floats, which is several times faster
        found = []
        for row, pull, target, old in zip(
            tile, pulls[:, None], targets.tolist(), before[0].tolist(), strict=True
        ):
            found.append(0.5 * (tanh(0.5 * phi.dot(row).item()) + target))
            phi = step(phi, (found[-1] - old) * pull)
        return phi, np.array([found])
    errors = np.empty(before.shape)
    for first in range(0, len(tile), size):
        batch = slice(first, first + size)
        errors[:, batch] = now = residuals(phi.dot(tile[batch].T), targets[batch])
        phi = step(phi, (now - before[:, batch]).dot(pulls[batch]))
    return phi, errors
