"""The Data page's choice of a separate file to test on."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from logit_lab.columns.parsed import SPARSE_FEATURES
from logit_lab.findings import InputError, counted, listed, quoted
from logit_lab.modelling.carry_over import is_similar
from logit_lab.modelling.plan import Plan
from logit_lab.reading import ReadOptions, Table
from logit_lab.storage.project import Upload
from pages.ui.loading import read
from pages.ui.reading_options import show_layout
from pages.ui.session import get_session
from pages.ui.show import button, escape_markdown
from pages.ui.widgets import file_drop


def choose_test_file() -> None:
    """Draw the uploader, or the file with its reading options."""
    session = get_session()
    if session.test is None:
        st.caption("Optional. Without one, the model is tested on held-out rows of your data.")
        file_drop("test", "Test file: other rows, with the same columns and the outcome", _receive)
        return
    table = session.test.table
    name, rows = escape_markdown(table.name), counted(table.n_rows, "row")
    sheet = escape_markdown(f", sheet {quoted(table.layout.sheet or '')}") * (len(table.sheets) > 1)
    st.write(f"The model will be tested on **{name}**{sheet} ({rows}).")
    show_layout("test", session.test.upload, table, _load)
    remove_button("remove-test")


def remove_button(key: str) -> None:
    """A button that drops the test file."""
    button("Remove the test file", partial(setattr, get_session(), "test", None), key=key)


def unfit_reason(test: Table, plan: Plan) -> str | None:
    """Why a file cannot test the model: it has no row of a known class, or lacks a predictor."""
    roots, name = plan.preparation.roots, quoted(test.name)
    prepared, outcome = plan.preparation.apply(test)[0], plan.outcome
    elsewhere = " Another of its sheets can be chosen below." * (len(test.sheets) > 1)
    if prepared.find(outcome.name) is None or (outcome.codes(prepared) < 0).all():
        return (
            f"The test file {name} has no column {quoted(outcome.name)} that holds the classes "
            f"{listed([quoted(label) for label in outcome.classes])}, so it cannot test the model. "
            f"To classify its rows, use Predict after training.{elsewhere}"
        )
    needed = (root for f in plan.predictors if f != SPARSE_FEATURES for root in roots(f.name))
    if missing := [quoted(root) for root in dict.fromkeys(needed) if test.find(root) is None]:
        return (
            f"The test file {name} has no column {listed(missing)}. Untick what it lacks in the "
            f"list below, or train without it.{elsewhere}"
        )
    return None


def _receive(upload: Upload) -> None:
    """The data's own workbook is brought again for another sheet with the same columns."""
    session = get_session()
    assert session.data is not None
    table = session.data.table
    for sheet in table.sheets if upload.data == session.data.upload.data else ():
        if sheet == table.layout.sheet:
            continue
        with suppress(InputError):
            other = read(session, replace(upload, options=ReadOptions(sheet=sheet)))
            if is_similar(list(table.columns), other.table):
                session.test = other
                return
    _load(upload)


def _load(upload: Upload) -> None:
    session = get_session()
    assert session.table is not None
    session.test = read(session, upload, tuple(session.table.columns))
