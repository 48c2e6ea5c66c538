"""The Train page's controls for the model's terms and for its testing."""

from itertools import combinations
from typing import Any

import streamlit as st

from logit_lab.columns import ColumnFormat, Labels, parse
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.recipe import NO_GROUP
from logit_lab.modelling.simplified import CARD_COLUMNS
from logit_lab.reading import Table
from logit_lab.reporting.performance import amount
from pages.ui.session import get_session
from pages.ui.show import escape_markdown, show_caption
from pages.ui.simple.settings import points_settings
from pages.ui.widgets import bind, bind_recipe, dropdown

_SHAPES = {
    "auto": "Decide for me",
    "straight": "Straight only",
    "curved": "Curves for all numbers",
    "points": "A points score, to add up by hand",
}
_PENALTIES = {
    "auto": "Decide for me",
    "none": "None: plain maximum likelihood",
    "ridge": "Shrink all effects (ridge)",
    "lasso": "Drop weak effects (lasso)",
    "elastic-net": "Both (elastic net)",
}
_WEIGHT_KINDS = {"counts": "How many cases a row stands for", "sampling": "Sampling weights"}
_MAX_PAIRED_COLUMNS = 100
# Kinds whose cells hold several items, and so have no reference level and no interactions.
_BAGS = ("text", "choices")
# A select box takes None for no choice, and no column has this for a name.
_FOUND = 0


def model_settings(table: Table, plan: Plan) -> None:
    """Draw the controls for terms, penalty, weights, reference levels and units."""
    formats = [format for format in plan.predictors if format.name in table.columns]
    numbers = [format.name for format in formats if format.kind in ("number", "date")]
    names = [format.name for format in formats if format.kind not in _BAGS]
    left, right = st.columns(2)
    dropdown(left, "Straight, curved or in points (shape)", _SHAPES, **bind_recipe("shape"))
    dropdown(right, "Guard against fitting noise (penalty)", _PENALTIES, **bind_recipe("penalty"))
    points_settings(plan)
    left, right = st.columns(2)
    left.multiselect("Always give a curve to", numbers, **_listed("curves", numbers))
    pairs = list(combinations(names[:_MAX_PAIRED_COLUMNS], 2))
    right.multiselect(
        "Let these columns change each other's effect (interactions)",
        pairs,
        format_func=" × ".join,
        **_listed("interactions", pairs),
    )
    left, right = st.columns(2)
    hint = f"{CARD_COLUMNS}" if plan.recipe.shape == "points" else "All"
    label = "Use at most this many columns"
    left.number_input(label, 1, None, None, placeholder=hint, **bind_recipe("max_columns"))
    weighable = [name for name, role in plan.roles.items() if role.format.kind == "number"]
    weighable = [name for name in weighable if name in table.columns and name != plan.outcome.name]
    weights = {"": "None"} | {name: name for name in weighable}
    chosen = plan.recipe.weights or ""
    dropdown(right, "Column of weights", weights, chosen, **bind_recipe("weights", chosen))
    if plan.recipe.weights:
        # Weights that the file names become the visitor's own once their kind is chosen.
        kind = bind(
            "weight_kind",
            plan.recipe.weight_kind,
            lambda new: get_session().change(weights=chosen, weight_kind=new),
        )
        dropdown(right, "They are", _WEIGHT_KINDS, **kind)
    _comparison_settings(table, plan, [format for format in formats if format.kind not in _BAGS])
    _limit_settings(plan, numbers, names)


def _limit_settings(plan: Plan, numbers: list[str], names: list[str]) -> None:
    """What the model may not do, folded away as few need it."""
    recipe = plan.recipe
    can_direct = recipe.method != "none" and len(plan.outcome.classes) == 2
    can_direct |= bool(recipe.rising or recipe.falling)
    if not (can_direct or recipe.searches_terms):
        return
    left, right = st.expander("Hold an effect to one direction, or keep it straight").columns(2)
    if can_direct:
        left.multiselect("The chance only rises with", numbers, **_listed("rising", numbers))
        right.multiselect("The chance only falls with", numbers, **_listed("falling", numbers))
    if recipe.searches_terms:
        left.multiselect("Never give a curve to", numbers, **_listed("no_curves", numbers))
        right.multiselect("Keep out of interactions", names, **_listed("no_interactions", names))


