"""The decision boundary, with the choice of its axes and of where the other columns stand."""

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.figures.boundary import boundary_chart, default_axes, drawable_columns
from pages.ui.show import md, show_chart

_MOST_CHOICES = 200
_MOST_HELD = 30


def show_boundary(analysis: Analysis) -> None:
    model, training = analysis.model, analysis.training
    drawable = drawable_columns(model, Explanation(analysis).fitted.importance)[:_MOST_CHOICES]
    axes, held = default_axes(model, training.encoded, drawable), {}
    # Another model has other columns and levels, and must not inherit these choices.
    run = hash((analysis.table.digest, analysis.recipe))
    title = st.empty()
    if len(drawable) > 1 or axes != drawable:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            axes = st.multiselect(
                "Draw it over one or two columns",
                drawable,
                axes,
                max_selections=2,
                placeholder="All columns at once",
                key=f"axes-{run}",
                persist_state="session",
            )
            others = [name for name in drawable if name not in axes][:_MOST_HELD]
            if axes and others:
                holding = st.popover("Set the other columns", key="holding", on_change="rerun")
                for name in others:
                    key = f"held-{run}-{name}"
                    if holding.open:
                        with holding:
                            _hold(model.encoder.inputs[name], key)
                    held[name] = st.session_state.get(key, model.encoder.inputs[name].typical)  # type: ignore[union-attr]
    chart = boundary_chart(model, analysis.decision, axes, held)
    title.subheader(chart.title, anchor=False)
    show_chart(chart, titled=False)


def _hold(input: object, key: str) -> None:
    if isinstance(input, CategoryEncoder):
        levels, name = input.levels, md(input.format.name)
        st.selectbox(
            name,
            range(len(levels)),
            input.typical,
            levels.__getitem__,
            key,
            persist_state="session",
        )
    elif isinstance(input, NumberEncoder) and input.format.kind == "number":
        name = md(input.format.name)
        st.number_input(name, value=input.typical, format="%g", key=key, persist_state="session")
