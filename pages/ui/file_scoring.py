"""The Predict page's scoring of a whole file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import streamlit as st

from logit_lab.assessment.checks import training_overlap
from logit_lab.assessment.cutoffs import Fixed
from logit_lab.assessment.decision import decide
from logit_lab.assessment.file_checks import file_findings, label_findings
from logit_lab.assessment.held_out import hold_out_file
from logit_lab.assessment.summary import classification_report, verdict
from logit_lab.exports import predictions
from logit_lab.exports.rows_xlsx import MAX_ROWS
from logit_lab.features.values import SPARSE_FEATURES
from logit_lab.findings import InputError, counted, listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import (
    Scored,
    missing_columns,
    needed_columns,
    score,
    unlabelled_rows,
)
from logit_lab.reading import Table
from logit_lab.reading.subset import rows_of
from pages.ui.errors import guarded
from pages.ui.reading_options import show_layout
from pages.ui.samples import SAMPLES, sample_file
from pages.ui.show import md, show_findings, show_grid, show_rows, show_scores
from pages.ui.state import NewRows, Upload, remember, work
from pages.ui.widgets import bound, download, file_drop

_PREVIEW_ROWS = 200
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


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
    if not _map_missing_columns(model, table):
        scored = remember("scored", (model, table), lambda: score(model, table))
        _show_predictions(scored)
        try:
            _show_performance(scored)
        except InputError as doubt:
            st.caption(md(doubt))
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
    choices = {f"Use the rows of {table.name}": lambda: table}
    if len(unknown):
        label = f"Use its {counted(len(unknown), 'row')} with no {quoted(model.outcome.name)}"
        choices[label] = lambda: rows_of(table, unknown)
    for label, make in choices.items():
        st.button(
            md(label),
            on_click=lambda make: setattr(state, "new_rows", NewRows(make())),
            args=[make],
        )


def _map_missing_columns(model: Model, table: Table) -> bool:
    """Ask for a stand-in for a column that the file lacks. False if it lacks none."""
    missing = missing_columns(model, table)
    if not missing or model.encoder.inputs[missing[0]].format == SPARSE_FEATURES:
        return False
    names = listed([quoted(name) for name in missing])
    st.error(md(f"{quoted(table.name)} has no column {names}, which the model needs."))
    taken = {table.find(name) for name in needed_columns(model)}
    spare = [name for name, column in table.columns.items() if column not in taken]

    def rename(old: str) -> None:
        state = work()
        assert state.new_rows is not None
        state.new_rows = replace(state.new_rows, table=table.renamed({old: missing[0]}))

    if spare:
        label = md(f"Which of its columns is {quoted(missing[0])}?")
        st.selectbox(label, spare, None, **bound("stand-in", None, rename))
    return True


def _show_predictions(scored: Scored) -> None:
    model, table = scored.model, scored.table
    classes = model.outcome.classes
    counts = np.bincount(scored.predicted, minlength=len(classes))
    found = listed(
        [f"{n:,} {quoted(label)}" for label, n in zip(classes, counts, strict=True) if n], 6
    )
    cutoff = f" at a cut-off of {model.cutoff:.3g}" * (model.outcome.positive is not None)
    st.subheader(md(f"{counted(table.n_rows, 'row')} of {table.name} classified"), anchor=False)
    st.write(md(f"The model says {found}{cutoff}."))
    show_findings(remember("new-findings", scored, lambda: file_findings(scored)))
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content")
        ranked = st.checkbox("Likeliest first (ranked)")
        reasons = st.checkbox("Add each row's top three reasons")

    def full() -> Any:
        return predictions.prediction_table(scored, ranked, reasons)

    name = f"{PurePath(table.name).stem}-predictions"
    with buttons:
        download(
            "Download CSV",
            f"{name}.csv",
            "text/csv",
            lambda: predictions.predictions_csv(full(), True),
            type="primary",
        )
        if table.n_rows <= MAX_ROWS:
            download(
                "Download for Excel",
                f"{name}.xlsx",
                _XLSX,
                lambda: predictions.predictions_xlsx(full()),
            )
    preview = remember(
        "preview", (scored, ranked, reasons), lambda: _preview(scored, ranked, reasons)
    )
    show_rows(preview, table.n_rows, hide_index=True)


def _preview(scored: Scored, ranked: bool, reasons: bool) -> Any:
    """The first rows of the download, with the model's answers in front where they can be seen."""
    rows = scored.ranking if ranked else np.arange(scored.cases.n)
    frame = predictions.prediction_table(
        scored.take(rows[:_PREVIEW_ROWS]), ranked, reasons
    ).to_pandas()
    first, names = list(frame).index("predicted"), list(frame)
    lead = 3 if ranked else 1
    return frame[[*names[:lead], *names[first:], *names[lead:first]]].round(3)


def _show_performance(scored: Scored) -> None:
    """How the model did, if the file gives the outcome and is not what it learned from."""
    state, model = work(), scored.model
    held_out = remember("new-held-out", scored, lambda: hold_out_file(scored))
    if held_out is None:
        return
    analysis = None if state.opened_model else state.current
    if analysis and remember(
        "overlap",
        scored,
        lambda: (
            scored.table.digest == analysis.table.digest
            or training_overlap(analysis.trained, held_out.cases)
        ),
    ):
        st.caption(
            "The model learned from these rows, so they cannot test it. Results has fair scores."
        )
        return
    show_findings(remember("labels", scored, lambda: label_findings(scored)))
    decision = remember("new-decision", scored, lambda: decide(held_out, Fixed(model.cutoff)))
    st.subheader("How the model did on this file", anchor=False)
    st.write(md(verdict(decision, model.outcome)))
    show_scores(decision)
    show_grid(classification_report(decision, model.outcome), titled=False)
