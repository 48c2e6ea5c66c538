"""Findings on how the testing allowed for groups and time, with the score had it not."""

from collections.abc import Callable, Iterator

import numpy as np

from logit_lab.columns import ColumnFormat
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.splitters import CrossValidation, ForwardInTime
from logit_lab.findings import Finding, Fix, counted, quoted
from logit_lab.modelling.recipe import NO_GROUP
from logit_lab.modelling.training import TrainingRun

# The AUC of a quick cross-validation with a fix applied, if it has one.
ScoreWith = Callable[[Fix], float | None]


def dependence_findings(
    training: TrainingRun, evaluation: Evaluation, score_with: ScoreWith
) -> Iterator[Finding]:
    """What was found about the rows, what was done about it, and how to decline."""
    plan, groups = training.plan, training.clusters
    if groups is not None and not plan.recipe.group and plan.recipe.trials:
        yield Finding(
            "overdispersion",
            "info",
            f"The counts in {quoted(plan.outcome.name)} vary more than independent trials would "
            "(overdispersion), so each row's trials are tested together and the intervals allow "
            "for it (clustered errors). A column or a curve may be missing.",
            Fix("Treat every trial as a separate case", {"group": NO_GROUP}),
        )
    elif groups is not None and not plan.recipe.group:
        copies = int((np.bincount(groups)[groups] > 1).sum())
        yield Finding(
            "copied-rows",
            "info",
            f"{counted(copies, 'row')} are copies or near-copies of others, so each set of them is "
            "tested together and counts as one piece of evidence (clustered errors).",
            Fix("Treat every row as a separate case", {"group": NO_GROUP}),
        )
    elif plan.recipe.group:
        yield from _groups(training, evaluation, score_with)
    if isinstance(evaluation.splitter, ForwardInTime) and plan.chosen.time is None:
        name, fix = quoted(plan.recipe.time), Fix("They come from the same period", {"time": ""})
        yield Finding(
            "drift-in-time",
            "info",
            f"{quoted(plan.outcome.name)} changes over {name} (drift), so the model is tested on "
            "rows later than those it learned from. Will new rows be later too?"
            + _both(evaluation, "later rows", score_with(fix), "rows from the same period"),
            fix,
        )


def _groups(
    training: TrainingRun, evaluation: Evaluation, score_with: ScoreWith
) -> Iterator[Finding]:
    plan, group = training.plan, training.plan.recipe.group or ""
    name, is_found = quoted(group), plan.clustered and not plan.chosen.group
    found = (
        f"Rows that share a {name} resemble each other, so they are tested together and the "
        "intervals allow for it (clustered errors). "
    )
    can_ask = plan.recipe.goal == "predict" and isinstance(evaluation.splitter, CrossValidation)
    if can_ask and (is_found or group in training.data.columns):
        changes: dict = {"group": NO_GROUP}
        if plan.recipe.group in plan.identifiers or plan.chosen.group:
            changes |= {"include": (group,), "formats": (ColumnFormat(group, "category"),)}
        fix = Fix(f"New rows have the same {name} values", changes)
        yield Finding(
            "tested-on-new-groups",
            "info",
            f"{found * is_found}Will new rows have a {name} that is not in this file? The scores "
            "assume so." + _both(evaluation, f"a new {name}", score_with(fix), "a known one"),
            fix,
        )
    elif is_found:
        fix = Fix("Treat the rows as independent", {"group": NO_GROUP})
        yield Finding("related-rows", "info", found.strip(), fix)


def _both(evaluation: Evaluation, cautious: str, other_auc: float | None, other: str) -> str:
    if evaluation.auc is None or other_auc is None:
        return ""
    scores = f"{evaluation.auc.value:.2f} for {cautious}, and {other_auc:.2f} for {other}"
    return f" The ranking score (AUC) is {scores}."
