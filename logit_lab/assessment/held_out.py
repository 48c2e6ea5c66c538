"""Predictions for rows that the model making them had never seen. Every score comes from these."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from logit_lab.assessment.metrics import Estimate, auc, log_loss
from logit_lab.assessment.sweep import Sweep
from logit_lab.features.cases import Cases
from logit_lab.features.columns import Numbers, parse
from logit_lab.findings import InputError, counted, listed, quoted
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.folds import assign_folds
from logit_lab.modelling.plain_fit import OnProgress
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.scoring import Scored, known_outcomes, score
from logit_lab.modelling.training import Trained, train
from logit_lab.reading import Table

N_FOLDS = 5
LATEST_SHARE = 0.2
# Called with a training run's number and the number of runs; gives that run's progress callback.
Watch = Callable[[int, int], OnProgress]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`rows` are positions in `table`; `cases` are those rows as the final model reads them."""

    method: Literal["cross-validation", "test-file", "latest-period"]
    description: str
    table: Table
    rows: np.ndarray
    cases: Cases
    labels: np.ndarray
    probabilities: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None = None

    @property
    def n(self) -> int:
        return len(self.labels)

    @cached_property
    def totals(self) -> np.ndarray:
        """The weight of each class."""
        return np.bincount(self.labels, self.weights, self.probabilities.shape[1])

    @cached_property
    def sweeps(self) -> dict[int, Sweep]:
        """The positive class's sweep, or that of each of many; none where a side has no rows."""
        classes = range(len(self.totals)) if len(self.totals) > 2 else [1]
        return {
            label: Sweep.of(self.probabilities[:, label], self.labels == label, self.weights)
            for label in classes
            if self.totals[label] and np.count_nonzero(self.totals) > 1
        }

    @cached_property
    def auc(self) -> Estimate | None:
        return auc(list(self.sweeps.values()), self.weights, self.groups) if self.sweeps else None

    @cached_property
    def log_loss(self) -> Estimate:
        return log_loss(self.labels, self.probabilities, self.weights, self.groups)


def cross_validate(trained: Trained, table: Table, watch: Watch) -> HeldOut:
    data, recipe = trained.data, trained.plan.recipe
    n_units = data.n if data.groups is None else int(np.count_nonzero(np.bincount(data.groups)))
    if n_units < 2:
        raise InputError(f"All rows share one {quoted(recipe.group)}, so none is left to test on.")
    n_folds, rng = min(N_FOLDS, n_units), np.random.default_rng(recipe.seed)
    # On few rows it matters which ones fall together. Only the auto solver is quick to repeat.
    repeats = 1 if data.n >= 1_500 or recipe.ascent.solver != "auto" else 3 if data.n >= 200 else 5
    probabilities = np.zeros((data.n, data.n_classes))
    for repeat in range(repeats):
        folds = assign_folds(data.labels, data.groups, n_folds, rng)
        for fold in range(n_folds):
            on_progress = watch(repeat * n_folds + fold, repeats * n_folds)
            held = folds == fold
            probabilities[held] += predict_held(data, trained.plan, held, on_progress) / repeats
    description = f"{n_folds}-fold stratified cross-validation"
    if repeats > 1:
        description += f", repeated {repeats} times"
    if recipe.group:
        description += f", with the rows of each {quoted(recipe.group)} kept together"
    elif data.groups is not None:
        description += ", with copies of a row kept together"
    weights = data.row_weights
    return HeldOut(
        "cross-validation",
        description,
        table,
        data.rows,
        trained.cases,
        data.labels,
        probabilities,
        weights,
        data.groups,
    )


def hold_out_latest(trained: Trained, table: Table, watch: Watch) -> HeldOut:
    data, name = trained.data, trained.plan.recipe.test_latest or ""
    format = trained.plan.roles[name].format
    dates = parse(table, format)
    if format.kind != "date" or not isinstance(dates, Numbers):
        raise InputError(f"{quoted(name)} is not read as dates, so it has no latest period.")
    days = dates.values[data.rows]
    last_seen = np.nanquantile(days, 1 - LATEST_SHARE, method="lower")
    latest = days > last_seen if (days > last_seen).any() else days == last_seen
    if len(np.unique(data.labels[~latest])) < 2:
        raise InputError(f"Too few rows come before the latest {quoted(name)} to train on.")
    first_day = np.datetime64(int(np.floor(days[latest].min())), "D")
    tested = data.take(np.flatnonzero(latest))
    return HeldOut(
        "latest-period",
        f"the latest period ({quoted(name)} from {first_day}), with a model of the earlier rows",
        table,
        tested.rows,
        trained.cases.take(np.flatnonzero(latest)),
        tested.labels,
        predict_held(data, trained.plan, latest, watch(0, 1)),
        tested.row_weights,
        tested.groups,
    )


def hold_out_file(scored: Scored) -> HeldOut | None:
    """The rows of a scored table whose outcome is given, if there are any."""
    table = scored.table
    labels = known_outcomes(scored.model, table)
    rows = np.flatnonzero(labels >= 0)
    if not len(rows):
        return None
    description = f"the file {quoted(table.name)}"
    if len(rows) < table.n_rows:
        description += f", less {counted(table.n_rows - len(rows), 'row')} of no known class"
    cases, probabilities = scored.cases.take(rows), scored.probabilities[rows]
    return HeldOut(
        "test-file",
        description,
        table,
        rows,
        cases,
        labels[rows],
        probabilities,
        np.ones(len(rows)),
    )


def hold_out_test(trained: Trained, test: Table) -> HeldOut:
    outcome = trained.model.outcome
    held_out = hold_out_file(score(trained.model, test))
    if held_out is None:
        raise InputError(
            f"No row of the test file {quoted(test.name)} has {quoted(outcome.name)} = "
            f"{listed([quoted(label) for label in outcome.classes]).replace('” and “', '” or “')}, "
            "so it cannot test the model. Train without it, then classify its rows as new rows."
        )
    return held_out


def predict_held(
    data: Dataset, plan: Plan, held: np.ndarray, on_progress: OnProgress = lambda _: False
) -> np.ndarray:
    """Train afresh on the other rows, and predict the held ones."""
    model = train(data.take(np.flatnonzero(~held)), plan, on_progress, watched=False).model
    tested = data.take(np.flatnonzero(held))
    return model.probabilities(Cases.prepare(model.encoder.inputs, tested.columns, tested.n))
