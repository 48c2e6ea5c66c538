"""Explain: what matters most in plain words, then the tables that a paper needs."""

import streamlit as st

from pages.ui.guards import need_analysis
from pages.ui.shell import go_to, run_page
from pages.ui.show import show_findings
from pages.ui.state import remember

# Findings from elsewhere that bear on the odds ratios.
_RELATED = (
    "incomplete-rows",
    "unfinished",
    "outcome-leak",
    "no-better-than-guessing",
    "coded-category",
)


def draw() -> None:
    st.title("Explain", anchor=False)
    analysis = need_analysis()
    if analysis is None:
        return
    # Imported here, so that the page opens quickly before there is a model.
    from logit_lab.reporting.explanation import Explanation
    from pages.ui.explain_effects import headline, show_effects
    from pages.ui.explain_tables import show_by_outcome, show_fit, show_methods, show_odds
    from pages.ui.report_menu import report_menu

    explanation = remember("explanation", analysis.interpretation, lambda: Explanation(analysis))
    findings = [f for f in analysis.findings if f in analysis.diagnostics or f.code in _RELATED]
    headline(explanation)
    show_findings([f for f in findings if f.severity == "warning" or f.fix], retrain=True)
    notes = [f for f in findings if f.severity == "info" and not f.fix]
    views = {
        "What matters most": lambda: show_effects(explanation),
        "Odds ratios": lambda: show_odds(explanation, notes),
        "Columns by outcome": lambda: show_by_outcome(explanation),
        "Fit and checks": lambda: show_fit(explanation),
        "Equation and methods": lambda: show_methods(explanation),
    }
    tabs = st.tabs(list(views), key="explain-tab", on_change="rerun")
    for tab, show in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                show()
    with st.container(horizontal=True):
        go_to("Predict", "Classify new rows")
        report_menu(analysis)


if __name__ == "__main__":
    run_page("Explain", draw)
