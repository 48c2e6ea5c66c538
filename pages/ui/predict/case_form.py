"""The Predict page's form for one case."""

from itertools import islice

import numpy as np
import streamlit as st

from logit_lab.columns.parsed import SPARSE_FEATURES
from logit_lab.features.encoders import BLANK, OTHER, CategoryEncoder, ColumnEncoder, NumberEncoder
from logit_lab.findings import percent, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import score
from logit_lab.reading import table_from_cells
from logit_lab.reporting.figures.waterfall import waterfall_chart
from pages.ui.show import escape_markdown, show_chart, show_text

MAX_FIELDS = 60


def show_case_form(model: Model) -> None:
    """Draw a field for each column, and the prediction for what is typed."""
    inputs = model.encoder.inputs
    if len(inputs) > MAX_FIELDS or any(i.format == SPARSE_FEATURES for i in inputs.values()):
        st.info("This model has too many columns for a form. Put the case in a file instead.")
        return
    answer = st.container(border=True, gap=None)
    form, chart = st.columns([4, 5], gap="large")
    with form:
        cells, waiting = {}, iter(inputs.items())
        while pair := list(islice(waiting, 2)):
            for column, (name, input) in zip(st.columns(len(pair)), pair, strict=True):
                with column:
                    cells[name] = [_field(input, f"case-{hash(input)}")]
    scored = score(model, table_from_cells("The form", cells))
    classes = model.outcome.classes
    chances, predicted = scored.probabilities[0], scored.predicted[0]
    with answer:
        if model.outcome.positive is None:
            others = np.argsort(-chances)[1:4]
            rest = ", ".join(f"{quoted(classes[i])} {percent(chances[i])}" for i in others)
            label, sentence = predicted, f"Then: {rest}."
        else:
            said = quoted(classes[predicted])
            label, sentence = 1, f"At the cut-off of {model.cutoff:.3g}, the model says {said}."
        title = escape_markdown(f"Probability of {quoted(classes[label])}")
        st.metric(title, f"{chances[label]:.1%}")
        show_text(sentence)
        if scored.notes[0]:
            st.caption(f":material/info: {escape_markdown(scored.notes[0])}")
    with chart:
        show_chart(waterfall_chart(scored))


def _field(input: ColumnEncoder, key: str) -> str:
    """The cell as it would stand in a file, so that the form and files are read alike."""
    label = escape_markdown(input.name)
    if isinstance(input, CategoryEncoder):
        level = st.selectbox(label, input.levels, input.typical, key=key, persist_state="session")
        return {BLANK: "", OTHER: "another category"}.get(level, level)
    start, hint = "", "Type some text"
    if isinstance(input, NumberEncoder):
        number = f"{input.typical:.10g}"
        start = input.show(input.typical) if input.kind == "date" else number
        hint = f"{input.show(input.low)} to {input.show(input.high)}"
    return st.text_input(
        label, start, placeholder=hint, live=True, key=key, persist_state="session"
    )
