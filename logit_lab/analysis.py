"""From a table and a recipe to a tested model. The pages and the command line both start here."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import call
from typing import Any

from logit_core import Progress, Status
from logit_lab.evaluation.bootstrap import Optimism, correct_for_optimism
from logit_lab.evaluation.checks import check_model
from logit_lab.evaluation.decision import Decision, decide
from logit_lab.evaluation.dependence import dependence_findings
from logit_lab.evaluation.file_checks import file_findings, label_findings
from logit_lab.evaluation.simplicity import Cost, cost_of_simplicity
from logit_lab.evaluation.splitters import CrossValidation, choose_splitter, foreseen_splits
from logit_lab.evaluation.validation import Watch, split_jobs, validate, validate_on_file
from logit_lab.features.sample import SUMMARY_ROWS, sample_rows
from logit_lab.findings import Finding, Fix, InputError, listed, quoted
from logit_lab.inference.diagnostics import inference_findings
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.baseline import Baseline
from logit_lab.modelling.cutoff_rules import CutoffRule, Fixed
from logit_lab.modelling.dataset import Dataset, training_set
from logit_lab.modelling.fingerprint import Fingerprint
from logit_lab.modelling.model import Model
from logit_lab.modelling.plan import Plan, make_plan
from logit_lab.modelling.preparation import prepare
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import Scored, score
from logit_lab.modelling.text import embed_texts, meaning_findings, with_whole_words
from logit_lab.modelling.training import TrainingRun, train
from logit_lab.modelling.unpenalised import OnProgress
from logit_lab.reading import Table


class Stopped(Exception):
    """The caller of `analyze` asked it to stop."""


@dataclass(frozen=True)
class Stage:
    """`done` runs from 0 to 1. `ascent` is set while the final model is being fitted."""

    stage: str
    done: float
    ascent: Progress | None = None


@dataclass(frozen=True, eq=False)
class Analysis:
    """A model with its tests. `recipe` is as it was given, and replays the analysis exactly."""

    table: Table
    test: Table | None
    recipe: Recipe
    training: TrainingRun
    decision: Decision
    interpretation: Interpretation
    findings: tuple[Finding, ...]
    diagnostics: tuple[Finding, ...]  # those of the findings that are about the coefficients
    optimism: Optimism | None = None
    cost: Cost | None = None  # of a simplified model, against the full one

    @cached_property
    def model(self) -> Model:
        return replace(self.training.model, recipe=self.recipe, cutoff=self.decision.cutoff)

    @cached_property
    def prepared(self) -> Table:
        """The table after the recipe's steps. The training rows are positions in it."""
        return prepare(self.table, self.recipe)

    def with_cutoff(self, rule: CutoffRule) -> "Analysis":
        """The same model at another cut-off, with no training."""
        decision = decide(self.decision.evaluation, rule)
        return replace(self, recipe=replace(self.recipe, cutoff=rule), decision=decision)


@dataclass(frozen=True, eq=False)
class FileEvaluation:
    """How a model does on a labelled file, at its own cut-off. `findings` are about the labels."""

    scored: Scored
    decision: Decision
    findings: list[Finding]


def evaluate(model: Model, table: Table) -> FileEvaluation | None:
    """A model's scores on the rows whose outcome the table gives; None if there are none."""
    return evaluate_scored(score(model, table))


def evaluate_scored(scored: Scored) -> FileEvaluation | None:
    """The same, for a table that has been scored already."""
    if (evaluation := validate_on_file(scored)) is None:
        return None
    return FileEvaluation(
        scored, decide(evaluation, Fixed(scored.model.cutoff)), label_findings(scored)
    )


def _in_order(on_step: Callable[[Stage], object]) -> Callable[[Stage], object]:
    """For fits that run side by side: one call at a time, each of the furthest stage so far."""
    furthest, turn = Stage("", 0.0), threading.Lock()

    def report(step: Stage) -> object:
        nonlocal furthest
        with turn:
            furthest = step if step.done >= furthest.done else furthest
            return on_step(Stage(furthest.stage, furthest.done, step.ascent))

    return report


def watcher(
    on_step: Callable[[Stage], object], stage: str, start: float, share: float, final: bool = False
) -> Watch:
    """Progress callbacks for the runs of a stage that takes `share` of the work from `start`."""
    on_step = _in_order(on_step)

    def watch(run: int, runs: int) -> OnProgress:
        name = f"{stage}, {run + 1} of {runs}" if runs > 1 else stage

        def on_progress(progress: Progress | None) -> bool:
            done = run + (progress.epoch / progress.max_epochs if progress else 0.0)
            if (
                on_step(Stage(name, start + share * done / runs, progress if final else None))
                is True
            ):
                raise Stopped
            return False

        on_progress(None)
        return on_progress

    return watch


