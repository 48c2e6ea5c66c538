"""Explain: what matters most in plain words, then the tables that a paper needs."""

import streamlit as st

from pages.ui.guards import require_analysis
from pages.ui.session import get_session, memoize
from pages.ui.shell import go_to, run_page, title_row
from pages.ui.show import escape_markdown, is_urgent, show_findings
from pages.ui.widgets import lazy_tabs

# Findings from elsewhere that bear on the odds ratios.
_RELATED = (
    "incomplete-rows",
    "imputed",
    "ordered-outcome",
    "events-of-trials",
    "overdispersion",
    "unfinished",
    "outcome-leak",
    "near-perfect",
    "no-better-than-guessing",
    "coded-category",
)


def draw() -> None:
    """Draw the Explain page."""
    actions = title_row("Explain")
    if saved := get_session().opened:
        from pages.ui.saved_results import draw_effects, show_saved

        return show_saved(saved, draw_effects)
    analysis = require_analysis()
    if analysis is None:
        return
    # Imported here, so that the page opens quickly before there is a model.
    from logit_lab.reporting.explanation import Explanation
    from pages.ui.explain.effects import show_effects
    from pages.ui.explain.tables import show_by_outcome, show_fit, show_methods, show_odds
    from pages.ui.report_menu import report_menu
    from pages.ui.simple.views import nomogram_tab

    with actions:
        is_sound, for_paper = (
            not any(map(is_urgent, analysis.findings)),
            analysis.recipe.goal == "explain",
        )
        if not for_paper:
            go_to("Predict", "Classify new rows", is_sound)
        report_menu(analysis, primary=for_paper and is_sound)
    explanation = memoize("explanation", lambda _: Explanation(analysis), analysis.interpretation)
    findings = [
        f for f in analysis.findings if f in analysis.diagnostics or f.code in _RELATED or f.fix
    ]
    with st.container(gap="xsmall"):
        st.container(key="headline").markdown(escape_markdown(explanation.headline))
        st.caption("These are patterns in your data. They do not show what causes what.")
        show_findings([f for f in findings if f.severity == "warning" or f.fix], retrain=True)
    notes = [f for f in findings if f.severity == "info" and not f.fix]
    views = {
        "What matters most": lambda: show_effects(explanation),
        "Odds ratios": lambda: show_odds(explanation, notes),
        "Your rows (Table 1)": lambda: show_by_outcome(explanation),
        "Fit and checks": lambda: show_fit(explanation),
        "Equation and methods": lambda: show_methods(explanation),
    }
    lazy_tabs("explain-tab", views | nomogram_tab(analysis))


if __name__ == "__main__":
    run_page("Explain", draw)
