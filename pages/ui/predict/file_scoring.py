"""The Predict page's choice of rows to classify, and of their columns for those that they lack."""

from collections.abc import Callable
from functools import partial
from operator import setitem

import streamlit as st

from logit_lab.columns.parsed import SPARSE_FEATURES
from logit_lab.findings import counted, listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import (
    has_outcome,
    missing_columns,
    needed_columns,
    score,
    unlabelled_rows,
)
from logit_lab.reading import Table
from logit_lab.reading.subset import rows_of
from logit_lab.storage.project import NewRows, Source, Upload
from pages.ui.loading import holds_model, open_model, read
from pages.ui.predict.predictions import show_scored
from pages.ui.reading_options import show_layout
from pages.ui.samples import SAMPLES, sample_file
from pages.ui.session import get_session, memoize
from pages.ui.show import button, escape_markdown
from pages.ui.widgets import bind, file_drop

_MAX_MAPPED = 30


def score_file(model: Model) -> None:
    """Draw the choice of new rows, and their predictions."""
    session = get_session()

    def load(upload: Upload) -> None:
        session.new_rows = _new_rows(read(session, upload, needed_columns(model)))

    def receive(upload: Upload) -> None:
        return open_model(session, upload) if holds_model(upload) else load(upload)

    rows = session.new_rows
    table = (rows.source.table if rows.source else session.table) if rows else None
    # Folded once it has served. Its key changes with the rows, so that it closes again.
    title = "Classify other rows, or use a saved model"
    with st.expander(title, key=f"other-rows-{id(rows)}") if table else st.container():
        file_drop("new-rows", "New rows: a file with the same columns. Or a saved model", receive)
        with st.container(horizontal=True):
            _offer_known_rows(model, load)
    if rows is None or table is None:
        return
    if rows.only_unlabelled:
        table = memoize("unlabelled", _unlabelled, model, table)
    if (column_map := _ask_for_column_map(model, table, rows)) is not None and table.n_rows:
        renaming = {own: name for name, own in column_map.items()}
        renamed = memoize("renamed", Table.renamed, table, renaming) if renaming else table
        show_scored(memoize("scored", score, model, renamed), rows, column_map)
    if rows.source is not None:
        with st.expander("How the file was read"):
            show_layout("new", rows.source.upload, table, load)


def _new_rows(source: Source | None, only_unlabelled: bool = False) -> NewRows:
    """Other rows, listed as the last ones were."""
    last = get_session().new_rows or NewRows()
    return NewRows(source, only_unlabelled, ranked=last.ranked, reasons=last.reasons)


def _unlabelled(model: Model, table: Table) -> Table:
    return rows_of(table, unlabelled_rows(model, table))


def _offer_known_rows(model: Model, load: Callable[[Upload], None]) -> None:
    session = get_session()
    table = session.table
    if table is None or missing_columns(model, table):
        return
    for sample in SAMPLES:
        if sample.new_rows and sample.is_open():
            rows = sample_file(sample.new_rows)
            button("Use the sample's new rows", load, args=[rows])

    def use(only_unlabelled: bool) -> None:
        session.new_rows = _new_rows(None, only_unlabelled)

    button(f"Use the rows of {table.name}", use, args=[False])
    if not has_outcome(model, table):
        return
    unknown = memoize("unknown", lambda *_: unlabelled_rows(model, table), model.encoder, table)
    if len(unknown):
        label = f"Use its {counted(len(unknown), 'row')} with no {quoted(model.outcome.name)}"
        button(label, use, args=[True])


def _ask_for_column_map(model: Model, table: Table, rows: NewRows) -> dict[str, str] | None:
    """The file's column for each one that it lacks, or None while any is still missing."""
    missing = missing_columns(model, table)
    if not missing or any(i.format == SPARSE_FEATURES for i in model.encoder.inputs.values()):
        return {}
    taken = {table.find(name) for name in needed_columns(model)}
    spare = [name for name, column in table.columns.items() if column not in taken]
    chosen = {name: own for name in missing if (own := rows.column_map.get(name)) in spare and own}
    if unmet := [quoted(name) for name in missing if name not in chosen]:
        message = f"{quoted(table.name)} has no column {listed(unmet)}, which the model needs."
        st.error(escape_markdown(message))
    for name in missing[:_MAX_MAPPED] if spare else ():
        options = [own for own in spare if own == chosen.get(name) or own not in chosen.values()]
        choice = bind(f"mapped-{name}", chosen.get(name), partial(setitem, rows.column_map, name))
        label = escape_markdown(f"Which of its columns is {quoted(name)}?")
        st.selectbox(label, options, None, **choice)
    return None if unmet else chosen
