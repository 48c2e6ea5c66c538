"""The Data page's choice of the outcome column and its classes."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from logit_lab.columns import Profile
from logit_lab.findings import counted, listed, quoted
from logit_lab.limits import MAX_CLASSES
from logit_lab.modelling.ordering import propose_order
from logit_lab.modelling.outcome import Outcome, outcome_labels
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.steps import NotYetKnown
from logit_lab.modelling.target import rank_targets
from logit_lab.reading import Table
from pages.ui.data.outcome_kind import pick_order, pick_trials, pick_use_of_quantity
from pages.ui.session import get_session
from pages.ui.show import show_caption
from pages.ui.widgets import bind, bind_recipe, dropdown

# Labels are never empty, so this cannot be one.
_EACH_CLASS = ""
_MAX_CHOICES = 10 * MAX_CLASSES


def pick_outcome(
    table: Table, recipe: Recipe, profiles: Mapping[str, Profile], outcome: Outcome | None
) -> None:
    """Draw the outcome's controls for a View's recipe; `outcome` is None while it is refused."""
    left, right = st.columns(2)
    likely = rank_targets(table, profiles)[0]
    titles = {
        name: ": ".join(filter(None, [name, table.columns[name].label]))
        for name in [*likely, *table.columns]
    }
    dropdown(
        left,
        "What do you want to predict? (outcome)",
        titles,
        index=None if recipe.target is None else 0,
        placeholder="Choose a column: the likeliest come first",
        **bind("target", recipe.target, _change_target),
    )
    if recipe.target is None:
        st.caption(
            "No column stands out as the one to predict. It should say what happened in each row, "
            "such as yes or no."
        )
        return
    if recipe.trials:
        with right:
            pick_trials(table, recipe, profiles, outcome)
        return
    if recipe.split_at is not None:
        right.number_input("Predict whether it is above", format="%g", **bind_recipe("split_at"))
        if outcome is not None:
            sizes = np.bincount(outcome.codes(table) + 1)[1:]
            _show_sizes(dict(zip(outcome.classes, sizes, strict=True)))
        return
    profile = profiles[recipe.target]
    refused_quantity = outcome is None and profile.format.kind == "number" and not recipe.classes
    refused_quantity &= profile.n_distinct > 2 and recipe.ordered is None and not recipe.at_least
    if refused_quantity:
        with right:
            pick_use_of_quantity(table, recipe, profiles)
    if refused_quantity or not 1 < profile.n_distinct <= _MAX_CHOICES:
        return
    labels, counts = outcome_labels(table, profile.format)
    kept = list(recipe.classes or labels.labels)
    is_ordered = recipe.ordered is not None or recipe.at_least is not None
    if is_ordered:
        choices = {}
    elif outcome is not None and outcome.positive is not None and not outcome.against_rest:
        kept = [label for label in kept if label in outcome.classes]
        choices = {label: label for label in kept}
    else:
        choices = {_EACH_CLASS: "Tell all classes apart"}
        choices |= {label: f"{label} against the rest" for label in kept}
    chosen = (outcome.positive if outcome else recipe.positive) or _EACH_CLASS
    positive = bind("positive", chosen, lambda label: get_session().change(positive=label or None))
    if choices:
        dropdown(right, "Which class are you looking for? (positive class)", choices, **positive)
    held = {x: n for x, n in zip(labels.labels, counts, strict=True) if x in kept}
    _show_sizes(held, profile.n_missing)
    if len(labels.labels) <= 2 and not is_ordered:
        return
    proposal = propose_order(labels, range(len(labels.labels)))
    # Folded unless the classes look like a scale. Decided once, so that no control moves in use.
    key = f"classes-of-{recipe.target}-{table.digest[:8]}"
    is_open = get_session().widgets.setdefault(
        key, is_ordered or bool(recipe.classes) or bool(proposal and proposal.is_scale)
    )
    title = "Put the classes in order, or keep only some"
    section = st.container() if is_open else st.expander(title, key=key)
    left, right = section.columns(2, vertical_alignment="bottom")
    with left:
        pick_order(labels, recipe)
    if not is_ordered:
        subset = bind("classes", list(recipe.classes), _change_classes)
        right.multiselect(
            "Keep only some classes", labels.labels, placeholder="All classes", **subset
        )


def _show_sizes(sizes: Mapping[str, int], n_blank: int = 0) -> None:
    shown = [f"{quoted(label)} in {counted(n, 'row')}" for label, n in sizes.items()]
    blanks = f" It is blank in {counted(n_blank, 'row')}, which the model can then classify."
    show_caption(f"It holds {listed(shown, 8)}.{blanks * bool(n_blank)}")


def _change_target(name: str) -> None:
    old = get_session().recipe.target
    reference = tuple(pair for pair in get_session().recipe.reference if pair[0] not in (old, name))
    steps = get_session().recipe.steps
    get_session().change(steps=tuple(s for s in steps if not isinstance(s, NotYetKnown)))
    get_session().change(target=name, positive=None, classes=(), split_at=None, reference=reference)
    get_session().change(ordered=None, at_least=None, trials=None)


def _change_classes(kept: list[str]) -> None:
    positive = get_session().recipe.positive
    get_session().change(classes=tuple(kept), positive=positive if positive in kept else None)
