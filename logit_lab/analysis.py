"""From a table and a recipe to a tested model. The pages and the command line both start here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from logit_core import Progress
from logit_lab.assessment.checks import check_model
from logit_lab.assessment.cutoffs import Fixed, Rule
from logit_lab.assessment.decision import Decision, decide
from logit_lab.assessment.explanation import Explanation
from logit_lab.assessment.file_checks import file_findings, label_findings
from logit_lab.assessment.validation import cross_validate, hold_out_latest, hold_out_test
from logit_lab.findings import Finding
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.model import Model
from logit_lab.modelling.plain_fit import OnProgress
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.modelling.training import Trained, train
from logit_lab.reading import Table


class Stopped(Exception):
    """The caller of `analyze` asked it to stop."""


@dataclass(frozen=True)
class Step:
    """`done` runs from 0 to 1. `ascent` is set while the final model is being fitted."""

    stage: str
    done: float
    ascent: Progress | None = None


@dataclass(frozen=True, eq=False)
class Analysis:
    """`recipe` is as it was given; `trained.plan.recipe` has its proposals filled in."""

    table: Table
    test: Table | None
    recipe: Recipe
    trained: Trained
    decision: Decision
    explanation: Explanation
    findings: tuple[Finding, ...]

    @cached_property
    def model(self) -> Model:
        return replace(self.trained.model, cutoff=self.decision.cutoff)

    def with_cutoff(self, rule: Rule) -> "Analysis":
        """The same model at another cut-off, with no training."""
        return replace(self, decision=decide(self.decision.held_out, rule))


def analyze(
    table: Table,
    recipe: Recipe,
    test: Table | None = None,
    on_step: Callable[[Step], object] = lambda _: False,
) -> Analysis:
    """Raises InputError for input that cannot be used, and Stopped once `on_step` returns True."""
    final_share = 0.2 if test is None else 1.0

    def watch(stage: str, start: float, share: float, final: bool) -> OnProgress:
        def on_progress(progress: Progress | None) -> bool:
            part = progress.epoch / progress.max_epochs if progress else 0.0
            if on_step(Step(stage, start + share * part, progress if final else None)) is True:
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
    trained = train(data, plan, on_progress)
    about_test = []
    if test is not None:
        scored = score(trained.model, test)
        held_out = hold_out_test(trained, scored)
        about_test = [
            *label_findings(scored),
            *(f for f in file_findings(scored) if f.severity == "warning"),
        ]
    elif recipe.test_latest:
        held_out = hold_out_latest(trained, table, watch_test)
    else:
        held_out = cross_validate(trained, table, watch_test)
    explanation = Explanation(trained, held_out, table.row_numbers)
    findings = [
        *check_model(trained, held_out, table),
        *about_test,
        *explanation.findings,
        *left_out,
    ]
    findings += [*plan.findings, *table.notes]
    findings.sort(key=lambda finding: finding.severity != "warning")
    decision = decide(held_out, Fixed())
    return Analysis(table, test, recipe, trained, decision, explanation, tuple(findings))
