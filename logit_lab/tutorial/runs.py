"""Running an experiment: one run of logit_core for each solver, from the same start."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logit_core import Fit, Progress, Settings, Solver, Status
from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.surface import LossSurface

# Estimated seconds of work: what runs at any click or link, and what runs when asked for.
INSTANT = 0.3
LONGEST = 120.0

# Takes the solver at work and its progress. True stops the run.
OnProgress = Callable[[Solver, Progress], bool]


@dataclass(frozen=True, eq=False)
class Run:
    """One solver's run: `path[i]` holds the weights, then the bias, after `epochs[i]` epochs."""

    settings: Settings
    status: Status
    epochs: np.ndarray
    path: np.ndarray
    # As the two-feature tutorial counts it: each row's error just before the update that uses it.
    squared_error: np.ndarray

    @classmethod
    def of(cls, settings: Settings, result: Fit) -> "Run":
        history = result.history
        assert history.coefficients is not None
        path = np.hstack([history.coefficients[:, :, 0], history.intercepts])
        return cls(settings, result.status, history.epoch, path, history.squared_error)

    @property
    def name(self) -> str:
        return self.settings.solver.capitalize()

    @property
    def end(self) -> np.ndarray:
        return self.path[-1]


@dataclass(frozen=True, eq=False)
class Trial:
    """An experiment with its results: one run for each solver."""

    experiment: Experiment
    surface: LossSurface
    runs: tuple[Run, ...]


def rows_per_update(solver: Solver, batch_size: int, n_rows: int) -> int:
    """How many rows each step of the solver sees."""
    return min(n_rows, {"stochastic": 1, "mini-batch": batch_size}.get(solver, n_rows))


def affordable_epochs(surface: LossSurface, experiment: Experiment, seconds: float) -> int:
    """The experiment's epochs, or a round number of them that fits in about this time.

    It is an estimate and not a clock, so that a link shows everyone the same run.
    """
    microseconds = {
        "batch": (4 + surface.terms.size / 1500) * (1 + surface.penalised),
        "stochastic": 70 + 1.2 * surface.n * (1 + surface.penalised),
        "mini-batch": 70 + surface.n * (0.2 + 4 / experiment.batch_size),
        "auto": 0.0,  # it ends within a few dozen steps
    }
    each = sum(microseconds[solver] for solver in experiment.solvers)
    if each * experiment.epochs <= seconds * 1e6:
        return experiment.epochs
    most = max(1, int(seconds * 1e6 / each))
    return most - most % 10 ** (len(str(most)) - 1)


def run_experiment(
    surface: LossSurface,
    experiment: Experiment,
    seconds: float = INSTANT,
    on_progress: OnProgress | None = None,
) -> Trial:
    """The experiment's trial, cut to about `seconds`. A stop leaves out the solvers yet to run."""
    shared = Settings(
        "batch",
        learning_rate=experiment.rate,
        epochs=affordable_epochs(surface, experiment, seconds),
        batch_size=experiment.batch_size,
        gradient=experiment.gradient,
        start=experiment.start,
        scaling="none",  # the surface is scaled already
        shuffle=experiment.shuffle,
        seed=experiment.seed,
    )
    # Auto would pick a start of its own, so it is handed the one that the others draw.
    start = Run.of(shared, surface.solve(replace(shared, epochs=1))).path[0]
    runs = []
    for solver in experiment.solvers:
        settings = replace(shared, solver=solver)
        if solver == "auto":
            settings = Settings(epochs=min(experiment.epochs, 1000))
        report = partial(on_progress, solver) if on_progress else None
        runs.append(Run.of(settings, surface.solve(settings, start, on_progress=report)))
        if runs[-1].status is Status.STOPPED:
            break
    return Trial(experiment, surface, tuple(runs))
