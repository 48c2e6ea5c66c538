"""Results: three statements first, then the tables and charts behind them."""

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.findings import Finding
from logit_lab.reporting.description import testing_phrase, training_sentence
from logit_lab.reporting.figures.loss import fit_chart
from logit_lab.reporting.figures.performance import confusion_chart
from logit_lab.reporting.performance import classification_report
from logit_lab.reporting.summary import summarise
from pages.ui.guards import require_analysis
from pages.ui.report_menu import report_menu
from pages.ui.results.boundary import show_boundary
from pages.ui.results.cutoff import choose_cutoff, offer_better_cutoff, show_worth
from pages.ui.results.summary import show_summary
from pages.ui.saved_results import draw_scores, show_saved
from pages.ui.session import get_session, memoize
from pages.ui.shell import go_to, run_page, title_row
from pages.ui.show import show_chart, show_findings, show_table, show_text
from pages.ui.simple.views import with_simple_tabs
from pages.ui.widgets import lazy_tabs


def draw() -> None:
    """Draw the Results page."""
    actions = title_row("Results")
    if saved := get_session().opened:
        return show_saved(saved, draw_scores)
    analysis = require_analysis()
    if analysis is None:
        return
    with actions:
        _next_steps(analysis)
    show_summary(memoize("summary", summarise, analysis))
    # Always there, so that the tabs keep their place when a finding goes.
    with st.container(gap="xsmall"):
        show_findings(filter(_stands_open, analysis.findings), retrain=True)
    has_cutoff = analysis.model.outcome.positive is not None
    views = {
        "The model at work": lambda: _show_classification(analysis),
        "Mistakes" + " and cut-off" * has_cutoff: lambda: _show_mistakes(analysis),
        "Can it be trusted? (validation)": lambda: _show_validation(analysis),
        "How it was trained": lambda: _show_training(analysis),
    }
    lazy_tabs("results-tab", with_simple_tabs(analysis, views))


def _stands_open(finding: Finding) -> bool:
    return finding.severity == "warning" or bool(finding.fix) or finding.code == "near-perfect"


def _next_steps(analysis: Analysis) -> None:
    steps = [("Predict", "Classify new rows"), ("Explain", "See what matters")]
    first, second = steps if analysis.recipe.goal == "predict" else steps[::-1]
    go_to(*first)
    go_to(*second, primary=False)
    report_menu(analysis)


def _show_classification(analysis: Analysis) -> None:
    left, right = st.columns([6, 5], gap="medium")
    with left:
        show_boundary(analysis)
    with right:
        show_table(classification_report(analysis.decision, analysis.model.outcome))
        offer_better_cutoff(analysis)
        loss = memoize("loss", lambda training: fit_chart(training.fit), analysis.training)
        show_chart(loss, height=190)


def _show_mistakes(analysis: Analysis) -> None:
    confusion = confusion_chart(analysis.decision, analysis.model.outcome)
    if analysis.model.outcome.positive is None:
        return show_chart(confusion)
    left, right = st.columns([6, 5], gap="medium")
    with left:
        choose_cutoff(analysis)
    with right:
        show_chart(confusion)
    show_worth(analysis.decision)


def _show_validation(analysis: Analysis) -> None:
    from pages.ui.validation.view import show_validation

    show_validation(analysis)


def _show_training(analysis: Analysis) -> None:
    show_text(training_sentence(analysis.model))
    show_text(f"Its scores come from {testing_phrase(analysis.decision.evaluation)}.")
    show_findings(f for f in analysis.findings if not _stands_open(f))


if __name__ == "__main__":
    run_page("Results", draw)
