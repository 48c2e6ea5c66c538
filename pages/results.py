"""Results: three statements first, then the tables and charts behind them."""

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.findings import Finding, counted
from logit_lab.modelling.corrections import can_correct
from logit_lab.modelling.scoring import unlabelled_rows
from logit_lab.reporting.description import testing_phrase, training_sentence
from logit_lab.reporting.figures.loss import fit_chart
from logit_lab.reporting.figures.performance import confusion_chart
from logit_lab.reporting.performance import classification_report
from logit_lab.reporting.summary import summarise
from pages.ui.guards import require_analysis
from pages.ui.predict import FILE_TAB, REVIEW_TAB
from pages.ui.report_menu import report_menu
from pages.ui.results.boundary import show_boundary
from pages.ui.results.cutoff import choose_cutoff, offer_better_cutoff, show_worth
from pages.ui.results.summary import show_summary
from pages.ui.saved_results import draw_scores, show_saved
from pages.ui.session import get_session, memoize
from pages.ui.shell import go_to, run_page, title_row
from pages.ui.show import is_urgent, show_chart, show_findings, show_table, show_text
from pages.ui.simple.views import with_simple_tabs
from pages.ui.widgets import lazy_tabs

# With this share of the outcome blank, filling it in is what the file was brought for.
_MANY_BLANKS = 0.1
_LONGEST_SHORT_LABEL = 18


def draw() -> None:
    """Draw the Results page."""
    actions = title_row("Results")
    if saved := get_session().opened:
        return show_saved(saved, draw_scores)
    analysis = require_analysis()
    if analysis is None:
        return
    with actions:
        _next_step(analysis)
        report_menu(analysis)
    show_summary(memoize("summary", summarise, analysis))
    # Always there, so that the tabs keep their place when a finding goes.
    with st.container(gap="xsmall"):
        show_findings((f for f in analysis.findings if _stands_open(f, analysis)), retrain=True)
    has_cutoff = analysis.model.outcome.positive is not None
    views = {
        "The model at work": lambda: _show_classification(analysis),
        "Mistakes" + " and cut-off" * has_cutoff: lambda: _show_mistakes(analysis),
        "Can it be trusted? (validation)": lambda: _show_validation(analysis),
    }
    lazy_tabs("results-tab", with_simple_tabs(analysis, views))


def _stands_open(finding: Finding, analysis: Analysis) -> bool:
    if finding in analysis.diagnostics:  # they are about the odds ratios, and stand beside those
        return False
    return finding.severity == "warning" or bool(finding.fix) or finding.code == "near-perfect"


def _next_step(analysis: Analysis) -> None:
    primary, table = not any(map(is_urgent, analysis.findings)), analysis.table
    blank = len(
        memoize("blank-rows", lambda _: unlabelled_rows(analysis.model, table), analysis.training)
    )
    if analysis.recipe.goal == "explain":
        go_to("Explain", "See what matters", primary)
    elif blank > _MANY_BLANKS * table.n_rows and can_correct(analysis.model.outcome, table):
        go_to("Predict", f"Label the {counted(blank, 'blank row')}", primary, REVIEW_TAB)
    else:
        go_to("Predict", "Classify new rows", primary, FILE_TAB)


def _show_classification(analysis: Analysis) -> None:
    left, right = st.columns([5, 7], gap="medium")
    with left:
        show_boundary(analysis)
    scores, classes = right.container(key="scores"), analysis.model.outcome.classes
    is_wide = max(map(len, classes)) > _LONGEST_SHORT_LABEL
    report, curve = (scores, scores) if is_wide else scores.columns([5, 4], gap="medium")
    with report:
        show_table(classification_report(analysis.decision, analysis.model.outcome))
        offer_better_cutoff(analysis)
    with curve:
        loss = memoize("loss", lambda training: fit_chart(training.fit), analysis.training)
        show_chart(loss, height=200)
    with right.expander("How it was trained"):
        show_text(training_sentence(analysis.model))
        show_text(f"Its scores come from {testing_phrase(analysis.decision.evaluation)}.")
        folded = (f for f in analysis.findings if not _stands_open(f, analysis))
        show_findings(folded, retrain=True)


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


if __name__ == "__main__":
    run_page("Results", draw)
