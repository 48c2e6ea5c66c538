"""Results and Explain for an opened model: what was saved with it."""

from collections.abc import Callable

import streamlit as st

from logit_lab.findings import quoted
from logit_lab.reporting.description import training_sentence
from logit_lab.reporting.saved import as_grid, scores_grid
from logit_lab.storage.project import SavedModel
from logit_lab.storage.results_schema import SavedResults
from pages.ui.guards import follow_training
from pages.ui.results.summary import show_summary
from pages.ui.session import get_session
from pages.ui.shell import go_to
from pages.ui.show import button, escape_markdown, show_caption, show_grid, show_heading, show_text
from pages.ui.simple.views import show_card
from pages.ui.training import start_training, swap_models


def show_saved(saved: SavedModel, draw: Callable[[SavedResults], None]) -> None:
    """Draw a saved model's results, with the ways to get those that need the data."""
    session, progress = get_session(), st.container()
    if saved.results is None:
        st.info(escape_markdown(f"{quoted(saved.name)} was saved without its scores and effects."))
    else:
        show_caption(f"As saved with the model of {quoted(saved.name)}.")
        draw(saved.results)
    show_text(training_sentence(saved.model))
    show_card(saved.model, saved.name, [])
    if session.job is None:
        st.caption(
            "Charts and reports need the training data."
            if saved.inputs is None
            else "Training again did not give these very numbers, as can happen after an update, "
            "or was stopped. The saved model stays in use. Charts and reports need a new one."
        )
        with st.container(horizontal=True):
            go_to("Predict", "Classify new rows")
            if session.table is not None:
                button(f"Train a new model on {session.table.name}", start_training)
            offer_other_model()
    with progress:
        follow_training()


def offer_other_model() -> None:
    """Draw the way to the trained model, or to one that was put aside, if there is one."""
    session = get_session()
    if session.opened is not None and session.analysis is not None:
        button("Go back to the model trained here", swap_models)
    elif session.spare is not None:
        button(f"Use the model of {quoted(session.spare.name)} again", swap_models)


def draw_scores(results: SavedResults) -> None:
    """Draw the summary and the tables of scores."""
    show_summary(results.summary)
    _show_warnings(results)
    for grid in (scores_grid(results), *map(as_grid, results.performance)):
        show_grid(grid)


def draw_effects(results: SavedResults) -> None:
    """Draw the leading columns' sentences and the odds ratios."""
    st.container(key="headline").markdown(escape_markdown(results.headline))
    _show_warnings(results)
    st.caption("These are patterns in the data. They do not show what causes what.")
    for place, effect in enumerate(results.effects, 1):
        show_heading(f"{place}. {effect.column}")
        show_text(effect.sentence)
    show_grid(as_grid(results.odds))


def _show_warnings(results: SavedResults) -> None:
    for warning in results.warnings:
        st.warning(escape_markdown(warning), icon=":material/warning:")
