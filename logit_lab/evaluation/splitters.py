"""The ways to hold rows out: cross-validation, the latest period, and a test file."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from logit_lab.columns import Numbers, parse
from logit_lab.evaluation.held_out import N_FOLDS, Evaluation, Method
from logit_lab.features.encoder import date_text
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import sample_rows
from logit_lab.findings import InputError, counted, listed, quoted
from logit_lab.modelling.dataset import Dataset, weighted_and_grouped
from logit_lab.modelling.folds import assign_folds
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.scoring import Scored, known_outcomes
from logit_lab.modelling.training import TrainingRun, train
from logit_lab.modelling.unpenalised import OnProgress
from logit_lab.reading import Table

LATEST_SHARE = 0.2
_PLENTY_OF_ROWS = 400_000
# Called with a training run's number and the number of runs; gives that run's progress callback.
Watch = Callable[[int, int], OnProgress]


def cross_validate(training: TrainingRun, table: Table, watch: Watch) -> Evaluation:
    data, recipe = training.data, training.plan.recipe
    if data.n_groups < 2:
        raise InputError(f"All rows share one {quoted(recipe.group)}, so none is left to test on.")
    n_folds, rng = min(N_FOLDS, data.n_groups), np.random.default_rng(recipe.seed)
    # On few rows it matters which ones fall together.
    is_quick = recipe.ascent.solver == "auto" and len(data.columns) <= 1_000
    repeats = 1 if data.n >= 1_500 or not is_quick else 3 if data.n >= 200 else 5
    rounds, most = [], _enough_rows(training)
    for repeat in range(repeats):
        folds = assign_folds(data.labels, data.groups, n_folds, rng)
        probabilities = np.empty((data.n, data.n_classes))
        for fold in range(n_folds):
            on_progress, held = watch(repeat * n_folds + fold, repeats * n_folds), folds == fold
            probabilities[held] = predict_held(data, training.plan, held, on_progress, most)
        rounds.append((folds, probabilities))
    description = f"{n_folds}-fold stratified cross-validation"
    if repeats > 1:
        description += f", repeated {repeats} times"
    if recipe.group:
        description += f", with the rows of each {quoted(recipe.group)} kept together"
    elif data.groups is not None:
        description += ", with copies of a row kept together"
    mean = probabilities if repeats == 1 else np.mean([each for _, each in rounds], axis=0)
    evaluation = _held_out("cross-validation", description, table, data, training.encoded, mean)
    return replace(evaluation, repeats=tuple(rounds), model=training.model)


def _enough_rows(training: TrainingRun) -> int:
    """So many that more would not move a fold's scores: 1,000 of the rarest class for each term."""
    rarest = min(training.model.class_counts) / training.data.n
    return max(_PLENTY_OF_ROWS, int(1_000 * training.model.encoder.width / rarest))


def hold_out_latest(training: TrainingRun, table: Table, watch: Watch) -> Evaluation:
    data, name = training.data, training.plan.recipe.test_latest or ""
    format = training.plan.roles[name].format
    dates = parse(table, format)
    if format.kind != "date" or not isinstance(dates, Numbers):
        raise InputError(f"{quoted(name)} is not read as dates, so it has no latest period.")
    days = dates.values[data.rows]
    last_seen = np.nanquantile(days, 1 - LATEST_SHARE, method="lower")
    latest = days > last_seen if (days > last_seen).any() else days == last_seen
    earlier, kept_apart = ~latest, ""
    if training.plan.clustered and data.groups is not None:
        earlier &= ~np.isin(data.groups, data.groups[latest])
        kept_apart = f" with another {quoted(training.plan.recipe.group)}"
    if len(np.unique(data.labels[earlier])) < 2:
        raise InputError(
            f"Too few rows{kept_apart} come before the latest {quoted(name)} to train on."
        )
    first_day = date_text(days[latest].min())
    description = (
        f"the latest period ({quoted(name)} from {first_day}), with a model of the earlier "
        f"rows{kept_apart}"
    )
    rows, involved = np.flatnonzero(latest), np.flatnonzero(latest | earlier)
    probabilities = predict_held(data.take(involved), training.plan, latest[involved], watch(0, 1))
    encoded = training.encoded.take(rows)
    return _held_out("latest-period", description, table, data.take(rows), encoded, probabilities)


def hold_out_file(scored: Scored, plan: Plan | None = None) -> Evaluation | None:
    """The rows of a scored table whose outcome is given, if any; weighted as in `plan`."""
    table, labels = scored.table, known_outcomes(scored.model, scored.table)
    rows = np.flatnonzero(labels >= 0)
    if not len(rows):
        return None
    description = f"the file {quoted(table.name)}"
    if len(rows) < table.n_rows:
        description += f", less {counted(table.n_rows - len(rows), 'row')} of no known class"
    data = Dataset({}, labels, scored.probabilities.shape[1], np.arange(table.n_rows))
    data = data.take(rows) if plan is None else weighted_and_grouped(table, plan, data, rows)
    encoded, probabilities = scored.encoded.take(data.rows), scored.probabilities[data.rows]
    return _held_out("test-file", description, table, data, encoded, probabilities)


def hold_out_test(training: TrainingRun, test: Scored) -> Evaluation:
    outcome, evaluation = training.model.outcome, hold_out_file(test, training.plan)
    if evaluation is None:
        raise InputError(
            f"The test file {quoted(test.table.name)} has no column {quoted(outcome.name)} that "
            f"holds the classes {listed([quoted(label) for label in outcome.classes])}, so it "
            "cannot test the model. Train without it, then classify its rows as new rows."
        )
    return evaluation


def _held_out(
    method: Method,
    description: str,
    table: Table,
    data: Dataset,
    encoded: EncodedRows,
    probabilities: np.ndarray,
) -> Evaluation:
    rows, labels, weights = data.rows, data.labels, data.row_weights
    return Evaluation(
        method, description, table, rows, encoded, labels, probabilities, weights, data.groups
    )


def predict_held(
    data: Dataset,
    plan: Plan,
    held: np.ndarray,
    on_progress: OnProgress = lambda _: False,
    most: int | None = None,
) -> np.ndarray:
    """Train afresh on the other rows, or on `most` of them, and predict the held ones."""
    rows = np.flatnonzero(~held)
    rows = rows if most is None or len(rows) <= most else rows[sample_rows(len(rows), most)]
    model = train(data.take(rows), plan, on_progress, watched=False).model
    tested = data.take(np.flatnonzero(held))
    return model.probabilities(EncodedRows.prepare(model.encoder.inputs, tested.columns, tested.n))
