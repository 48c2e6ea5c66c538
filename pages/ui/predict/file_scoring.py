"""The Predict page's choice of rows to classify, and of their columns for those that they lack."""

from collections.abc import Callable
from functools import partial
from operator import setitem
from typing import Any

import streamlit as st

from logit_lab.columns.parsed import SPARSE_FEATURES
from logit_lab.findings import counted, listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import missing_columns, needed_columns, score, unlabelled_rows
from logit_lab.reading import Table
from logit_lab.reading.subset import rows_of
from pages.ui.predict.predictions import show_scored
from pages.ui.reading_options import show_layout
from pages.ui.samples import SAMPLES, sample_file
from pages.ui.session import NewRows, Upload, get_session, memoize, weak_callback
from pages.ui.show import button, escape_markdown
from pages.ui.widgets import bind, file_drop

_MAX_MAPPED = 30


def score_file(model: Model) -> None:
    """Draw the choice of new rows, and their predictions."""
    session = get_session()

    def load(upload: Upload) -> None:
        session.new_rows = NewRows(upload.read(needed_columns(model)), upload)

    file_drop("new-rows", "New rows: a file with the same columns", load)
    with st.container(horizontal=True):
        _offer_known_rows(model, load)
    if session.new_rows is None:
        return
    table, upload = session.new_rows.table, session.new_rows.upload
    if (column_map := _ask_for_column_map(model, session.new_rows)) is not None:
        renaming = {own: name for name, own in column_map.items()}
        renamed = memoize("renamed", Table.renamed, table, renaming) if renaming else table
        show_scored(memoize("scored", score, model, renamed), column_map)
    if upload is not None:
        with st.expander("How the file was read"):
            show_layout("new", upload, table, load)


def _offer_known_rows(model: Model, load: Callable[[Upload], None]) -> None:
    session = get_session()
    table = session.table
    if table is None or session.opened_model is not None:
        return
    for sample in SAMPLES:
        if sample.new_rows and sample.file == table.name:
            rows = sample_file(sample.new_rows)
            button("Use the sample's new rows", load, args=[rows])
    unknown = memoize("unknown", lambda *_: unlabelled_rows(model, table), model.encoder, table)

    def use(rows: Any = None) -> None:
        session.new_rows = NewRows(table if rows is None else rows_of(table, rows))

    button(f"Use the rows of {table.name}", weak_callback("own-rows", use))
    if len(unknown):
        label = f"Use its {counted(len(unknown), 'row')} with no {quoted(model.outcome.name)}"
        button(label, weak_callback("own-rows", use), args=[unknown])


def _ask_for_column_map(model: Model, rows: NewRows) -> dict[str, str] | None:
    """The file's column for each one that it lacks, or None while any is still missing."""
    table = rows.table
    missing = missing_columns(model, table)
    if not missing or model.encoder.inputs[missing[0]].format == SPARSE_FEATURES:
        return {}
    taken = {table.find(name) for name in needed_columns(model)}
    spare = [name for name, column in table.columns.items() if column not in taken]
    chosen = {name: rows.column_map[name] for name in missing if rows.column_map.get(name)}
    if unmet := [quoted(name) for name in missing if name not in chosen]:
        message = f"{quoted(table.name)} has no column {listed(unmet)}, which the model needs."
        st.error(escape_markdown(message))
    for name in missing[:_MAX_MAPPED] if spare else ():
        options = [own for own in spare if own == chosen.get(name) or own not in chosen.values()]
        choice = bind(f"mapped-{name}", chosen.get(name), partial(setitem, rows.column_map, name))
        label = escape_markdown(f"Which of its columns is {quoted(name)}?")
        st.selectbox(label, options, None, **choice)
    return None if unmet else chosen
