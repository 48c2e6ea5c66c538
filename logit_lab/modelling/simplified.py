"""Training a model of fewer columns, or a points score, around the ordinary training."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from logit_lab.columns import Labels, Numbers
from logit_lab.features.rows import EncodedRows
from logit_lab.findings import Fix, InputError, counted, quoted
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.points import points_model
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.roles import Role
from logit_lab.modelling.selection import select_columns

if TYPE_CHECKING:
    from logit_lab.modelling.training import TrainingRun

CARD_COLUMNS = 8
MOST_CARD_COLUMNS = 30
MOST_CARD_LEVELS = 60
MOST_EDGES = 19
_NO_POINTS = Fix("Train an ordinary model", {"shape": "auto"})


def train_simplified(
    data: Dataset, plan: Plan, train: Callable[[Plan], "TrainingRun"]
) -> "TrainingRun":
    """Choose among all the dataset's columns, `train` on those, and turn that into points if asked.

    The run's plan sets the other columns aside, and keeps the recipe, so a fold chooses afresh.
    """
    recipe, is_points = plan.recipe, plan.recipe.shape == "points"
    if recipe.max_columns is not None and recipe.max_columns < fewest_columns(data, recipe):
        least = fewest_columns(data, recipe)
        why = " for the interactions that you asked for" * (least > 1)
        raise InputError(
            f"The model needs at least {counted(least, 'column')}{why}.",
            Fix("Use all", {"max_columns": None}),
        )
    names, most = list(data.columns), recipe.max_columns or CARD_COLUMNS
    if is_points:
        _check_points(data, plan)
        names = card_columns(data, plan)
        plan = _using(plan, data, names, "does not fit on a points card")
    kept = names
    if len(names) > most:
        kept = select_columns(data, [plan.roles[name].format for name in names], recipe, most)
    plan = _using(plan, data, kept, f"not among the best {counted(most, 'column')}")
    if not is_points:
        return replace(train(replace(plan, recipe=in_full(recipe))), plan=plan)
    additive = replace(in_full(recipe), goal="predict", no_interactions=tuple(kept), impute=None)
    additive = replace(additive, penalty="ridge") if additive.method == "none" else additive
    run = train(replace(plan, recipe=additive))
    model = points_model(run.model, run.encoded, data, recipe)
    encoded = EncodedRows.of(model.encoder.inputs, data.columns, data.n)
    plan = _using(plan, data, model.encoder.inputs, "earns no points")
    return replace(run, model=model, plan=plan, encoded=encoded)


def fewest_columns(data: Dataset, recipe: Recipe) -> int:
    """The columns of the interactions that were asked for must all be in the model."""
    return max(len(data.columns.keys() & chain(*recipe.interactions)), 1)


def in_full(recipe: Recipe) -> Recipe:
    """The recipe with no limit on its columns, and no points."""
    shape = "auto" if recipe.shape == "points" else recipe.shape
    return replace(recipe, max_columns=None, shape=shape)


def replanned(plan: Plan, data: Dataset, recipe: Recipe) -> Plan:
    """The plan that trains another recipe on all the columns of the same dataset."""
    return replace(_using(plan, data, data.columns, ""), recipe=recipe)


def card_columns(data: Dataset, plan: Plan) -> list[str]:
    """The columns that a card can hold: numbers, and categories that it has room to list."""
    return [
        name
        for name, column in data.columns.items()
        if (isinstance(column, Numbers) and plan.roles[name].format.kind == "number")
        or (isinstance(column, Labels) and len(column.keys) <= MOST_CARD_LEVELS)
    ]


def _using(plan: Plan, data: Dataset, names: Collection[str], why_not: str) -> Plan:
    def role_of(name: str, role: Role) -> Role:
        if name not in data.columns or role.used == (name in names):
            return role
        return Role(role.format, name in names, "" if name in names else why_not)

    return replace(plan, roles={name: role_of(name, role) for name, role in plan.roles.items()})


def _check_points(data: Dataset, plan: Plan) -> None:
    recipe = plan.recipe
    if data.n_classes > 2:
        raise InputError(
            f"A points score gives one risk, and {quoted(plan.outcome.name)} has {data.n_classes} "
            "classes. Choose one class to set against the rest.",
            _NO_POINTS,
        )
    if not card_columns(data, plan):
        raise InputError(
            f"A points score needs numbers, or categories of up to {MOST_CARD_LEVELS} levels, and "
            "there are none.",
            _NO_POINTS,
        )
    if recipe.interactions:
        message = "A points score adds up its columns one by one, so it has no interactions."
        raise InputError(
            message, Fix("Drop that setting", {"no_settings_for": recipe.interactions[0][0]})
        )
    if (recipe.max_columns or 0) > MOST_CARD_COLUMNS:
        message = f"A points score holds at most {MOST_CARD_COLUMNS} columns."
        raise InputError(message, Fix(f"Use {CARD_COLUMNS}", {"max_columns": None}))
    if not (
        1 <= recipe.double_odds <= 1_000
        and 1e-6 <= recipe.base_odds <= 1e6
        and abs(recipe.base_score) <= 1e6
    ):
        raise InputError(
            "The points that double the odds must be from 1 to 1,000, the base odds above 0, and "
            "the base odds and base score at most a million."
        )
    for name, edges in recipe.band_edges:
        if not (0 < len(edges) <= MOST_EDGES and all(map(math.isfinite, edges))):
            message = f"The bands of {quoted(name)} need from 1 to {MOST_EDGES} numbers as edges."
            raise InputError(message, Fix("Drop that setting", {"no_settings_for": name}))
