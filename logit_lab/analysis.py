"""From a table and a recipe to a tested model. The pages and the command line both start here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from logit_core import Progress
from logit_lab.evaluation.checks import check_model
from logit_lab.evaluation.decision import Decision, decide
from logit_lab.evaluation.dependence import dependence_findings
from logit_lab.evaluation.file_checks import file_findings, label_findings
from logit_lab.evaluation.splitters import CrossValidation, choose_splitter
from logit_lab.evaluation.validation import validate, validate_on_file
from logit_lab.features.sample import sample_rows
from logit_lab.findings import Finding, Fix, InputError, listed, quoted
from logit_lab.inference.diagnostics import inference_findings
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.cutoff_rules import CutoffRule, Fixed
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.fingerprint import Fingerprint
from logit_lab.modelling.model import Model
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import Scored, score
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

    @cached_property
    def model(self) -> Model:
        return replace(self.training.model, recipe=self.recipe, cutoff=self.decision.cutoff)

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


def analyze(
    table: Table,
    recipe: Recipe,
    test: Table | None = None,
    on_step: Callable[[Stage], object] = lambda _: False,
) -> Analysis:
    """Train and test a model. Raises InputError, or Stopped once `on_step` returns True."""
    final_share = 0.2 if test is None else 1.0

    def watch(stage: str, start: float, share: float, final: bool) -> OnProgress:
        def on_progress(progress: Progress | None) -> bool:
            part = progress.epoch / progress.max_epochs if progress else 0.0
            if on_step(Stage(stage, start + share * part, progress if final else None)) is True:
                raise Stopped
            return False

        on_progress(None)
        return on_progress

    def watch_test(run: int, runs: int) -> OnProgress:
        share = (1 - final_share) / runs
        stage = f"Testing on held-out rows, {run + 1} of {runs}"
        return watch(stage, final_share + run * share, share, final=False)

    on_progress = watch("Fitting the model", 0.0, final_share, final=True)
    plan = make_plan(table, recipe)
    data, left_out = training_set(table, plan)
    training, about_test = train(data, plan, on_progress), []
    fingerprint = Fingerprint.of(training.encoded, data.labels)
    training = replace(training, model=replace(training.model, fingerprint=fingerprint))
    if test is None:
        evaluation = validate(training, table, choose_splitter(training, table), watch_test)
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
            table, recipe.mended(fix.changes), watch("Testing another way", 1, 0, False)
        )

    findings += dependence_findings(training, evaluation, score_with)
    findings += [*left_out, *plan.findings, *table.notes]
    findings.sort(key=lambda finding: finding.severity != "warning")
    decision = decide(evaluation, recipe.cutoff)
    return Analysis(
        table, test, recipe, training, decision, interpretation, tuple(findings), diagnostics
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