def _comparison_settings(table: Table, plan: Plan, formats: list[ColumnFormat]) -> None:
    """What one column's effect is stated against: a reference level, or a step in its units."""
    by_name = {format.name: format for format in formats}
    if plan.outcome.positive is None:
        by_name = {plan.outcome.name: plan.outcome.format, **by_name}
    left, right = st.columns(2)
    name = left.selectbox(
        "Choose the reference level or the unit of", list(by_name), None, placeholder="A column"
    )
    if name is not None and by_name[name].kind == "category":
        labels = parse(table, by_name[name])
        assert isinstance(labels, Labels)
        levels = plan.outcome.classes if name == plan.outcome.name else labels.labels
        right.selectbox("Compare the others with", levels, None, **_entry("reference", name))
    elif name is not None:
        right.number_input(
            "Give its effect per", 1e-12, None, None, format="%g", **_entry("units", name)
        )
    chosen = [
        f"{column} against {level}" for column, level in plan.recipe.reference if column in by_name
    ]
    chosen += [
        f"{column} per {amount(step)}" for column, step in plan.recipe.units if column in by_name
    ]
    if chosen:
        show_caption("; ".join(chosen))


def testing_settings(table: Table, plan: Plan) -> None:
    """Draw the controls for validation: group, seed and time."""
    test = get_session().test
    st.caption(
        "Scores come from rows that the model has not seen (cross-validation). The final model "
        "then learns from all rows."
        if test is None
        else escape_markdown(f"Scores come from the test file, {test.table.name}.")
    )
    names = [name for name in table.columns if name != plan.outcome.name]
    left, right = st.columns(2)
    label = "Rows that belong together, such as one person's, share this column (group)"
    groups = {_FOUND: "Decide for me", NO_GROUP: "None"} | {name: name for name in names}
    dropdown(left, label, groups, plan.chosen.group, **_findable("group"))
    right.number_input("Random seed", 0, 2**31, **bind_recipe("seed"))
    dates = [name for name in names if plan.roles[name].format.kind == "date"]
    if dates and test is None:
        label = "Test on the latest fifth of the rows, by this date"
        left.selectbox(label, dates, None, placeholder="No", **bind_recipe("test_latest"))
        times = {_FOUND: "Decide for me", "": "No: ignore time"} | {name: name for name in dates}
        label = "Test forward in time, by this date"
        dropdown(right, label, times, plan.chosen.time, **_findable("time"))


def _findable(field: str) -> dict[str, Any]:
    """A column in the recipe that is found from the data unless it is chosen or declined."""
    value = getattr(get_session().recipe, field)

    def change(new: Any) -> None:
        get_session().change(**{field: None if new == _FOUND else new})

    return bind(field, _FOUND if value is None else value, change)


def _listed(field: str, options: list[Any]) -> dict[str, Any]:
    """A list in the recipe, less any entry whose column is no longer on offer."""
    chosen = tuple(entry for entry in getattr(get_session().recipe, field) if entry in options)
    return {"placeholder": "None", **bind_recipe(field, chosen)}


def _entry(field: str, column: str) -> dict[str, Any]:
    """One column's value in a recipe's list of (column, value)."""
    values = dict(getattr(get_session().recipe, field))

    def change(new: Any) -> None:
        pairs = (values | {column: new}).items()
        get_session().change(**{field: tuple(pair for pair in pairs if pair[1] is not None)})

    binding = bind(f"{field}-{column}", values.get(column), change)
    return binding | {"placeholder": "Chosen for you"}
