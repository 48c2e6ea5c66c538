"""The Explain page's first view: the columns in order, each with a sentence and a chart."""

import streamlit as st

from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.explanation.effects import Effect
from logit_lab.reporting.figures.effects import effect_chart, importance_chart
from pages.ui.show import md, show_chart
from pages.ui.state import remember

_SHOWN = 3


def headline(explanation: Explanation) -> None:
    st.container(key="verdict").markdown(md(explanation.headline))
    st.caption("These are patterns in your data. They do not show what causes what.")


def show_effects(explanation: Explanation) -> None:
    effects = explanation.effects
    if len(effects) > 1:
        show_chart(
            remember("importance", explanation, lambda: importance_chart(explanation)), False
        )
    for place, effect in enumerate(effects[:_SHOWN]):
        _show_effect(effect, place)
    others = {effect.column: effect for effect in effects[_SHOWN:]}
    if others:
        column = st.selectbox("Another column", others, index=None, width=420)
        if column is not None:
            _show_effect(others[column], effects.index(others[column]))


def _show_effect(effect: Effect, place: int) -> None:
    with st.container(border=True):
        words, picture = st.columns([2, 3], gap="medium")
        words.subheader(md(f"{place + 1}. {effect.column}"), anchor=False)
        words.markdown(md(effect.sentence))
        with picture:
            chart = remember(f"effect-{min(place, _SHOWN)}", effect, lambda: effect_chart(effect))
            show_chart(chart, titled=False, key=f"effect-{place}")
