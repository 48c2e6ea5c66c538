"""A scored file on the Predict page: its downloads, its first rows, and how the model did."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from operator import setitem
from pathlib import PurePath
from typing import Any

import numpy as np
import streamlit as st

from logit_lab.evaluation.confidence import confidence_of
from logit_lab.evaluation.decision import tuned_cutoff
from logit_lab.evaluation.file_checks import file_findings
from logit_lab.evaluation.thresholds import ThresholdTable
from logit_lab.findings import counted, listed, quoted
from logit_lab.modelling.cutoff_rules import DEFAULT_CUTOFF, Capacity
from logit_lab.modelling.scoring import Scored
from logit_lab.modelling.training import TrainingRun
from logit_lab.reporting.exports.predictions import prediction_table
from logit_lab.reporting.review import telling_columns
from logit_lab.storage.project import NewRows
from pages.ui.predict.confidence import ask_for_accuracy, least_confidence
from pages.ui.predict.downloads import download_rows
from pages.ui.session import get_session, memoize
from pages.ui.show import (
    escape_markdown,
    show_findings,
    show_heading,
    show_rows,
    show_text,
)
from pages.ui.validation.monitor import show_proof
from pages.ui.widgets import bind

_PREVIEW_ROWS = 200
_DROPS = "leaves-out-events"


def show_scored(scored: Scored, rows: NewRows, own_names: Mapping[str, str]) -> None:
    """Draw the predictions. `own_names` gives the file's name for each mapped model column."""
    summary, actions = (
        st.container(gap="xsmall"),
        st.container(horizontal=True, vertical_alignment="center"),
    )
    buttons = actions.container(horizontal=True, width="content")

    def choice(name: str, value: Any) -> dict[str, Any]:
        return bind(name, value, partial(setattr, rows, name))

    # Someone who has set a cut-off is making a list to work down.
    ranked = scored.model.cutoff != DEFAULT_CUTOFF if rows.ranked is None else rows.ranked
    with actions:
        st.checkbox("Likeliest first (ranked)", **choice("ranked", ranked))
        st.checkbox("Add each row's top three reasons", **choice("reasons", rows.reasons))
        kept = scored if rows.source else _ask_to_drop_events(scored)
    is_binary = scored.model.outcome.positive is not None
    room = rows.room if is_binary else None
    # The held-out rows are those of the trained model, at its own cut-off.
    analysis = None if get_session().opened or room else get_session().current
    if is_binary or analysis:
        title = "Flag a set number of rows, or mark" if is_binary else "Mark"
        section = st.expander(f"{title} the unsure ones", key="limits")
        with section.container(horizontal=True):
            if is_binary:
                label, box = "Flag only this many of the likeliest", choice("room", room)
                st.number_input(
                    label, 1, value=None, placeholder="By the cut-off", width=260, **box
                )
            if analysis:
                ask_for_accuracy()
    least, level = least_confidence(analysis.decision) if analysis else (None, "")
    flagged, n_rows = memoize("flagged", _limit_flagged, kept, room), kept.encoded.n
    with summary:
        show_heading(f"{counted(n_rows, 'row')} of {scored.table.name} classified")
        show_text(_counts_sentence(flagged) + _room_sentence(flagged, room))
        show_findings(memoize("new-findings", file_findings, kept))
    if least is not None:
        marked = int((confidence_of(kept.probabilities, kept.predicted) < least).sum())
        first = " The least sure are shown first." * (not ranked)
        show_text(f"{level} Marked here for a look: {counted(marked, 'row')}.{first}")
    training = analysis.training if analysis else None
    listing = partial(
        prediction_table, ranked=ranked, reasons=rows.reasons, least=least, training=training
    )
    with buttons:
        download_rows(
            f"{PurePath(scored.table.name).stem}-predictions",
            scored.table,
            lambda: _renamed(listing(flagged), own_names),
        )
    preview = memoize("preview", _preview, flagged, ranked, rows.reasons, least, training)
    chances = [f"probability_{label}" for label in scored.model.outcome.classes]
    if chances[0] in preview and not st.toggle("Show each class's probability"):
        preview = preview.drop(columns=chances)
    show_rows(preview.rename(columns=own_names), n_rows, hide_index=True)
    show_proof(scored, rows, summary, flagged.model.cutoff)


def _ask_to_drop_events(scored: Scored) -> Scored:
    """Of the training file: a list to act on has no use for customers who have already left."""
    outcome, widgets = scored.model.outcome, get_session().widgets
    if outcome.positive is None or outcome.trials or scored.table.find(outcome.name) is None:
        return scored
    others = memoize("non-events", lambda _: outcome.codes(scored.table) != 1, scored)
    if others.all() or not others.any():
        return scored
    label = f"Leave out the {counted((~others).sum(), 'row')} already {quoted(outcome.positive)}"
    box = bind("drop-events", widgets.get(_DROPS, False), partial(setitem, widgets, _DROPS))
    if not st.checkbox(escape_markdown(label), **box):
        return scored
    return memoize("without-events", lambda _: scored.take(np.flatnonzero(others)), scored)


def _limit_flagged(scored: Scored, room: int | None) -> Scored:
    """With the cut-off that flags at most `room` of these rows."""
    if room is None:
        return scored
    n = scored.encoded.n
    thresholds = ThresholdTable.of(scored.probabilities[:, 1], np.ones(n, dtype=bool), np.ones(n))
    cutoff = tuned_cutoff(Capacity(room, n), thresholds)
    return replace(scored, model=replace(scored.model, cutoff=cutoff))


def _counts_sentence(scored: Scored) -> str:
    model, classes = scored.model, scored.model.outcome.classes
    counts = np.bincount(scored.predicted, minlength=len(classes))
    found = [f"{quoted(label)} for {n:,}" for label, n in zip(classes, counts, strict=True) if n]
    if model.outcome.positive is None:
        return f"The model says {listed(found, 6)}."
    return (
        f"The model says {listed(found[::-1])}. The probability shown is that of "
        f"{quoted(model.outcome.positive)}, and the cut-off is {model.cutoff:.3g}."
    )


def _room_sentence(scored: Scored, room: int | None) -> str:
    if room is None:
        return ""
    is_short = int(scored.predicted.sum()) < min(room, scored.encoded.n)
    ties = ": the next rows tie, and are too many to fit" * is_short
    return f" You asked to flag at most {room:,}{ties}."


def _renamed(table: Any, own_names: Mapping[str, str]) -> Any:
    return table.rename_columns([own_names.get(name, name) for name in table.column_names])


def _preview(
    scored: Scored, ranked: bool, reasons: bool, least: float | None, training: TrainingRun | None
) -> Any:
    """The first rows, with any text and the model's answers in front where they can be seen."""
    rows = scored.ranking if ranked else np.arange(scored.encoded.n)
    if least is not None and not ranked:
        rows = np.argsort(confidence_of(scored.probabilities, scored.predicted), kind="stable")
    frame = prediction_table(
        scored.take(rows[:_PREVIEW_ROWS]), ranked, reasons, least, training
    ).to_pandas()
    first, names = list(frame).index("predicted"), list(frame)
    texts = [
        name for name in telling_columns(scored.model, scored.given)[0] if name in names[:first]
    ]
    lead = names[: 2 * ranked + (not texts)]
    front = [*lead, *texts, "predicted", "confidence", *names[first:][-2:-1] * (least is not None)]
    return frame[list(dict.fromkeys([*front, *names[first:], *names]))].round(3)
