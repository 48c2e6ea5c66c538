"""An experiment carried out: one run of logit_core for each solver, from the same start."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logit_core import Fit, Progress, Settings, Solver, Status
from logit_lab.learning.experiment import Experiment
from logit_lab.learning.hill import Hill

# Work is counted in updates. This much runs at every click, and this much when asked for.
INSTANT_UPDATES = 120_000
MOST_UPDATES = 30_000_000
# As many cells of the design take about as long as the fixed cost of an update.
_CELLS_PER_UPDATE = 2_000
# Past this a weight has run away, and its square would soon overflow.
_RUNAWAY = 1e100

# Takes the solver at work and its progress. True stops the run.
OnProgress = Callable[[Solver, Progress], bool]


@dataclass(frozen=True, eq=False)
class Run:
    """`path[i]` holds the weights, and last the bias, after `epochs[i]` epochs."""

    settings: Settings
    status: Status
    epochs: np.ndarray
    path: np.ndarray

    @classmethod
    def of(cls, settings: Settings, result: Fit) -> "Run":
        history = result.history
        assert history.coefficients is not None
        path = np.hstack([history.coefficients[:, :, 0], history.intercepts])
        sane = (abs(path) < _RUNAWAY).all(axis=1)
        status = result.status if sane.all() else Status.DIVERGED
        return cls(settings, status, history.epoch[sane], path[sane])

    @property
    def name(self) -> str:
        return self.settings.solver.capitalize()

    @property
    def end(self) -> np.ndarray:
        return self.path[-1]


@dataclass(frozen=True, eq=False)
class Trial:
    experiment: Experiment
    hill: Hill
    runs: tuple[Run, ...]


def rows_per_update(solver: Solver, batch_size: int, n_rows: int) -> int:
    return min(n_rows, {"stochastic": 1, "mini-batch": batch_size}.get(solver, n_rows))


def affordable_epochs(hill: Hill, experiment: Experiment, updates: int) -> int:
    """The experiment's epochs, or as many of them as this much work buys."""
    cost = sum(
        hill.n / rows_per_update(solver, experiment.batch_size, hill.n)
        + hill.terms.size / _CELLS_PER_UPDATE
        for solver in experiment.solvers
        if solver != "auto"
    )
    return min(experiment.epochs, max(1, int(updates / cost))) if cost else experiment.epochs


def carry_out(
    hill: Hill,
    experiment: Experiment,
    updates: int = INSTANT_UPDATES,
    on_progress: OnProgress | None = None,
) -> Trial:
    """Runs no more than `updates` allows. Once stopped, the solvers yet to run are left out."""
    shared = Settings(
        "batch",
        learning_rate=experiment.rate,
        epochs=affordable_epochs(hill, experiment, updates),
        batch_size=experiment.batch_size,
        gradient=experiment.gradient,
        start=experiment.start,
        scaling="none",  # the hill is scaled already
        shuffle=experiment.shuffle,
        seed=experiment.seed,
    )
    # Auto would pick a start of its own, so it is handed the one that the others draw.
    start = Run.of(shared, hill.climb(replace(shared, epochs=1))).path[0]
    runs = []
    for solver in experiment.solvers:
        settings = replace(shared, solver=solver)
        if solver == "auto":
            settings = Settings(epochs=min(experiment.epochs, 1000))
        report = partial(on_progress, solver) if on_progress else None
        runs.append(Run.of(settings, hill.climb(settings, start, on_progress=report)))
        if runs[-1].status is Status.STOPPED:
            break
    return Trial(experiment, hill, tuple(runs))
