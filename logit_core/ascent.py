"""The one outer loop: set the problem up, drive a solver, and report how it ended."""

from collections.abc import Callable
from contextlib import closing
from math import isfinite

import numpy as np

from logit_core.design import Design
from logit_core.families import family_for
from logit_core.penalty import ColumnPenalty, Penalty
from logit_core.results import Fit, History, Progress, Status
from logit_core.settings import Settings
from logit_core.solvers import Step, Steps, next_recorded_epoch
from logit_core.solvers.auto import auto
from logit_core.solvers.batch import batch
from logit_core.solvers.objective import PROBE_ROWS, Objective
from logit_core.solvers.scaling import ScaledObjective
from logit_core.solvers.stochastic import stochastic
from logit_core.threads import ThreadPool

WarmStart = Fit | tuple[np.ndarray, np.ndarray]
OnProgress = Callable[[Progress], bool | None]

MOST_COEFFICIENTS_KEPT = 5_000
# Shares of the value. A settled ascent overshoots by far less, a bouncing one by far more.
BOUNCING = 0.05
FAR_ABOVE = 1.5


def fit(
    design: Design,
    labels: np.ndarray,
    n_classes: int,
    *,
    weights: np.ndarray | None = None,
    penalty: Penalty = Penalty(),  # noqa: B008 (frozen)
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    warm_start: WarmStart | None = None,
    on_progress: OnProgress | None = None,
) -> Fit:
    """Maximise the penalised log-likelihood of `labels`, which run from 0 to n_classes - 1.

    `on_progress` hears of each step, and stops the fit by returning True.
    """
    # Overflow is met by the line search, or reported as a status.
    with np.errstate(all="ignore"), closing(ThreadPool(settings.threads)) as pool:
        objective, centre = _objective(
            design, np.asarray(labels), n_classes, weights, penalty, pool
        )
        steps = _solver(objective, design, centre, settings, warm_start)
        max_epochs = settings.max_epochs(design.n_rows)
        figures, path, intercept_path = [], [], []

        def record(step: Step) -> tuple[np.ndarray, np.ndarray]:
            epoch, point, _, _, overshoot = step
            figures.append((epoch, point.log_loss, point.squared_error, point.value, overshoot))
            coefficients, intercepts = _in_own_units(objective, centre, point.theta)
            intercept_path.append(intercepts)
            if coefficients.size <= MOST_COEFFICIENTS_KEPT:
                path.append(coefficients)
            return coefficients, intercepts

        last, status = _drive(steps, max_epochs, record, on_progress)
        coefficients, intercepts = record(last)
        epochs, losses, errors, values, overshoots = np.array(figures).T
        fixed_rate = settings.solver != "auto" and settings.learning_rate is not None
        if status is Status.OUT_OF_EPOCHS and fixed_rate:
            late = epochs >= 0.75 * last.epoch
            bouncing = overshoots[late].mean() > BOUNCING * values[late].mean()
            status = Status.DIVERGED if bouncing or values[-1] > FAR_ABOVE * values[0] else status
    kept, passes = np.array(path) if path else None, objective.counter.passes
    history = History(epochs.astype(int), losses, errors, kept, np.array(intercept_path))
    log_loss = last.point.log_loss
    return Fit(coefficients, intercepts, status, last.epoch, passes, last.rate, log_loss, history)


def _drive(
    steps: Steps, max_epochs: int, record: Callable[[Step], object], on_progress: OnProgress | None
) -> tuple[Step, Status]:
    """The last step and the status. Of the steps before it, a few hundred at most are recorded."""
    step, due = next(steps), 0
    while True:
        if on_progress and on_progress(Progress(step.epoch, max_epochs, step.point.log_loss)):
            return step, Status.STOPPED
        if step.converged:
            return step, Status.CONVERGED
        if step.epoch >= max_epochs or (following := next(steps, None)) is None:
            return step, Status.OUT_OF_EPOCHS
        if not isfinite(following.point.value):
            return step, Status.DIVERGED
        if step.epoch >= due:
            record(step)
            due = next_recorded_epoch(step.epoch, max_epochs)
        step = following


def checked_rows(
    n: int, labels: np.ndarray, n_classes: int, weights: np.ndarray | None
) -> np.ndarray | None:
    """The weights as floats. Raises ValueError unless they and the labels suit `n` rows."""
    if n == 0 or labels.shape != (n,):
        raise ValueError("A fit needs at least one row, and one label for each row.")
    if n_classes < 2 or not 0 <= labels.min() <= labels.max() < n_classes:
        raise ValueError("A fit needs two or more classes, and labels from 0 to n_classes - 1.")
    if weights is not None:
        weights = np.asarray(weights, float)
        if weights.shape != (n,) or not (weights.min() >= 0 and 0 < weights.max() < np.inf):
            raise ValueError("Each row needs a finite weight of 0 or more, and not all zero.")
    return weights


def _objective(
    design: Design,
    labels: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None,
    penalty: Penalty,
    pool: ThreadPool,
) -> tuple[Objective, np.ndarray]:
    n = design.n_rows
    weights = checked_rows(n, labels, n_classes, weights)
    probe = np.arange(0, n, -(-n // PROBE_ROWS))
    if weights is not None and not weights[probe].all():
        counted = np.flatnonzero(weights)
        probe = counted[:: -(-len(counted) // PROBE_ROWS)]
    family, strengths = family_for(n_classes), ColumnPenalty.of(penalty, design.n_columns)
    centred, centre = design.centred_with_intercept(probe)
    targets = family.targets(labels)
    return Objective(centred.with_pool(pool), family, targets, weights, strengths, pool), centre


def _solver(
    objective: Objective,
    design: Design,
    centre: np.ndarray,
    settings: Settings,
    warm_start: WarmStart | None,
) -> Steps:
    shape = (objective.k, design.n_columns + 1)
    theta = None if warm_start is None else _in_centred_units(warm_start, centre, shape)
    if settings.solver == "auto" and (theta is not None or settings.start == "zeros"):
        return auto(objective, theta, settings.tolerance)

    scaled = ScaledObjective.of(objective, design, centre, settings.scaling)
    random = np.random.default_rng(settings.seed)
    phi = np.zeros(shape) if settings.start == "zeros" else np.ones(shape)
    if theta is not None:
        phi = scaled.to_phi(theta)
    elif settings.start == "random":
        phi[:, :-1] = random.standard_normal(phi[:, :-1].shape)
    if settings.solver == "auto":
        return auto(objective, scaled.to_theta(phi), settings.tolerance)
    if settings.solver == "batch":
        return batch(scaled, phi, settings)
    return stochastic(scaled, phi, settings, random)


def _in_centred_units(start: WarmStart, centre: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    parts = (start.coefficients, start.intercepts) if isinstance(start, Fit) else start
    theta = np.array(np.vstack(parts).T, float, order="C")
    if theta.shape != shape or not np.isfinite(theta).all():
        raise ValueError("A warm start needs finite coefficients (p, k) and intercepts (k,).")
    theta[:, -1] += theta[:, :-1] @ centre
    return theta


def _in_own_units(
    objective: Objective, centre: np.ndarray, theta: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    coefficients = theta[:, :-1].T
    intercepts = theta[:, -1] - centre @ coefficients
    if objective.k == 1:
        return coefficients, intercepts
    if objective.penalty.is_zero:  # class 0 is the reference
        return coefficients - coefficients[:, :1], intercepts - intercepts[0]
    return coefficients, intercepts - intercepts.mean()
