"""Fitting the choices made for one file to another with much the same columns."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

from logit_lab.findings import InputError
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.preparation import prepare
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.steps import Step
from logit_lab.reading import Table

# These depend on each other, so they are tried together; the last is the first to be given up.
_OUTCOME = ("target", "trials", "split_at", "classes", "ordered", "at_least", "positive")


@dataclass(frozen=True)
class Carried:
    """The choices that fit a table, and those that were `dropped`, as a recipe of their own."""

    recipe: Recipe
    dropped: Recipe


def is_similar(columns: Collection[str], table: Table) -> bool:
    """Whether a table has more than half of these columns."""
    return 2 * sum(table.find(name) is not None for name in columns) > len(columns)


def carry_over(old: Recipe, table: Table) -> Carried | None:
    """As much of a recipe as a table allows; None if it does not allow the outcome.

    Each choice, and each entry of a list, is tried in turn, so a new field needs nothing here.
    """
    if _fits(old, table):
        return Carried(old, Recipe())
    start = _with_steps(old, table)
    for n_kept in range(len(_OUTCOME), 0, -1):
        recipe = replace(start, **{name: getattr(old, name) for name in _OUTCOME[:n_kept]})
        if _fits(recipe, table):
            break
    else:
        return None
    dropped: dict[str, Any] = {name: getattr(old, name) for name in _OUTCOME[n_kept:]}
    dropped["steps"] = tuple(step for step in old.steps if step not in start.steps)
    # Reference levels come last, as they depend on how their columns are read.
    for name in sorted((field.name for field in fields(old)), key="reference".__eq__):
        value = getattr(old, name)
        if name in (*_OUTCOME, "steps") or value == getattr(recipe, name):
            continue
        if _fits(whole := replace(recipe, **{name: value}), table):
            recipe = whole
        elif isinstance(value, tuple):
            for entry in (entry for entry in value if entry not in getattr(recipe, name)):
                longer: Any = (*getattr(recipe, name), entry)
                if _fits(trial := replace(recipe, **{name: longer}), table):
                    recipe = trial
                else:
                    dropped[name] = (*dropped.get(name, ()), entry)
        else:
            dropped[name] = value
    return Carried(recipe, Recipe(**dropped))


def _with_steps(old: Recipe, table: Table) -> Recipe:
    """A recipe of those steps that can be done, with the formats of their sources."""
    read = {name for step in old.steps for name in step.sources if table.find(name) is not None}
    recipe = Recipe(formats=tuple(format for format in old.formats if format.name in read))
    steps: tuple[Step, ...] = ()
    for step in old.steps:
        with suppress(InputError):
            prepare(table, replace(recipe, steps=(*steps, step)))
            steps += (step,)
    return replace(recipe, steps=steps)


def _fits(recipe: Recipe, table: Table) -> bool:
    with suppress(InputError):
        plan = make_plan(table, recipe)
        if recipe.reference:
            training_set(prepare(table, recipe), plan)
        return True
    return False
