"""The controls for a points score's scale and bands."""

from functools import partial

import numpy as np
import streamlit as st

from logit_lab.columns import Numbers, parse
from logit_lab.columns.typed import as_typed, typed_edges
from logit_lab.features.bands import StepFunction
from logit_lab.features.encoders import NumberEncoder
from logit_lab.modelling.card import Card
from logit_lab.modelling.plan import Plan
from pages.ui.session import get_session, guarded, weak_callback
from pages.ui.show import escape_markdown
from pages.ui.training import start_training
from pages.ui.widgets import bind_recipe, dropdown

_SCALES = {"small": "Small points, for a card", "lender": "A lender's score"}
_DIRECTIONS = {"": "As the data show", "rising": "Only rises", "falling": "Only falls"}


def points_settings(plan: Plan) -> None:
    """Draw Train's controls for the scale of a points score. Any other shape draws nothing."""
    if plan.recipe.shape != "points":
        return
    dropdown(st, "Scale of the points", _SCALES, **bind_recipe("points_scale"))
    if plan.recipe.points_scale == "lender":
        first, second, third = st.columns(3)
        first.number_input("Base score", -(10**6), 10**6, **bind_recipe("base_score"))
        label = "At these odds to 1 against"
        second.number_input(label, 1e-6, 1e6, step=1.0, format="%g", **bind_recipe("base_odds"))
        label = "Points to double the odds"
        third.number_input(label, 1.0, 1e3, step=1.0, format="%g", **bind_recipe("double_odds"))


def edit_card(card: Card) -> None:
    """Draw a form of the scale and each number's edges and direction, which trains again."""
    recipe, inputs = get_session().recipe, card.model.encoder.inputs
    own, form = dict(recipe.band_edges), f"card-{id(card.model)}"
    edited = [
        name
        for name, input in inputs.items()
        if isinstance(input, NumberEncoder) and len({input.low, *input.edges, input.high}) > 2
    ]
    # A number that its settings have cost all its points must stay within reach.
    edited += [
        name
        for name in dict.fromkeys([*own, *recipe.rising, *recipe.falling])
        if name not in edited
    ]
    shown = {}
    with st.form(form, border=False):
        st.caption("Put semicolons between the edges. Empty a field to have them chosen.")
        for name in edited:
            term = card.terms.get(name)
            edges = term.edges if isinstance(term, StepFunction) else own.get(name, ())
            texts = (
                as_typed(x, inputs[name].format) if name in inputs else f"{x:.15g}" for x in edges
            )
            shown[name] = "; ".join(texts)
            left, right = st.columns([2, 1])
            label = escape_markdown(f"New bands of {name} start at")
            left.text_input(label, shown[name], key=f"{form}-edges-{name}")
            now = "rising" * (name in recipe.rising) or "falling" * (name in recipe.falling)
            label, key = escape_markdown(f"As {name} grows, the risk"), f"{form}-way-{name}"
            dropdown(right, label, _DIRECTIONS, index=list(_DIRECTIONS).index(now), key=key)
        place = list(_SCALES).index(recipe.points_scale)
        dropdown(st, "Scale of the points", _SCALES, index=place, key=f"{form}-scale")
        apply = weak_callback("edit-card", partial(_apply, form, shown))
        st.form_submit_button("Train again with these", on_click=guarded(apply))


def _apply(form: str, shown: dict[str, str]) -> None:
    session, state = get_session(), st.session_state
    edges = dict(session.recipe.band_edges)
    for name, before in shown.items():
        if (text := state[f"{form}-edges-{name}"]) != before:
            edges[name] = _read_edges(name, text)

    def going(way: str) -> tuple[str, ...]:
        return tuple(name for name in shown if state[f"{form}-way-{name}"] == way)

    session.change(
        band_edges=tuple(pair for pair in edges.items() if pair[1]),
        rising=going("rising"),
        falling=going("falling"),
        points_scale=state[f"{form}-scale"],
    )
    start_training()


def _read_edges(name: str, text: str) -> tuple[float, ...]:
    if (analysis := get_session().analysis) is None:
        return ()
    format = analysis.training.plan.roles[name].format
    numbers = parse(analysis.prepared, format)
    assert isinstance(numbers, Numbers)
    return tuple(typed_edges(text, format, np.nanmin(numbers.values), np.nanmax(numbers.values)))
