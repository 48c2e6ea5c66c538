"""Stochastic and mini-batch gradient ascent: many steps an epoch, each on a few rows.

At a fixed rate the steps are the plain ones, and end in a jitter around the optimum. Left to
choose the rate, it also cancels the jitter: a row contributes only the change in its gradient since
the epoch began, on top of the mean gradient then (SVRG: Johnson and Zhang, 2013).
"""

from dataclasses import replace
from itertools import count
from math import tanh

import numpy as np

from logit_core.settings import Settings
from logit_core.solvers import Step, Steps
from logit_core.solvers.row_blocks import BLOCK, block_steps
from logit_core.solvers.scaling import NARROW, ScaledObjective

# Rows are made dense a group at a time; in a wide design, over the group's own columns only.
NARROW_GROUP = 2048
WIDE_GROUP = 32


def stochastic(
    problem: ScaledObjective, phi: np.ndarray, settings: Settings, random: np.random.Generator
) -> Steps:
    """Stochastic or mini-batch gradient ascent from `phi`."""
    objective, n = problem.objective, problem.objective.design.n_rows
    size = 1 if settings.solver == "stochastic" else min(settings.batch_size, n)
    adjusted = settings.learning_rate is None
    first_rate = settings.learning_rate or _first_rate(problem, size, settings)
    rate, previous = first_rate, phi
    point, gradient = problem.evaluate(phi)
    for epoch in count():
        converged = problem.has_converged(point, settings.tolerance)
        step = Step(epoch, point, converged, first_rate, problem.overshoot(point, previous))
        if converged or epoch == settings.max_epochs(n):
            yield step
            return
        order = random.permutation(n) if settings.shuffle else np.arange(n)
        snapshot = gradient if adjusted else None
        new_phi, error = _epoch(problem, phi, order, size, rate, settings.gradient, snapshot)
        online = replace(point, squared_error=error)
        yield step._replace(point=online) if np.isfinite(error) else step
        new, new_gradient = problem.evaluate(new_phi)
        if adjusted and not objective.change(point, new) <= 0:
            rate /= 2  # and the epoch is undone
            continue
        if adjusted:
            rate *= 1.2 if problem.overshoot(new, phi) <= 0 else 0.8
        previous, phi, point, gradient = phi, new_phi, new, new_gradient


def _first_rate(problem: ScaledObjective, size: int, settings: Settings) -> float:
    """1 / the curvature of a typical batch: a single row's, averaged down towards all rows'."""
    objective = problem.objective
    row = (((problem.means - problem.shift) ** 2 + problem.variances) / problem.scale**2).sum()
    curvature = row / (2 * size) + 1 / (problem.safe_rate() * objective.total_weight)
    summed = size * objective.total_weight / objective.design.n_rows
    return float(1 / curvature / (1 if settings.gradient == "mean" else summed))


def _epoch(
    problem: ScaledObjective,
    start: np.ndarray,
    order: np.ndarray,
    batch_size: int,
    rate: float,
    gradient: str,
    snapshot: np.ndarray | None,
) -> tuple[np.ndarray, float]:
    """The new weights, and the sum of each row's squared error before its own step.

    `snapshot` is the gradient of all rows at `start`, if the jitter is to be cancelled.
    """
    objective, penalty, n = problem.objective, problem.penalty, len(order)
    objective.count(1)
    family, phi, squared_error, explicit = objective.family, start, 0.0, snapshot is None
    # Groups of whole batches, and then any short last one alone.
    most = NARROW_GROUP if start.shape[1] <= NARROW else WIDE_GROUP
    span, whole = max(most - most % batch_size, batch_size), n - n % batch_size
    for rows in filter(len, np.split(order, [*range(span, whole, span), whole])):
        tile, used = problem.tile(rows)
        size, targets = min(batch_size, len(rows)), objective.targets[rows]
        weights = objective.weighted(np.ones(len(rows)), rows)
        per_row = rate * n / objective.total_weight / size if gradient == "mean" else rate
        share = per_row * size / n  # each step's, of what belongs to all rows together

        drift = None if snapshot is None else snapshot[:, used]
        step = penalty.take(used).proximal_step(share, explicit, drift)
        before = np.zeros((len(phi), len(rows)))
        if snapshot is not None:
            before = family.loss_gradient(start[:, used] @ tile.T, targets)
        moved, errors, rates = phi[:, used].copy(), np.empty(before.shape), per_row * weights
        single, done = size == 1 and len(phi) == 1, 0
        keep, damping = penalty.take(used).ridge_factors(share, explicit)
        # A lasso's steps are not linear, and a block divides by powers of `keep`.
        if single and len(rows) >= 4 * BLOCK and not penalty.has_lasso and keep.min() > 0.5:
            done = len(rows) - len(rows) % BLOCK
            moves = tile[:done] * (rates[:done, None] / -4)
            moved[0], found = block_steps(
                moved[0],
                tile[:done],
                moves if damping.min() == 1 else moves * damping,
                targets[:done] - 2 * before[0, :done],
                None if penalty.is_zero else keep[0],
                None if drift is None else (share * drift * damping)[0],
            )
            errors[0, :done] = (found + targets[:done]) / 2
        scaled = tile[done:] * rates[done:, None]
        if single:  # in Python floats, which is several times faster
            signs, olds = targets[done:].tolist(), before[0, done:].tolist()
            each = zip(tile[done:], scaled[:, None], signs, olds, strict=True)
            left = []
            for row, scaled_row, target, old in each:
                left.append(0.5 * (tanh(0.5 * moved.dot(row).item()) + target))
                moved = step(moved, (left[-1] - old) * scaled_row)
            errors[0, done:] = left
        else:
            for first in range(0, len(tile), size):
                batch = slice(first, first + size)
                now = family.loss_gradient(moved.dot(tile[batch].T), targets[batch])
                errors[:, batch] = now
                moved = step(moved, (now - before[:, batch]).dot(scaled[batch]))
        squared_error += float(np.vdot(errors * weights, errors))
        if isinstance(used, slice):
            phi = moved
        else:  # the columns that these rows leave out take the group's steps as one
            phi = penalty.proximal_step(per_row * len(rows) / n, explicit, snapshot)(phi, 0 * phi)
            phi[:, used] = moved
    return phi, squared_error
