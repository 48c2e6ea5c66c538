"""Checks on a trained model and its scores. Each is quiet unless it finds something."""

from collections.abc import Iterator

from logit_core import Status
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.leaks import leak_findings
from logit_lab.evaluation.splitters import N_FOLDS
from logit_lab.features.encoders import NumberEncoder
from logit_lab.findings import Finding, Fix, counted, listed, quoted
from logit_lab.modelling.fixes import EXACT_SOLVER, as_category
from logit_lab.modelling.training import TrainingRun
from logit_lab.reading import Table

FEW_CASES = 25


def check_model(training: TrainingRun, evaluation: Evaluation, table: Table) -> Iterator[Finding]:
    """Every finding about a model's fit and its held-out scores."""
    yield from _unfinished(training)
    yield from leak_findings(training, evaluation, table)
    yield from _coded_categories(training)
    yield from _too_few(training)
    if (auc := evaluation.auc) and auc.low <= 0.5:
        yield Finding(
            "no-better-than-guessing",
            "warning",
            f"For {quoted(training.model.outcome.name)}, the model is not clearly better than "
            f"guessing: its ranking score (AUC) is {auc.value:.2f}, and chance gives 0.50. Check "
            "the outcome column, or add more rows or more telling columns.",
        )


def _unfinished(training: TrainingRun) -> Iterator[Finding]:
    if training.fit.status is not Status.CONVERGED:
        yield Finding(
            "unfinished",
            "warning",
            f"The ascent is unfinished: it ended after {counted(training.fit.epochs, 'epoch')}, "
            "short of the best fit. The scores are those of this unfinished model, which has no "
            "intervals or p-values.",
            Fix("Finish it with the exact solver", EXACT_SOLVER),
        )


def _coded_categories(training: TrainingRun) -> Iterator[Finding]:
    """For an explanation: a few whole numbers from 1 up, which may be codes."""
    chosen = {format.name for format in training.plan.recipe.formats}
    coded = [
        name
        for name, input in training.model.encoder.inputs.items()
        if isinstance(input, NumberEncoder) and name not in chosen
        if input.low == 1 and 3 <= input.high <= 7 and not (training.encoded.values[name] % 1).any()
    ]
    # Many such columns are a questionnaire's scales.
    if training.plan.recipe.goal == "explain" and 0 < len(coded) <= 3:
        names, is_one = listed([*map(quoted, coded)]), len(coded) == 1
        yield Finding(
            "coded-category",
            "info",
            f"{names} {'is read as a number' if is_one else 'are read as numbers'}, so each step "
            "up has the same effect. If the values are codes, each should have an effect of its "
            "own.",
            Fix(f"Read {names} as categories", as_category(*coded)),
        )


def _too_few(training: TrainingRun) -> Iterator[Finding]:
    outcome = training.model.outcome
    counts = dict(zip(outcome.classes, training.model.class_counts, strict=True))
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
