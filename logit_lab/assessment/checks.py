"""Checks on a trained model and its scores. Each is quiet unless it finds something."""

from collections.abc import Iterator

import numpy as np

from logit_core import Status
from logit_lab.assessment.held_out import N_FOLDS, HeldOut
from logit_lab.features.cases import Cases
from logit_lab.features.columns import Labels, Numbers
from logit_lab.features.values import Values, take
from logit_lab.findings import Finding, Fix, counted, listed, quoted
from logit_lab.modelling.training import Trained

FEW_CASES = 25
_LEAK_SAMPLE = 20_000
# Neighbours in a column's order differ in outcome this much as often as chance, at most, in a leak.
_LEAK_RATIO = 0.03


def check_model(trained: Trained, held_out: HeldOut) -> Iterator[Finding]:
    yield from _unfinished(trained)
    yield from _giveaways(trained)
    yield from _tested_on_training_rows(trained, held_out)
    yield from _too_few(trained)
    if held_out.auc is not None and held_out.auc.low <= 0.5:
        yield Finding(
            "no-better-than-guessing",
            "warning",
            f"The model is not clearly better than guessing {quoted(trained.model.outcome.name)}: "
            f"its ranking score (AUC) is {held_out.auc.value:.2f}, and chance gives 0.50. Check "
            "the outcome column, or add more rows or more telling columns.",
        )


def _unfinished(trained: Trained) -> Iterator[Finding]:
    if trained.fit.status is not Status.CONVERGED:
        exact = {"solver": "auto", "epochs": None, "learning_rate": None}
        yield Finding(
            "unfinished",
            "warning",
            f"The ascent is unfinished: it ended after {counted(trained.fit.epochs, 'epoch')}, "
            "short of the best fit. The scores are those of this unfinished model, which has no "
            "intervals or p-values.",
            Fix("Finish it with the exact solver", {"ascent": exact}),
        )


def _giveaways(trained: Trained) -> Iterator[Finding]:
    data = trained.data
    rows = np.random.default_rng(0).permutation(data.n)[:_LEAK_SAMPLE]
    labels = data.labels[rows]
    if np.sort(np.bincount(labels, minlength=2))[-2] < 10 or len(data.columns) < 2:
        return
    for name, values in data.columns.items():
        if isinstance(values, Numbers | Labels) and _gives_away(take(values, rows), labels):
            yield Finding(
                "outcome-leak",
                "warning",
                f"{quoted(name)} gives away {quoted(trained.model.outcome.name)}: on its own it "
                "gets almost every row right (a possible leak). If it is only known once the "
                "outcome is, these scores are too good to be true.",
                Fix(f"Leave out {quoted(name)}", {"ignore": (name,)}),
            )


def _gives_away(values: Values, labels: np.ndarray) -> bool:
    """Whether shuffled rows, once sorted by the column, stand beside rows of their own class."""
    keys = values.codes if isinstance(values, Labels) else values.values  # type: ignore[union-attr]
    order = np.argsort(keys, kind="stable")
    changes = np.diff(labels[order]) != 0
    counts = np.bincount(labels)
    needed = int(np.count_nonzero(counts)) - 1
    if isinstance(values, Labels):
        changes, needed = changes[np.diff(keys[order]) == 0], 0
    by_chance = len(changes) * (1 - ((counts / len(labels)) ** 2).sum())
    return len(changes) > len(labels) / 2 and changes.sum() - needed <= _LEAK_RATIO * by_chance


def training_overlap(trained: Trained, tested: Cases) -> int:
    """How many of the tested rows were trained on, if more than chance would match; else 0."""
    seen = np.unique(trained.model.scores(trained.cases)[:, -1].round(10))
    repeated = int(np.isin(trained.model.scores(tested)[:, -1].round(10), seen).sum())
    by_chance = min(0.1 + 2 * (1 - len(seen) / trained.data.n), 1.0)
    return repeated if repeated > tested.n * by_chance else 0


def _tested_on_training_rows(trained: Trained, held_out: HeldOut) -> Iterator[Finding]:
    if held_out.method == "test-file" and (repeated := training_overlap(trained, held_out.cases)):
        yield Finding(
            "test-rows-in-training",
            "warning",
            f"{repeated:,} of the {held_out.n:,} rows of {quoted(held_out.table.name)} are in the "
            "training file too, which flatters the scores. Train without the test file, and the "
            "model is tested fairly on held-out rows.",
        )


def _too_few(trained: Trained) -> Iterator[Finding]:
    outcome = trained.model.outcome
    counts = dict(zip(outcome.classes, trained.model.class_counts, strict=True))
    rare = [f"{quoted(label)} ({counted(n, 'row')})" for label, n in counts.items() if n < N_FOLDS]
    common = tuple(label for label, n in counts.items() if n >= N_FOLDS)
    fewest = min(counts, key=counts.__getitem__)
    if rare:
        yield Finding(
            "class-too-rare",
            "warning",
            f"Too rare in {quoted(outcome.name)} to learn or to assess: {listed(rare)}.",
            Fix("Leave out the rare classes", {"classes": common}) if len(common) > 1 else None,
        )
    elif counts[fewest] < FEW_CASES:
        yield Finding(
            "few-cases",
            "warning",
            f"Only {counts[fewest]} rows have {quoted(outcome.name)} = {quoted(fewest)}, so the "
            "model and its scores are uncertain. More rows of that class would help most.",
        )