def fitted(data: Dataset, plan: Plan, on_progress: OnProgress) -> TrainingRun:
    """A final model, which also records what later files and models are set against."""
    training = with_whole_words(train(data, plan, on_progress))
    model, encoded, found = training.model, training.encoded, training.unpenalised
    is_ordinary = model.method == "maximum-likelihood" and model.status is Status.CONVERGED
    is_ordinary &= (
        data.weights is None and training.clusters is None and not plan.recipe.searches_terms
    )
    is_ordinary &= training.pooled is None
    is_ordinary &= not plan.recipe.is_simplified
    deviance = 2 * data.n * training.fit.log_loss if is_ordinary else None
    df = len(found.estimated) * (1 if model.is_ordinal else data.n_classes - 1) if found else 0
    chances = model.probabilities(encoded.sample(SUMMARY_ROWS))
    baseline = Baseline.of(chances, data.labels, data.rows, deviance, df)
    model = replace(model, fingerprint=Fingerprint.of(encoded, data.labels), baseline=baseline)
    return replace(training, model=replace(model, preparation=plan.preparation))


def analyze(
    table: Table,
    recipe: Recipe,
    test: Table | None = None,
    on_step: Callable[[Stage], object] = lambda _: False,
) -> Analysis:
    """Train and test a model. Raises InputError, or Stopped once `on_step` returns True."""
    on_step = _in_order(on_step)
    # The progress bar is shared out by the number of fits.
    fit_share = 1 / (1 + 4 * (test is None) + recipe.bootstrap)
    tested_at = fit_share * (1 + 4 * (test is None))
    on_progress = watcher(on_step, "Fitting the model", 0.0, fit_share, final=True)(0, 1)
    watch_test = watcher(on_step, "Testing on held-out rows", fit_share, tested_at - fit_share)
    given, table = table, prepare(table, recipe)
    plan = make_plan(table, recipe)
    data, left_out = training_set(table, plan)
    embed_texts(
        data, lambda done: watcher(on_step, f"Reading by meaning, {done:.0%}", 0.0, 0.0)(0, 1)
    )
    # With the folds beside the final fit, six fits take three turns on two cores, and not four.
    splits = foreseen_splits(data, plan.recipe) if test is None and table.original is None else []
    jobs: list[Callable[[], Any]] = [lambda: fitted(data, plan, on_progress)]
    jobs += split_jobs(data, plan, splits, watch_test)
    training, *predicted = data.map_fits(call, jobs)
    about_test = []
    if test is None:
        splitter = choose_splitter(training, table)
        evaluation = validate(training, table, splitter, watch_test, splits or None, predicted)
    elif tested := evaluate(training.model, test):
        warnings = (f for f in file_findings(tested.scored) if f.severity == "warning")
        evaluation, about_test = tested.decision.evaluation, [*tested.findings, *warnings]
    else:
        raise InputError(
            f"The test file {quoted(test.name)} has no column {quoted(plan.outcome.name)} that "
            f"holds the classes {listed([quoted(label) for label in plan.outcome.classes])}, so it "
            "cannot test the model. Train without it, then classify its rows as new rows."
        )
    interpretation = Interpretation(training)
    diagnostics = tuple(inference_findings(interpretation, table.row_numbers))
    findings = [*check_model(training, evaluation, table), *about_test, *diagnostics]

    def score_with(fix: Fix) -> float | None:
        return _quick_auc(
            table,
            recipe.mended(fix.changes),
            watcher(on_step, "Testing another way", tested_at, 0)(0, 1),
        )

    findings += dependence_findings(training, evaluation, score_with)
    findings += [*meaning_findings(training), *left_out, *plan.findings, *table.notes]
    findings.sort(key=lambda finding: finding.severity != "warning")
    decision = decide(evaluation, recipe.cutoff)
    optimism = None
    if recipe.bootstrap:
        watch = watcher(on_step, "Resampling", tested_at, 1 - tested_at)
        optimism = correct_for_optimism(training, recipe.bootstrap, watch)
    cost = None
    if recipe.is_simplified:
        watch = watcher(on_step, "Testing the full model", 1.0, 0)
        cost = cost_of_simplicity(training, evaluation, table, test, watch)
    return Analysis(
        given,
        test,
        recipe,
        training,
        decision,
        interpretation,
        tuple(findings),
        diagnostics,
        optimism,
        cost,
    )


def _quick_auc(table: Table, recipe: Recipe, on_progress: OnProgress) -> float | None:
    """The AUC of one round of cross-validation under another recipe, if that can be trained."""
    try:
        plan = make_plan(table, recipe)
        data = training_set(table, plan)[0]
        data = data.take(sample_rows(data.n, 50_000)) if data.n > 50_000 else data
        training = train(data, plan, on_progress, watched=False)
        once = replace(CrossValidation.of(training), n_repeats=1)
        auc = validate(training, table, once, lambda *_: on_progress).auc
    except InputError:
        return None
    return auc.value if auc else None
