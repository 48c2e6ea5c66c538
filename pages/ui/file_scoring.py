"""The Predict page's choice of rows to classify, and of stand-ins for missing columns."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from logit_lab.columns.parsed import SPARSE_FEATURES
from logit_lab.findings import counted, listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import (
    missing_columns,
    needed_columns,
    score,
    unlabelled_rows,
)
from logit_lab.reading.subset import rows_of
from pages.ui.errors import guarded
from pages.ui.predictions_view import show_scored
from pages.ui.reading_options import show_layout
from pages.ui.samples import SAMPLES, sample_file
from pages.ui.show import md
from pages.ui.state import NewRows, Upload, held, remember, work
from pages.ui.widgets import bound, file_drop

_MOST_STAND_INS = 30


def score_file(model: Model) -> None:
    state = work()

    def load(upload: Upload) -> None:
        state.new_rows = NewRows(upload.read(needed_columns(model)), upload)

    file_drop("new-rows", "New rows: a file with the same columns", load)
    with st.container(horizontal=True):
        _offer_known_rows(model, load)
    if state.new_rows is None:
        return
    table, upload = state.new_rows.table, state.new_rows.upload
    if (stand_ins := _ask_for_stand_ins(model, state.new_rows)) is not None:
        renaming = {own: name for name, own in stand_ins.items()}
        scored = remember(
            "scored",
            (model, table, renaming),
            lambda: score(model, table.renamed(renaming) if renaming else table),
        )
        show_scored(scored, stand_ins)
    if upload is not None:
        with st.expander("How the file was read"):
            show_layout("new", upload, table, load)


def _offer_known_rows(model: Model, load: Callable[[Upload], None]) -> None:
    state = work()
    table = state.table
    if table is None or state.opened_model is not None:
        return
    for sample in SAMPLES:
        if sample.new_rows and sample.file == table.name:
            rows = sample_file(sample.new_rows)
            st.button("Use the sample's new rows", on_click=guarded(load), args=[rows])
    unknown = remember("unknown", (model.encoder, table), lambda: unlabelled_rows(model, table))

    def use(rows: Any = None) -> None:
        state.new_rows = NewRows(table if rows is None else rows_of(table, rows))

    st.button(md(f"Use the rows of {table.name}"), on_click=held("own-rows", use))
    if len(unknown):
        label = f"Use its {counted(len(unknown), 'row')} with no {quoted(model.outcome.name)}"
        st.button(md(label), on_click=held("own-rows", use), args=[unknown])


def _ask_for_stand_ins(model: Model, rows: NewRows) -> dict[str, str] | None:
    """The file's column for each one that it lacks, or None while any is still missing."""
    table = rows.table
    missing = missing_columns(model, table)
    if not missing or model.encoder.inputs[missing[0]].format == SPARSE_FEATURES:
        return {}
    taken = {table.find(name) for name in needed_columns(model)}
    spare = [name for name, column in table.columns.items() if column not in taken]
    chosen = {name: rows.stand_ins[name] for name in missing if rows.stand_ins.get(name)}
    if unmet := [quoted(name) for name in missing if name not in chosen]:
        st.error(md(f"{quoted(table.name)} has no column {listed(unmet)}, which the model needs."))
    for name in missing[:_MOST_STAND_INS] if spare else ():
        st.selectbox(
            md(f"Which of its columns is {quoted(name)}?"),
            [own for own in spare if own == chosen.get(name) or own not in chosen.values()],
            None,
            **bound(
                f"stand-in-{name}", chosen.get(name), partial(rows.stand_ins.__setitem__, name)
            ),
        )
    return None if unmet else chosen
