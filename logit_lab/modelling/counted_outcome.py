"""Outcomes that count events out of trials."""

from dataclasses import replace

from logit_lab.columns import (
    ColumnFormat,
    profile_columns,
)
from logit_lab.findings import Finding, Fix, InputError, quoted
from logit_lab.modelling.outcome import MOST_CODES, Outcome
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.trials import propose_trials
from logit_lab.reading import Table


def counted_outcome(table: Table, format: ColumnFormat, recipe: Recipe) -> Outcome:
    """The outcome of a column that counts events out of trials."""
    if recipe.trials == format.name:
        message = f"{quoted(format.name)} cannot count both the events and the trials."
        raise InputError(message, Fix("Drop the trials", {"trials": None}))
    of_classes = dict.fromkeys(("positive", "split_at", "ordered", "at_least"), None)
    if recipe.classes or any(getattr(recipe, name) is not None for name in of_classes):
        raise InputError(
            f"{quoted(format.name)} counts events, so it has no classes to choose, order or split.",
            Fix("Drop those settings", {**of_classes, "classes": ()}),
        )
    trials = profile_columns(table, recipe.formats)[recipe.trials or ""].format
    # A count of 99 or 999 is a count.
    events, trials = (replace(f, kind="number", sentinels=()) for f in (format, trials))
    outcome = Outcome(events, ("no", "yes"), trials=trials)
    if not (totals := outcome.counts(table).sum(axis=0)).all():
        raise InputError(
            f"{quoted(format.name)} counts an event in {'every' if totals[1] else 'no'} trial. "
            "A model needs trials with and without one."
        )
    return outcome


def trials_offer(table: Table, format: ColumnFormat, recipe: Recipe) -> list[Finding]:
    """For an outcome that seems to count events. Counts too varied to be classes are refused."""
    choices = recipe.split_at, recipe.positive, recipe.ordered, recipe.at_least, recipe.trials
    if recipe.classes or any(choice is not None for choice in choices):
        return []
    profiles = profile_columns(table, recipe.formats)
    if (trials := propose_trials(table, format.name, profiles)) is None:
        return []
    message = (
        f"{quoted(format.name)} seems to count events out of the trials in {quoted(trials)}. If "
        "so, its values are not classes, and the model should give the chance of an event."
    )
    fix = Fix(f"Count it out of {quoted(trials)}", {"trials": trials})
    n_values = profiles[format.name].n_distinct
    if n_values > MOST_CODES or table.n_rows < (10 if n_values > 10 else 2) * n_values:
        raise InputError(f"{message} If not, split it at a value.", fix)
    return [Finding("events-of-trials", "warning", message, fix)]
