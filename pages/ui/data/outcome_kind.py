"""The Data page's controls for an outcome that is a scale, or a count of events out of trials."""

from collections.abc import Mapping

import streamlit as st

from logit_lab.columns import Labels, Profile
from logit_lab.findings import quoted
from logit_lab.modelling.ordering import propose_order
from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import Table
from pages.ui.session import get_session
from pages.ui.show import show_caption
from pages.ui.widgets import bind, dropdown

# Names and labels are never empty, so this cannot be one.
_NONE = ""


def pick_trials(
    table: Table, recipe: Recipe, profiles: Mapping[str, Profile], outcome: Outcome | None
) -> None:
    """Draw the choice of the column of trials, and what the counts add up to."""
    choices = {
        name: name
        for name, profile in profiles.items()
        if name != recipe.target and (profile.format.kind == "number" or name == recipe.trials)
    }
    choices = {_NONE: "It is not a count of events"} | choices
    trials = bind(
        "trials", recipe.trials or _NONE, lambda name: get_session().change(trials=name or None)
    )
    dropdown(st, "Out of how many? (trials)", choices, **trials)
    if outcome is not None:
        others, events = outcome.counts(table).sum(axis=0)
        show_caption(f"It counts {events:,} events in {others + events:,} trials.")


def pick_use_of_quantity(table: Table, recipe: Recipe, profiles: Mapping[str, Profile]) -> None:
    """Draw the two ways to model numbers that are no classes, as the refusal offers only one."""
    with st.popover("Other ways to use it", width="stretch"):
        pick_trials(table, recipe, profiles, None)
        split = bind("first-split", None, lambda at: get_session().change(split_at=at))
        st.number_input("Or predict whether it is above", value=None, format="%g", **split)


def pick_order(labels: Labels, recipe: Recipe) -> None:
    """Draw the switch that puts the classes in order and, when it is on, the order and the cut."""
    change = get_session().change
    kept = [i for i, label in enumerate(labels.labels) if label in (recipe.classes or (label,))]
    proposal = propose_order(labels, kept)
    proposed = tuple(labels.labels[i] for i in (proposal.order if proposal else kept))

    def switch(is_on: bool) -> None:
        change(ordered=proposed if is_on else None, at_least=None, positive=None)

    def reorder(order: list[str]) -> None:
        change(ordered=tuple(order), at_least=None)

    is_on = recipe.ordered is not None or recipe.at_least is not None
    st.toggle("The classes have an order (ordinal)", **bind("is-ordered", is_on, switch))
    if not is_on:
        return
    order = list(recipe.ordered or proposed)
    order = [label for label in order if label in labels.labels] or list(proposed)
    st.multiselect(
        "From lowest to highest",
        labels.labels,
        help="To move a class to the end, remove it and add it again.",
        **bind("order", order, reorder),
    )
    choices = {_NONE: "The whole scale"} | {
        x: f"Whether it is {quoted(x)} or above" for x in order[1:]
    }
    chosen = recipe.at_least if recipe.at_least in choices else _NONE
    cut = bind("at-least", chosen, lambda label: change(at_least=label or None))
    dropdown(st, "What do you want to know?", choices, **cut)
