"""The decision boundary, with the choice of its axes and of where the other columns stand."""

from typing import Any

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.features.encoders import CategoryEncoder, ColumnEncoder, NumberEncoder
from logit_lab.reporting.figures.boundary import boundary_chart, default_axes, drawable_columns
from pages.ui.session import memoize
from pages.ui.show import escape_markdown, show_chart
from pages.ui.widgets import dropdown

_MAX_CHOICES = 200
_MAX_FIXED = 30


def show_boundary(analysis: Analysis) -> None:
    """Draw the decision boundary and its controls."""
    model, training = analysis.model, analysis.training
    drawable = drawable_columns(model, analysis.interpretation.importance)[:_MAX_CHOICES]
    axes, fixed = (
        memoize("axes", lambda _: default_axes(model, training.encoded, drawable), training),
        {},
    )
    # Another model has other columns, and must not inherit these choices; another cut-off may.
    run = hash((analysis.table.digest, training.model.recipe))
    picture = st.container()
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
            others = [name for name in drawable if name not in axes][:_MAX_FIXED]
            if axes and others:
                popover = st.popover(
                    "Set the other columns", key="fixed-columns", on_change="rerun"
                )
                for name in others:
                    input, key = model.encoder.inputs[name], f"fixed-{run}-{name}"
                    if popover.open:
                        with popover:
                            _ask_value(input, key)
                    fixed[name] = st.session_state.get(key, input.typical_row()[0])
    with picture:
        show_chart(boundary_chart(model, analysis.decision, axes, fixed))


def _ask_value(input: ColumnEncoder, key: str) -> None:
    kept: dict[str, Any] = {"key": key, "persist_state": "session"}
    if isinstance(input, CategoryEncoder):
        levels = dict(enumerate(input.levels))
        dropdown(st, escape_markdown(input.name), levels, index=input.typical, **kept)
    elif isinstance(input, NumberEncoder) and input.kind == "number":
        st.number_input(escape_markdown(input.name), value=input.typical, format="%g", **kept)
