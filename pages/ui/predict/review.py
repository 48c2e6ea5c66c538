"""Review: label the least sure rows, mend doubted labels, and train again."""

from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.findings import counted, quoted
from logit_lab.modelling.corrections import can_correct, with_label
from logit_lab.reporting import review
from pages.ui.predict.confidence import ask_for_accuracy, least_confidence
from pages.ui.predict.downloads import download_rows
from pages.ui.session import get_session, guarded, memoize, weak_callback
from pages.ui.show import button, show_caption, show_heading, show_text
from pages.ui.training import start_training

_LABEL, _UNDONE = "Your label", "labels-undone"


def show_review(analysis: Analysis) -> None:
    """Draw the two lists of rows, and what can be done with the labels given."""
    outcome = analysis.model.outcome
    editable = can_correct(outcome, analysis.table)
    scored = memoize("review-blanks", review.scored_blanks, analysis)
    with st.container():
        _show_gain(analysis)
        if not editable:
            show_caption(f"{quoted(outcome.name)} is worked out from the file, so edit it there.")
        elif scored:
            given = {each.row for each in get_session().labels_given if each.column == outcome.name}
            _show_sheet(analysis, len(set(scored.table.row_numbers.tolist()) - given))
    if scored:
        show_heading("The least sure rows")
        show_text(
            f"Of the {counted(scored.encoded.n, 'row')} with no {quoted(outcome.name)}, the model "
            "is least sure of these." + " Label some, then train again." * editable
        )
        _show_list("unsure", analysis, review.least_sure(scored, _length("unsure")), editable)
    doubted = memoize("review-doubted", review.most_disputed, analysis, _length("doubted"))
    show_heading("Labels that the model doubts")
    if doubted.n_rows:
        show_text(
            f"It disagrees with your file on {counted(doubted.n_rows, 'tested row')}, most of all "
            "on these. Change a label only if it is wrong: the model makes mistakes too."
            + " They are in the test file, so mend them there."
            * (analysis.test is not None)
        )
        _show_list("doubted", analysis, doubted, editable and analysis.test is None)
    else:
        show_text("It agrees with the label of every tested row.")
    if editable:
        with st.container():
            if not scored and get_session().labels_given:
                _show_sheet(analysis, 0)
        _show_actions()


def _length(name: str) -> int:
    return review.BATCH_ROWS * get_session().widgets.get(("review", name), 1)


def _show_gain(analysis: Analysis) -> None:
    session = get_session()
    assert session.data is not None
    if learned := session.data.corrections:
        show_text(
            review.gain_sentence(session.review_gain, analysis.decision.evaluation.n, len(learned))
        )
        st.caption(
            "The model chose the rows that you saw, so they are no fair test. It is scored only on "
            "rows that your file labels, by the file's labels."
        )


def _show_actions() -> None:
    """Once there is a label, a bar that stays at the foot of the screen beside either list."""
    session = get_session()
    assert session.data is not None
    given, learned = session.labels_given, session.data.corrections
    if not (given or learned):
        return

    def undo(n_kept: int) -> None:
        session.labels_given = session.labels_given[:n_kept]
        session.widgets[_UNDONE] = session.widgets.get(_UNDONE, 0) + 1

    with st.container(horizontal=True, key="review-actions"):
        if set(given) != set(learned):
            label = f"Train again with {counted(len(given), 'label')} of yours"
            button(label, start_training, type="primary")
        if given:
            last = f"Undo {quoted(given[-1].label)} in row {given[-1].row}"
            button(last, undo, args=[-1], icon=":material/undo:")
        if len(given) > 1:
            with st.popover("Undo all"):
                button(f"Remove all {len(given):,} labels of yours", undo, args=[0])


def _show_list(name: str, analysis: Analysis, rows: review.ReviewRows, editable: bool) -> None:
    session, column = get_session(), analysis.model.outcome.name
    numbers, cells = rows.table.row_numbers.tolist(), rows.table.columns
    given = {each.row: each.label for each in session.labels_given if each.column == column}
    own: dict[str, Any] = {"In your file": rows.filed} if rows.filed else {}
    own |= {"Predicted": rows.predicted, "Confidence": 100 * rows.confidence}
    if editable:
        own[_LABEL] = pd.array([given.get(number) for number in numbers], "string")
    texts, rest = review.telling_columns(analysis.model, rows.table)
    # A file's own headings may be any of ours, so its columns are keyed by position.
    keys = {heading: f"cells-{i}" for i, heading in enumerate([*texts, *rest])}
    before, after = ({keys[x]: cells[x].text().to_pylist() for x in xs} for xs in (texts, rest))
    frame = pd.DataFrame(before | own | after, pd.Index(numbers, name="Row"))
    config: dict[str, Any] = {
        key: st.column_config.TextColumn(heading, width=290 if heading in texts else None)
        for heading, key in keys.items()
    }
    config["Confidence"] = st.column_config.NumberColumn(format="%.0f%%")
    if editable:
        choices = memoize("review-choices", review.label_choices, analysis)
        config[_LABEL] = st.column_config.SelectboxColumn(options=choices, width=170)
    run = session.runs[-1].number if session.runs else 0
    key = f"review-{name}-{analysis.table.digest[:8]}-{run}-{session.widgets.get(_UNDONE, 0)}"

    def take() -> None:
        for position, edit in st.session_state[key]["edited_rows"].items():
            row, label = numbers[int(position)], edit.get(_LABEL)
            if label != given.get(row):
                session.labels_given = with_label(session.labels_given, column, row, label)

    st.container(key=f"preview-{name}").data_editor(
        frame,
        key=key,
        on_change=guarded(weak_callback(f"review-{name}", take)),
        column_config=config,
        disabled=[title for title in ("_index", *frame) if title != _LABEL],
        placeholder="",
        row_height=66 if texts else None,  # a row of over 4 rem wraps its text
    )
    if len(numbers) < rows.n_rows:
        more = {("review", name): 2 * _length(name) // review.BATCH_ROWS}
        button("Show more rows", session.widgets.update, args=[more], key=f"more-{name}")


def _show_sheet(analysis: Analysis, n_blank: int) -> None:
    session, least = get_session(), None
    assert session.data is not None
    show_heading("Your sheet, with every row labelled")
    filled = f"The model has labelled {counted(n_blank, 'blank row')}. " * bool(n_blank)
    show_text(f"{filled}A new column says where each label came from.")
    row = st.container(horizontal=True, vertical_alignment="bottom")
    buttons, given = row.container(horizontal=True, width="content"), session.labels_given
    if n_blank:
        with row:
            ask_for_accuracy()
        least, sentence = least_confidence(analysis.decision)
        if sentence:
            show_text(sentence)
    with buttons:
        download_rows(
            f"{PurePath(analysis.table.name).stem}-labelled",
            analysis.table,
            lambda: review.labelled_sheet(analysis, given, least),
            primary=set(given) == set(session.data.corrections),
        )
