"""What is kept of an analysis: its results for the model file, its run, and its choices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from logit_core import Status
from logit_lab.findings import counted, listed
from logit_lab.modelling.carry_over import Carried
from logit_lab.modelling.cutoff_rules import Fixed
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import ReadOptions, Table
from logit_lab.reporting import performance
from logit_lab.reporting.description import changed_settings, testing_phrase
from logit_lab.reporting.grid import Grid
from logit_lab.reporting.summary import summarise
from logit_lab.storage import results_schema as schema
from logit_lab.storage.model_file import save_model
from logit_lab.storage.project import held_out_scores
from logit_lab.storage.project_schema import Run
from logit_lab.storage.settings import recipe_from, settings_of

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

MAX_RUNS = 5
MOST_EFFECTS = 10
_ENDINGS = {
    Status.CONVERGED.value: "Reached the best fit",
    Status.OUT_OF_EPOCHS.value: "Unfinished",
    Status.DIVERGED.value: "Diverged (steps too large)",
    Status.STOPPED.value: "Stopped by you",
}
# The warnings that bear on the scores and quote no row.
_WARNINGS = (
    "outcome-leak",
    "near-perfect",
    "test-rows-in-training",
    "test-groups-in-training",
    "no-better-than-guessing",
    "unfinished",
    "few-cases",
    "class-too-rare",
)


def model_file(analysis: Analysis) -> bytes:
    """The model file of an analysis, with its held-out scores and effects."""
    return save_model(analysis.model, saved_results(analysis))


def saved_results(analysis: Analysis) -> schema.SavedResults:
    """The scores and effects that can be shown without the data."""
    from logit_lab.reporting.explanation import Explanation

    decision, outcome = analysis.decision, analysis.model.outcome
    explanation = Explanation(analysis)
    keys = {id(estimate): key for key, estimate in held_out_scores(decision).items()}
    grids = [
        performance.classification_report(decision, outcome),
        performance.confusion_grid(decision, outcome),
        performance.value_grid(decision),
    ]
    return schema.SavedResults(
        version=1,
        summary=summarise(analysis),
        testing=testing_phrase(decision.evaluation),
        warnings=[finding.message for finding in analysis.findings if finding.code in _WARNINGS],
        scores=[
            schema.Score(keys[id(s)], name, float(s.value), float(s.low), float(s.high), meaning)
            for name, s, _, meaning in performance.headline_scores(decision)
            if id(s) in keys
        ],
        performance=[_stored(grid) for grid in grids if grid],
        headline=explanation.headline,
        effects=[
            schema.Effect(effect.column, float(effect.size), effect.sentence)
            for effect in explanation.effects[:MOST_EFFECTS]
        ],
        odds=_stored(explanation.odds_grid),
    )


def _stored(grid: Grid) -> schema.Grid:
    return schema.Grid(grid.title, grid.texts(), list(grid.formats), grid.note)


def as_grid(stored: schema.Grid) -> Grid:
    """A saved table, to be shown again."""
    return Grid(stored.title, stored.columns, dict.fromkeys(stored.numeric, ""), stored.note)


def scores_grid(results: schema.SavedResults) -> Grid:
    """The saved scores with their intervals."""
    numbers = {"Value": "value", "95% from": "low", "95% to": "high"}
    columns = {"Score": [score.name for score in results.scores]}
    columns |= {title: [getattr(s, key) for s in results.scores] for title, key in numbers.items()}
    return Grid("Scores", columns, dict.fromkeys(numbers, ".3f"), f"Tested by {results.testing}.")


def with_run(runs: list[Run], analysis: Analysis) -> list[Run]:
    """The last few runs, ending with this analysis."""
    fit = analysis.training.fit
    curve = list(zip(fit.history.epoch.tolist(), fit.history.log_loss.tolist(), strict=True))
    return with_curve(runs, analysis.table, analysis.recipe, analysis.test, fit.status, curve)


def with_curve(
    runs: list[Run],
    table: Table,
    recipe: Recipe,
    test: Table | None,
    ending: Status,
    curve: Sequence[tuple[int, float]],
) -> list[Run]:
    """The last few runs, ending with one of these (epoch, loss), which may have given no model."""
    changed = _changed(recipe) | ({"test file": test.name} if test else {})
    run = Run(
        number=runs[-1].number + 1 if runs else 1,
        ending=ending.value,
        settings="; ".join(f"{name} {value}" for name, value in changed.items()) or "the defaults",
        file=table.name,
        epochs=[epoch for epoch, _ in curve],
        losses=[loss for _, loss in curve],
        table=table.digest,
        recipe=msgspec.json.decode(msgspec.json.encode(settings_of(recipe))),
    )
    return [*runs, run][-MAX_RUNS:]


def is_finished(run: Run) -> bool:
    """Whether the run gave a model."""
    return run.ending not in (Status.DIVERGED.value, Status.STOPPED.value)


def is_gradient(run: Run) -> bool:
    """Whether the run used a gradient solver."""
    return recipe_from(run.recipe).ascent.solver != "auto"


def runs_grid(runs: list[Run]) -> Grid:
    """The runs, newest first. Files are named if they differ, and epochs for gradient solvers."""
    runs = runs[::-1]
    columns = {
        "Run": [str(run.number) for run in runs],
        "File": [run.file for run in runs],
        "Settings": [run.settings for run in runs],
        "Ending": [_ending(run) for run in runs],
    }
    if len({run.table for run in runs}) == 1:
        del columns["File"]
    return Grid("Your last runs", columns)


def _ending(run: Run) -> str:
    ending = _ENDINGS.get(run.ending, run.ending)
    if is_gradient(run) and run.epochs:
        return f"{ending} after {counted(int(run.epochs[-1]), 'epoch')}"
    return "Finished" if run.ending == Status.CONVERGED.value else ending


def carried_sentences(carried: Carried, source: str) -> tuple[str, str]:
    """What was kept of the choices made for `source`, and what no longer fits. Either may be ""."""
    kept, dropped = (listed(_choices(recipe), 12) for recipe in (carried.recipe, carried.dropped))
    return (
        f"Settings kept from {source}: {kept}." * bool(kept),
        f"These settings do not fit the new file, and were dropped: {dropped}." * bool(dropped),
    )


def _choices(recipe: Recipe) -> list[str]:
    changed = _changed(replace(recipe, target=None))
    named = [f"the outcome ({recipe.target})"] * bool(recipe.target)
    named += [f"{name} ({value})" for name, value in changed.items()]
    named += ["how the file is read"] * (recipe.reading != ReadOptions())
    return named + ["the cut-off rule"] * (recipe.cutoff != Fixed())


def _changed(recipe: Recipe) -> dict[str, str]:
    """The changed settings, with those where a column that would be found is declined."""
    declined = {name: "none" for name, value in vars(recipe).items() if value == ""}
    return declined | changed_settings(recipe)
