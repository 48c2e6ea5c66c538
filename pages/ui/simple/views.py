"""The tabs for a points card, for fewer columns, and for the nomogram."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import streamlit as st

from logit_lab.analysis import Analysis, Stage, Stopped
from logit_lab.evaluation.simplicity import ColumnCurve, column_curve
from logit_lab.findings import counted
from logit_lab.inference.nomogram import has_nomogram
from logit_lab.modelling.card import Card
from logit_lab.modelling.cutoff_rules import Fixed
from logit_lab.modelling.model import Model
from logit_lab.modelling.simplified import card_columns
from logit_lab.reporting.card import card_grid, card_sentences, risk_grid
from logit_lab.reporting.figures.column_curve import column_curve_chart
from logit_lab.reporting.figures.nomogram import nomogram_chart
from logit_lab.reporting.simplicity import card_notes, curve_sentence, simplicity_sentences
from pages.ui.session import get_session, memoize
from pages.ui.show import button, show_caption, show_chart, show_table, show_text
from pages.ui.simple.settings import edit_card
from pages.ui.training import start_training
from pages.ui.validation.waiting import on_request
from pages.ui.widgets import download

Views = dict[str, Callable[[], object]]
# On a phone the nomogram scrolls sideways, as its labels would overlap if it were squeezed.
_SCROLLS = """<style>.st-key-chart-Nomogram {overflow-x: auto}
.st-key-Nomogram {min-width: 720px}</style>"""


def with_simple_tabs(analysis: Analysis, views: Mapping[str, Callable[[], object]]) -> Views:
    """Results' tabs: a points score's card first, and the way to a simpler model last."""
    card = Card.of(analysis.model)
    first: Views = {"The card": lambda: _show_own_card(analysis, card)} if card else {}
    offered = len(analysis.training.data.columns) > 1 or _can_have_points(analysis)
    return (
        first
        | dict(views)
        | ({"Make it simpler": lambda: _show_simpler(analysis)} if offered else {})
    )


def nomogram_tab(analysis: Analysis) -> Views:
    """Explain's tab for the nomogram, where the model allows one."""

    def show() -> None:
        if chart := memoize("nomogram", nomogram_chart, analysis.interpretation):
            st.html(_SCROLLS)
            show_chart(chart, titled=False)

    return {"Score by hand (nomogram)": show} if has_nomogram(analysis.model) else {}


def show_card(model: Model, file: str, notes: list[str]) -> None:
    """Draw a points score's card and its download. Any other model draws nothing."""
    if (card := Card.of(model)) is None:
        return

    def page() -> bytes:
        from logit_lab.reporting.exports.card_page import card_page

        return card_page(card, notes)

    show_text(" ".join(card_sentences(card)))
    for note in notes:
        show_caption(note)
    download("The card, to print", f"{PurePath(file).stem}-card.html", "text/html", page)
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_table(card_grid(card))
    with right:
        show_table(risk_grid(card))


def _show_own_card(analysis: Analysis, card: Card) -> None:
    show_card(analysis.model, analysis.table.name, card_notes(analysis))
    with st.expander("Change the bands or the scale"):
        edit_card(card)


def _can_have_points(analysis: Analysis) -> bool:
    training = analysis.training
    is_possible = training.data.n_classes == 2 and bool(card_columns(training.data, training.plan))
    return is_possible and analysis.model.points is None


def _retrain(**changes: object) -> None:
    get_session().change(**changes)
    start_training()


def _show_simpler(analysis: Analysis) -> None:
    offer = "A simpler model is easier to use and to explain. You will see what it costs in score."
    for sentence in simplicity_sentences(analysis) or [offer]:
        show_text(sentence)
    with st.container(horizontal=True):
        if _can_have_points(analysis):
            about = "Whole points to add up by hand, with no interactions"
            action = partial(_retrain, shape="points", interactions=())
            button("Turn it into a points score", action, help=about)
        if analysis.cost:
            shape = "auto" if analysis.model.points else analysis.recipe.shape
            button("Go back to the full model", partial(_retrain, shape=shape, max_columns=None))
    if len(analysis.training.data.columns) == 1:
        return
    # The curve does not depend on the number chosen, so it outlasts the click that takes one.
    session = get_session()
    key = analysis.table.digest, replace(analysis.recipe, max_columns=None, cutoff=Fixed())
    known, curve = session.column_curve or (None, None)
    if known != key:
        label, work = "Find the fewest columns that do as well", partial(_worked_out, analysis)
        if (curve := on_request("column-curve", label, key, analysis.table, work)) is None:
            return
        session.column_curve = key, curve
    assert curve is not None
    show_text(curve_sentence(curve))
    if curve.enough not in (analysis.recipe.max_columns, curve.scores[-1].n_columns):
        label = f"Use {counted(curve.enough, 'column')} and train again"
        button(label, partial(_retrain, max_columns=curve.enough), type="primary")
    if len(curve.scores) > 1:
        show_chart(column_curve_chart(curve), titled=False)


def _worked_out(analysis: Analysis, report: Callable[[Stage], bool]) -> ColumnCurve:
    def on_size(size: int) -> None:
        done = 0.0 if size == len(analysis.training.data.columns) else size / (size + 4)
        if report(Stage(f"Testing {counted(size, 'column')}", done)):
            raise Stopped

    return column_curve(analysis.training, analysis.prepared, on_size)
