"""What is kept of an analysis: its results for the model file, its run, and its choices."""

from __future__ import annotations

from dataclasses import replace
from hashlib import sha256
from typing import TYPE_CHECKING

import msgspec

from logit_lab.findings import listed
from logit_lab.modelling.carry_over import Carried
from logit_lab.modelling.cutoff_rules import Fixed
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import ReadOptions
from logit_lab.reporting import performance
from logit_lab.reporting.description import changed_settings, testing_phrase
from logit_lab.reporting.grid import Grid
from logit_lab.storage import results_schema as schema
from logit_lab.storage.model_file import save_model
from logit_lab.storage.project import held_out_scores
from logit_lab.storage.project_schema import Run
from logit_lab.storage.settings import settings_of

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

MAX_RUNS = 5
MOST_EFFECTS = 10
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
        verdict=performance.verdict(decision, outcome),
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
    return [*runs, _run(runs[-1].number + 1 if runs else 1, analysis)][-MAX_RUNS:]


def _run(number: int, analysis: Analysis) -> Run:
    evaluation, fit = analysis.decision.evaluation, analysis.training.fit
    changed = _changed(analysis.recipe)
    if analysis.test is not None:
        changed["test file"] = analysis.test.name
    rows = sha256(evaluation.table.digest.encode())
    for part in (evaluation.rows, evaluation.labels, evaluation.weights):
        rows.update(part.astype(float).tobytes())
    return Run(
        number=number,
        accuracy=float(analysis.with_cutoff(Fixed()).decision.accuracy.value),
        auc=float(evaluation.auc.value) if evaluation.auc else None,
        log_loss=float(evaluation.log_loss.value),
        ending=fit.status.value,
        settings="; ".join(f"{name} {value}" for name, value in changed.items()) or "the defaults",
        file=evaluation.table.name,
        n_tested=evaluation.n,
        rows=rows.hexdigest()[:16],
        epochs=fit.history.epoch.tolist(),
        losses=fit.history.log_loss.tolist(),
        table=analysis.table.digest,
        recipe=msgspec.json.decode(msgspec.json.encode(settings_of(analysis.recipe))),
    )


def runs_grid(runs: list[Run]) -> Grid:
    """The table of runs, newest first. Runs that were tested on different rows are lettered."""
    letters = {rows: chr(65 + i) for i, rows in enumerate(dict.fromkeys(r.rows for r in runs))}
    runs = runs[::-1]
    columns: dict[str, list] = {
        "Run": [run.number for run in runs],
        "Tested rows": [f"{letters[run.rows]}: {run.n_tested:,} of {run.file}" for run in runs],
        "Accuracy": [run.accuracy for run in runs],
        "AUC": [run.auc for run in runs],
        "Log-loss": [run.log_loss for run in runs],
        "Ending": [run.ending for run in runs],
        "Settings": [run.settings for run in runs],
    }
    note = "Newest first. Scores are from held-out rows, with accuracy at the usual cut-off."
    if len(letters) > 1:
        note += " Compare only runs with the same letter: the others had other rows or outcomes."
    else:
        del columns["Tested rows"]
    formats = {"Accuracy": ".1%", "AUC": ".3f", "Log-loss": ".3f"}
    return Grid("Your last runs", columns, formats, note)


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
