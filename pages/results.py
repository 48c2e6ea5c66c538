"""Results: the verdict first, then the scores and charts behind it."""

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.findings import Finding
from logit_lab.reporting.description import testing_phrase, training_sentence
from logit_lab.reporting.figures.loss import fit_chart
from logit_lab.reporting.figures.performance import confusion_chart
from logit_lab.reporting.performance import classification_report, verdict
from pages.ui.guards import require_analysis
from pages.ui.report_menu import report_menu
from pages.ui.results.boundary import show_boundary
from pages.ui.results.cutoff import choose_cutoff, offer_better_cutoff
from pages.ui.saved_results import draw_scores, show_saved
from pages.ui.session import get_session, memoize
from pages.ui.shell import go_to, run_page
from pages.ui.show import (
    escape_markdown,
    show_chart,
    show_findings,
    show_grid,
    show_scores,
    show_text,
)
from pages.ui.widgets import lazy_tabs


def draw() -> None:
    """Draw the Results page."""
    st.title("Results", anchor=False)
    if saved := get_session().opened:
        return show_saved(saved, draw_scores)
    analysis = require_analysis()
    if analysis is None:
        return
    decision, outcome = analysis.decision, analysis.model.outcome
    st.container(key="verdict").markdown(escape_markdown(verdict(decision, outcome)))
    offer_better_cutoff(analysis)
    show_findings(filter(_stands_open, analysis.findings), retrain=True)
    show_scores(decision)
    _next_steps(analysis)
    views = {
        "Right and wrong": lambda: _show_classification(analysis),
        "Can it be trusted? (validation)": lambda: _show_validation(analysis),
        "How it was trained": lambda: _show_training(analysis),
    }
    lazy_tabs("results-tab", views)


def _stands_open(finding: Finding) -> bool:
    return finding.severity == "warning" or bool(finding.fix) or finding.code == "near-perfect"


def _next_steps(analysis: Analysis) -> None:
    steps = [("Predict", "Classify new rows"), ("Explain", "See what matters")]
    first, second = steps if analysis.recipe.goal == "predict" else steps[::-1]
    with st.container(horizontal=True):
        go_to(*first)
        go_to(*second, primary=False)
        report_menu(analysis)


def _show_classification(analysis: Analysis) -> None:
    decision, outcome = analysis.decision, analysis.model.outcome
    if outcome.positive is not None:
        choose_cutoff(analysis)
    left, right = st.columns([5, 4], gap="medium")
    with left:
        show_grid(classification_report(decision, outcome))
    with right:
        show_chart(confusion_chart(decision, outcome))
    show_boundary(analysis)
    show_chart(memoize("loss", lambda training: fit_chart(training.fit), analysis.training))


def _show_validation(analysis: Analysis) -> None:
    from pages.ui.validation.view import show_validation

    show_validation(analysis)


def _show_training(analysis: Analysis) -> None:
    show_text(training_sentence(analysis.model))
    show_text(f"Its scores come from {testing_phrase(analysis.decision.evaluation)}.")
    show_findings(f for f in analysis.findings if not _stands_open(f))


if __name__ == "__main__":
    run_page("Results", draw)
