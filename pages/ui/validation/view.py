"""The validation view, for a trained model's held-out rows or for any labelled file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from logit_lab.analysis import Analysis, watcher
from logit_lab.columns import profile_columns
from logit_lab.evaluation.bootstrap import correct_for_optimism
from logit_lab.reporting.figures.performance import ranking_charts
from logit_lab.reporting.validation import scores as phrases
from logit_lab.reporting.validation.view import Validation
from pages.ui.session import get_session, memoize
from pages.ui.show import show_caption, show_charts, show_grid, show_text
from pages.ui.validation.waiting import on_request
from pages.ui.widgets import bind

RESAMPLES = 200
_MOST_OFFERED = 1_000


def show_validation(analysis: Analysis) -> None:
    """Draw the view for a trained model, with the bootstrap on request."""
    recipe = analysis.recipe
    view = memoize("validation", Validation, analysis.model, analysis.decision, recipe.by)
    show_text(phrases.lead_sentence(view.scores, view.model.outcome))
    show_details(view, lambda by: _amend(by=tuple(by)))
    with st.expander("Corrected for optimism (bootstrap)"):
        _show_bootstrap(analysis)
    st.caption(
        "To test it on rows from elsewhere (external validation), give **Predict** a file of them "
        "with their outcomes."
    )


def _show_bootstrap(analysis: Analysis) -> None:
    if analysis.optimism is not None:
        return show_grid(phrases.optimism_grid(analysis.optimism), titled=False)
    show_caption(
        "Some journals ask for this in place of cross-validation. It trains the model again on "
        f"{RESAMPLES} resamples of the rows."
    )
    training = analysis.training
    optimism = on_request(
        "bootstrap",
        "Run the bootstrap",
        training,
        analysis.table,
        lambda report: correct_for_optimism(
            training, RESAMPLES, watcher(report, "Resampling", 0, 1)
        ),
    )
    if optimism is not None:
        get_session().analysis = replace(analysis, optimism=optimism)
        _amend(bootstrap=RESAMPLES)
        st.rerun()


def show_details(view: Validation, choose_segments: Callable[[Sequence[str]], object]) -> None:
    """Draw the curves, with all the scores, the deciles and the segments folded beneath."""
    evaluation, outcome = view.decision.evaluation, view.model.outcome
    show_charts(memoize("ranking", ranking_charts, evaluation, outcome))
    for grid in view.overall_grids:
        with st.expander(grid.title):
            show_grid(grid, titled=False)
    with st.expander("Does it serve everyone alike? (segments)"):
        _show_segments(view, choose_segments)


def _show_segments(view: Validation, choose_segments: Callable[[Sequence[str]], object]) -> None:
    evaluation, outcome = view.decision.evaluation, view.model.outcome
    profiles = profile_columns(evaluation.table).items()
    names = [
        n for n, p in profiles if n != outcome.name and p.format.kind != "text" and p.n_distinct > 1
    ]
    names = list(dict.fromkeys([*names[:_MOST_OFFERED], *view.by]))
    choice = bind("segments", list(view.by), choose_segments)
    st.multiselect("Split the scores by", names, placeholder="Sex, site, month...", **choice)
    if view.by:
        show_text(phrases.segments_sentence(view.segments, outcome))
        show_grid(phrases.segments_grid(view.segments), titled=False)


def _amend(**changes: Any) -> None:
    """Change settings that need no training, in the session and in its analysis alike."""
    session = get_session()
    if session.analysis is not None:
        session.change(**changes)
        recipe = replace(session.analysis.recipe, **changes)
        session.analysis = replace(session.analysis, recipe=recipe)
