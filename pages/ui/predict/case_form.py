"""The Predict page's form for one case."""

from itertools import islice

import numpy as np
import streamlit as st

from logit_lab.columns import Numbers, parse
from logit_lab.columns.parsed import SPARSE_FEATURES
from logit_lab.columns.typed import as_typed, in_words, typed_table
from logit_lab.features.encoders import (
    BLANK,
    OTHER,
    CategoryEncoder,
    ChoicesEncoder,
    ColumnEncoder,
    NumberEncoder,
)
from logit_lab.findings import InputError, counted, percent, quoted
from logit_lab.modelling.card import Card
from logit_lab.modelling.doubtful_cells import format_for
from logit_lab.modelling.entry_fields import entry_fields
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import score
from logit_lab.reporting.figures.waterfall import waterfall_chart
from pages.ui.show import escape_markdown, show_chart, show_text

MAX_FIELDS = 60


def show_case_form(model: Model) -> None:
    """Draw a field for each column, and the prediction for what is typed."""
    inputs = entry_fields(model)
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
    scored = score(model, typed_table(cells))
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
        if card := Card.of(model):
            sentence = (
                f"The total is {counted(int(card.totals(scored.encoded)[0]), 'point')}. {sentence}"
            )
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
    if isinstance(input, ChoicesEncoder):
        ticked = st.multiselect(
            label, input.labels, placeholder="None ticked", key=key, persist_state="session"
        )
        return (input.format.separator or "").join(ticked)
    start, hint = "", "Type some text"
    if isinstance(input, NumberEncoder):
        start = as_typed(input.typical, input.format)
        hint = " to ".join(as_typed(end, input.format) for end in sorted({input.low, input.high}))
    cell = st.text_input(
        label, start, placeholder=hint, live=True, key=key, persist_state="session"
    )
    return _echoed(cell, input) if isinstance(input, NumberEncoder) else cell


def _echoed(cell: str, input: NumberEncoder) -> str:
    """Say below a field what was understood, unless that is just what was typed."""
    try:
        table = typed_table({input.name: [cell]})
        parsed = parse(table, format_for(table, input))
    except InputError:  # the one refusal of a single cell: another unit
        st.caption(f":orange[Give it in {escape_markdown(input.format.unit or '')}.] Read as blank")
        return ""
    assert isinstance(parsed, Numbers)
    value = parsed.values[0]
    understood = "blank" if np.isnan(value) else in_words(value, input.format)
    if parsed.unreadable[0]:
        st.caption(f":orange[Not a {input.kind}.] Read as blank")
    elif cell.strip() not in ("", understood):
        st.caption(f"Read as {escape_markdown(understood)}")
    return cell
