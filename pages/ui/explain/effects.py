"""The Explain page's first view: the columns in order, each with a sentence and a chart."""

import streamlit as st

from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.explanation.effects import Effect
from logit_lab.reporting.explanation.pairs import PairEffect
from logit_lab.reporting.figures.effects import effect_chart, importance_chart
from logit_lab.reporting.figures.pairs import pair_chart
from pages.ui.session import memoize
from pages.ui.show import escape_markdown, show_chart

_SHOWN = 3


def show_effects(explanation: Explanation) -> None:
    """Draw the columns' importance, the leading columns' effects, and the interactions."""
    effects = explanation.effects
    if len(effects) > 1:
        show_chart(memoize("importance", importance_chart, explanation), titled=False)
    for place, effect in enumerate(effects[:_SHOWN]):
        _show_effect(effect, place)
    others = {effect.column: effect for effect in effects[_SHOWN:]}
    if others:
        column = st.selectbox("Another column", others, index=None, width=420)
        if column is not None:
            _show_effect(others[column], effects.index(others[column]))
    if pairs := {" × ".join(pair.columns): pair for pair in explanation.pairs}:
        st.subheader("Columns that change each other's effect (interactions)", anchor=False)
        chosen = st.selectbox("Pair", pairs, width=420) if len(pairs) > 1 else next(iter(pairs))
        _show_pair(pairs[chosen])


def _show_pair(pair: PairEffect) -> None:
    with st.container(border=True):
        words, picture = st.columns([2, 3], gap="medium")
        words.markdown(escape_markdown(pair.sentence))
        with picture:
            show_chart(memoize("pair", pair_chart, pair), titled=False, key="pair")


def _show_effect(effect: Effect, place: int) -> None:
    with st.container(border=True):
        words, picture = st.columns([2, 3], gap="medium")
        words.subheader(escape_markdown(f"{place + 1}. {effect.column}"), anchor=False)
        words.markdown(escape_markdown(effect.sentence))
        with picture:
            chart = memoize(f"effect-{min(place, _SHOWN)}", effect_chart, effect)
            show_chart(chart, titled=False, key=f"effect-{place}")
