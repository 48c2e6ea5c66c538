"""Filling an Evaluation: by training on each split, or by scoring a labelled file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import call

import numpy as np

from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.metrics import Estimate, Uncertainty, auc, auc_influence
from logit_lab.evaluation.reviewed import fair_test
from logit_lab.evaluation.splitters import N_FOLDS, CrossValidation, LabelledFile, Split, Splitter
from logit_lab.evaluation.thresholds import ThresholdTable
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import sample_rows
from logit_lab.modelling.dataset import Dataset, as_trials, weighted_and_grouped
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.scoring import Scored, known_outcomes
from logit_lab.modelling.training import TrainingRun, train
from logit_lab.modelling.unpenalised import OnProgress
from logit_lab.reading import Table

# Called with a training run's number and the number of runs; gives that run's progress callback.
Watch = Callable[[int, int], OnProgress]


def validate(
    training: TrainingRun,
    table: Table,
    splitter: Splitter,
    watch: Watch,
    splits: list[Split] | None = None,
    predicted: Sequence[np.ndarray] = (),
) -> Evaluation:
    """Out-of-sample predictions, each from a model that was learned afresh on its split.

    The `splits` may have been `predicted` already.
    """
    data, labels = training.data, training.data.labels
    if table.original is not None:
        table, labels, splits = fair_test(training, table, splitter, splits)
    splits = splits or list(splitter.splits(training))
    shape = (splits[-1].repeat + 1, data.n)
    folds, probabilities = np.full(shape, -1), np.zeros((*shape, data.n_classes))
    predicted = predicted or data.map_fits(call, split_jobs(data, training.plan, splits, watch))
    for run, (split, own) in enumerate(zip(splits, predicted, strict=True)):
        folds[split.repeat, split.test], probabilities[split.repeat, split.test] = run, own
    data = replace(data, labels=labels)
    encoded, rows = training.encoded, np.flatnonzero(folds[0] >= 0)
    if len(rows) < data.n:
        data, encoded = data.take(rows), encoded.take(rows)
        folds, probabilities = folds[:, rows], probabilities[:, rows]
    final = training.model if isinstance(splitter, CrossValidation) else None
    evaluation = Evaluation.of(splitter, table, data, encoded, folds, probabilities, final)
    rows = sample_rows(evaluation.n, 2_000)
    own = training.model.probabilities(encoded.take(rows))
    return replace(evaluation, instability=noise_share(probabilities[0, rows], own))


def noise_share(held: np.ndarray, final: np.ndarray) -> float:
    """The share of held-out predictions' variance that is training noise, by the jackknife."""
    noise = (N_FOLDS - 1) * np.var(held - final, axis=0).sum()
    return float(min(noise / (np.var(held, axis=0).sum() + 1e-300), 1.0))


def split_jobs(
    data: Dataset, plan: Plan, splits: list[Split], watch: Watch
) -> list[Callable[[], np.ndarray]]:
    """For each split, a call that gives its predictions."""

    def job(run: int) -> np.ndarray:
        return predict_split(data, plan, splits[run], watch(run, len(splits)))

    return [partial(job, run) for run in range(len(splits))]


def predict_split(
    data: Dataset, plan: Plan, split: Split, on_progress: OnProgress = lambda _: False
) -> np.ndarray:
    """The probabilities of a split's test rows, from a model of its training rows."""
    model = train(data.take(split.train), plan, on_progress, watched=False).model
    tested = data.take(split.test)
    return model.probabilities(EncodedRows.of(model.encoder.inputs, tested.columns, tested.n))


def validate_on_file(scored: Scored) -> Evaluation | None:
    """The rows of a scored table whose outcome is given, if any, weighted as in training."""
    model, table = scored.model, scored.table
    labels = known_outcomes(model, table)
    rows = np.flatnonzero(labels >= 0)
    if not len(rows):
        return None
    data = Dataset({}, labels, model.family.n_classes, np.arange(table.n_rows))
    data = as_trials(table, model.outcome, weighted_and_grouped(table, model.sampling, data, rows))
    encoded, probabilities = scored.encoded.take(data.rows), scored.probabilities[None, data.rows]
    seen = model.fingerprint.share_seen(encoded, data.labels) if model.fingerprint else 0.0
    source, folds = LabelledFile(table.n_rows - len(rows), seen), np.zeros((1, data.n), int)
    return Evaluation.of(source, table, data, encoded, folds, probabilities)


def training_auc(training: TrainingRun, probabilities: np.ndarray) -> Estimate | None:
    """The apparent AUC of two classes, from the model's probabilities for its own rows."""
    data, is_positive = training.data, training.data.labels == 1
    if data.n_classes > 2:
        return None
    placements = ThresholdTable.of(probabilities[:, 1], is_positive, data.row_weights).placements()
    return auc(
        *auc_influence([(is_positive, placements)], data.row_weights),
        Uncertainty(data.row_weights, training.clusters),
    )
