"""Ways in which the answers can reach a model before it is tested."""

from collections.abc import Iterator

import numpy as np

from logit_lab.columns import Labels
from logit_lab.columns.parsed import Items, ParsedColumn, blanks
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.features.rows import EncodedRows
from logit_lab.findings import Finding, Fix, quoted
from logit_lab.modelling.dataset import group_ids
from logit_lab.modelling.duplicate_rows import chance_of_differing
from logit_lab.modelling.fixes import leave_out
from logit_lab.modelling.recipe import NO_GROUP
from logit_lab.modelling.training import TrainingRun
from logit_lab.reading import Table

_LEAK_SAMPLE = 20_000
# Neighbours in a column's order differ in outcome this much as often as chance, at most, in a leak.
_LEAK_RATIO = 0.03
# A recoded outcome often has a few slips, while a fine measurement can be nearly as sharp.
_CATEGORY_LEAK_RATIO = 0.1


def leak_findings(training: TrainingRun, evaluation: Evaluation, table: Table) -> Iterator[Finding]:
    """Target leakage, and rows or groups that training and test share."""
    yield from _giveaways(training)
    yield from _tested_on_training_rows(training, evaluation)
    yield from _shared_groups(training, evaluation, table)


def _giveaways(training: TrainingRun) -> Iterator[Finding]:
    data = training.data
    rows = np.random.default_rng(0).permutation(data.n)[:_LEAK_SAMPLE]
    labels = data.labels[rows]
    if np.sort(np.bincount(labels, minlength=2))[-2] < 10:
        return
    for name, values in data.columns.items():
        keys = _sort_keys(values)[rows]
        empty = keys == 0 if isinstance(values, Items) else blanks(values)[rows]
        sorts = _gives_away(keys, labels, isinstance(values, Labels))
        if name != training.plan.recipe.group and (sorts or _filled_by_class(empty, labels)):
            yield Finding(
                "outcome-leak",
                "warning",
                f"{quoted(name)} gives away {quoted(training.model.outcome.name)}: on its own it "
                "gets almost every row right (a possible leak). If it is only known once the "
                "outcome is, these scores are too good to be true.",
                leave_out(name) if len(data.columns) > 1 else None,
            )


def _sort_keys(values: ParsedColumn) -> np.ndarray:
    """Of text, only whether there is any."""
    if isinstance(values, Items):
        return np.sign(np.diff(values.matrix.indptr))
    return values.codes if isinstance(values, Labels) else values.values


def _filled_by_class(empty: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the column is filled in for some classes, and blank for the others."""
    blank, filled = (np.bincount(labels, side) for side in (empty, ~empty))
    exceptions = np.minimum(blank, filled).sum()
    fewer = min((blank + filled)[side].sum() for side in (blank > filled, blank <= filled))
    return fewer >= 10 and exceptions <= 0.05 * fewer


def _gives_away(keys: np.ndarray, labels: np.ndarray, is_category: bool) -> bool:
    """Whether shuffled rows, once sorted by the column, stand beside rows of their own class."""
    order = np.argsort(keys, kind="stable")
    changes, counts = np.diff(labels[order]) != 0, np.bincount(labels)
    alike = np.diff(np.nan_to_num(keys[order], nan=1e300)) == 0
    if is_category or np.count_nonzero(~alike) < len(counts):
        changes, needed, ratio = changes[alike], 0, _CATEGORY_LEAK_RATIO
    else:
        needed, ratio = int(np.count_nonzero(counts)) - 1, _LEAK_RATIO
    by_chance = len(changes) * chance_of_differing(labels)
    return len(changes) > len(labels) / 2 and changes.sum() - needed <= ratio * by_chance


def _shared_groups(
    training: TrainingRun, evaluation: Evaluation, table: Table
) -> Iterator[Finding]:
    known, tested = (
        group_ids(source, training.plan.sampling) for source in (table, evaluation.table)
    )
    if known is None or tested is None:
        return
    group = training.plan.recipe.group
    name = quoted(group)
    if evaluation.splitter.name == "cross-validation":
        if group in training.data.columns:
            yield Finding(
                "tested-on-new-groups",
                "info",
                f"The scores are for rows of a {name} that the model has never seen. For the ones "
                "in this file, it may do better.",
                Fix(f"Test on the same {name} values", {"group": NO_GROUP, "include": (group,)}),
            )
        return
    learned_from = training.data.rows
    if evaluation.splitter.name == "latest-period":
        if training.plan.clustered:
            return
        learned_from = np.setdiff1d(learned_from, evaluation.rows)
    seen = {known.keys[code] for code in np.unique(known.codes[learned_from]) if code >= 0}
    shared = np.array([*(key in seen for key in tested.keys), False])[tested.codes[evaluation.rows]]
    if shared.mean() > 0.05:
        yield Finding(
            "test-groups-in-training",
            "warning",
            f"{shared.sum():,} of the {evaluation.n:,} tested rows have a {name} that the model "
            f"was trained on. The scores hold for a known {name}, and may be far lower for a new "
            "one. Cross-validation tests on new ones.",
        )


def training_overlap(training: TrainingRun, tested: EncodedRows) -> int:
    """How many of the tested rows were trained on, if more than chance would match; else 0."""
    seen = np.unique(training.model.scores(training.encoded)[:, -1].round(10))
    repeated = int(np.isin(training.model.scores(tested)[:, -1].round(10), seen).sum())
    by_chance = min(0.1 + 2 * (1 - len(seen) / training.data.n), 1.0)
    return repeated if repeated > tested.n * by_chance else 0


def _tested_on_training_rows(training: TrainingRun, evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.splitter.name == "test-file" and (
        repeated := training_overlap(training, evaluation.encoded)
    ):
        yield Finding(
            "test-rows-in-training",
            "warning",
            f"{repeated:,} of the {evaluation.n:,} rows of {quoted(evaluation.table.name)} are in "
            "the training file too, which flatters the scores. Train without the test file, and "
            "the model is tested fairly on held-out rows.",
        )
