"""The one outer loop: set the problem up, drive a solver, and report how it ended."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from math import isfinite

import numpy as np

from logit_core.design import Design
from logit_core.history import Recorder
from logit_core.likelihood import as_targets
from logit_core.objective import Objective
from logit_core.penalty import Penalty, Strengths
from logit_core.results import Fit, Progress, Status
from logit_core.scaling import Scaled
from logit_core.settings import Settings
from logit_core.solvers import Step, Steps
from logit_core.solvers.auto import auto
from logit_core.solvers.batch import batch
from logit_core.solvers.stochastic import stochastic
from logit_core.team import Team

WarmStart = Fit | tuple[np.ndarray, np.ndarray]
OnProgress = Callable[[Progress], bool | None]

PROBE_ROWS = 33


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
    with np.errstate(all="ignore"), closing(Team(settings.threads)) as team:
        objective, centre = _pose(design, np.asarray(labels), n_classes, weights, penalty, team)
        max_epochs = settings.max_epochs(design.n_rows)
        in_own_units = partial(_in_own_units, objective, centre)
        recorder = Recorder(max_epochs, in_own_units)
        steps = _solver(objective, design, centre, settings, warm_start)
        last, status = _drive(steps, max_epochs, recorder, on_progress)
        history = recorder.finish(last)
        fixed_rate = settings.solver != "auto" and settings.learning_rate is not None
        if status is Status.OUT_OF_EPOCHS and fixed_rate and recorder.rate_too_large():
            status = Status.DIVERGED
        coefficients, intercepts = in_own_units(last.theta)
    passes = objective.tally.passes
    return Fit(
        coefficients, intercepts, status, last.epoch, passes, last.rate, last.log_loss, history
    )


def _drive(
    steps: Steps, max_epochs: int, recorder: Recorder, on_progress: OnProgress | None
) -> tuple[Step, Status]:
    step = next(steps)
    while True:
        recorder.offer(step)
        if on_progress and on_progress(Progress(step.epoch, max_epochs, step.log_loss)):
            return step, Status.STOPPED
        if step.converged:
            return step, Status.CONVERGED
        if step.epoch >= max_epochs or (following := next(steps, None)) is None:
            return step, Status.OUT_OF_EPOCHS
        if not isfinite(following.value):
            return step, Status.DIVERGED
        step = following


def _pose(
    design: Design,
    labels: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None,
    penalty: Penalty,
    team: Team,
) -> tuple[Objective, np.ndarray]:
    n = design.n_rows
    if n == 0 or labels.shape != (n,):
        raise ValueError("A fit needs at least one row, and one label for each row.")
    if n_classes < 2 or not 0 <= labels.min() <= labels.max() < n_classes:
        raise ValueError("A fit needs two or more classes, and labels from 0 to n_classes - 1.")
    probe = np.arange(0, n, -(-n // PROBE_ROWS))
    if weights is not None:
        weights = np.asarray(weights, float)
        if weights.shape != (n,) or not (weights.min() >= 0 and 0 < weights.max() < np.inf):
            raise ValueError("Each row needs a finite weight of 0 or more, and not all zero.")
        if not weights[probe].all():
            counted = np.flatnonzero(weights)
            probe = counted[:: -(-len(counted) // PROBE_ROWS)]
    k = 1 if n_classes == 2 else n_classes
    centred, centre = design.centred_with_intercept(probe)
    strengths = Strengths.of(penalty, design.n_columns)
    return Objective(
        centred.shared_by(team), as_targets(labels, k), k, weights, strengths, team
    ), centre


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

    scaled = Scaled.of(objective, design, centre, settings.scaling)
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
