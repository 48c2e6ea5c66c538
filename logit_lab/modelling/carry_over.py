"""Fitting the choices made for one file to another with much the same columns."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

from logit_lab.findings import InputError
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import Table

# These depend on each other, so they are tried together; the last is the first to be given up.
_OUTCOME = ("target", "split_at", "classes", "positive")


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
    for n_kept in range(len(_OUTCOME), 0, -1):
        recipe = Recipe(**{name: getattr(old, name) for name in _OUTCOME[:n_kept]})
        if _fits(recipe, table):
            break
    else:
        return None
    dropped: dict[str, Any] = {name: getattr(old, name) for name in _OUTCOME[n_kept:]}
    # Reference levels come last, as they depend on how their columns are read.
    for name in sorted((field.name for field in fields(old)), key="reference".__eq__):
        value = getattr(old, name)
        if name in _OUTCOME or value == getattr(recipe, name):
            continue
        if _fits(whole := replace(recipe, **{name: value}), table):
            recipe = whole
        elif isinstance(value, tuple):
            for entry in value:
                longer: Any = (*getattr(recipe, name), entry)
                if _fits(trial := replace(recipe, **{name: longer}), table):
                    recipe = trial
                else:
                    dropped[name] = (*dropped.get(name, ()), entry)
        else:
            dropped[name] = value
    return Carried(recipe, Recipe(**dropped))


def _fits(recipe: Recipe, table: Table) -> bool:
    with suppress(InputError):
        plan = make_plan(table, recipe)
        if recipe.reference:
            training_set(table, plan)
        return True
    return False
