"""Ways in which the answers can reach a model before it is tested."""

from collections.abc import Iterator

import numpy as np

from logit_lab.evaluation.giveaways import giveaway_findings
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.splitters import CrossValidation, LabelledFile
from logit_lab.findings import Finding, quoted
from logit_lab.modelling.dataset import group_ids
from logit_lab.modelling.training import TrainingRun
from logit_lab.reading import Table


def leak_findings(training: TrainingRun, evaluation: Evaluation, table: Table) -> Iterator[Finding]:
    """Target leakage, and rows or groups that training and test share."""
    yield from giveaway_findings(training, evaluation)
    yield from _tested_on_training_rows(evaluation)
    yield from _shared_groups(training, evaluation, table)


def _shared_groups(
    training: TrainingRun, evaluation: Evaluation, table: Table
) -> Iterator[Finding]:
    known, tested = (
        group_ids(source, training.plan.sampling) for source in (table, evaluation.table)
    )
    if known is None or tested is None:
        return
    name, splitter, learned_from = (
        quoted(training.plan.recipe.group),
        evaluation.splitter,
        training.data.rows,
    )
    if isinstance(splitter, CrossValidation):
        return
    tested_rows = evaluation.rows
    if not isinstance(splitter, LabelledFile):
        *_, last = splitter.splits(training)
        learned_from, tested_rows = learned_from[last.train], learned_from[last.test]
    seen = {known.keys[code] for code in np.unique(known.codes[learned_from]) if code >= 0}
    shared = np.array([*(key in seen for key in tested.keys), False])[tested.codes[tested_rows]]
    if shared.mean() > 0.05:
        yield Finding(
            "test-groups-in-training",
            "warning",
            f"{shared.mean():.0%} of the tested rows have a {name} that the model "
            f"was trained on. The scores hold for a known {name}, and may be far lower for a new "
            "one.",
        )


def _tested_on_training_rows(evaluation: Evaluation) -> Iterator[Finding]:
    if share := evaluation.share_seen:
        yield Finding(
            "test-rows-in-training",
            "warning",
            f"{'All' if share == 1 else f'About {share:.0%} of'} the rows of "
            f"{quoted(evaluation.table.name)} are in the training file too, which flatters the "
            "scores. Train without the test file, and the model is tested fairly on held-out rows.",
        )
