"""The Explain page's other views. Each is worked out only when its tab is open."""

import streamlit as st

from logit_lab.findings import Finding
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.explanation.methods import OBSTACLES
from logit_lab.reporting.figures.forest import forest_chart
from pages.ui.session import memoize
from pages.ui.show import (
    escape_markdown,
    show_chart,
    show_findings,
    show_grid,
    show_heading,
)


def show_odds(explanation: Explanation, notes: list[Finding]) -> None:
    """Draw the odds ratios and the forest plot."""
    st.write(
        "Odds are the chance that something happens divided by the chance that it does not. "
        "A ratio of 2 means twice the odds (not twice the chance), 0.5 half, and 1 no difference."
    )
    if (fix := explanation.interval_fix) and (obstacle := explanation.fitted.why_no_intervals):
        why = f"There are no intervals because {OBSTACLES[obstacle]}."
        notes = [Finding("intervals", "info", why, fix), *notes]
    show_findings(notes, retrain=True)
    with st.spinner("Working out the odds ratios"):
        grid, *qualifiers = explanation.ratio_grids
        forest = memoize("forest", forest_chart, explanation)
    show_grid(grid, titled=False)
    show_chart(forest)
    for qualifier in qualifiers:
        show_grid(qualifier)


def show_by_outcome(explanation: Explanation) -> None:
    """Draw each column's summary by outcome (Table 1)."""
    with st.spinner("Describing the columns"):
        grid = explanation.by_outcome_grid
    show_grid(grid)


def show_fit(explanation: Explanation) -> None:
    """Draw goodness of fit and collinearity."""
    with st.spinner("Measuring the fit"):
        grids = explanation.goodness_grid, explanation.collinearity_grid
    if passed := explanation.passed_checks:
        st.success(escape_markdown(passed), icon=":material/check:")
    for grid in filter(None, grids):
        show_grid(grid)
    st.caption("The ROC and calibration curves are on Results, under **Can it be trusted?**")


def show_methods(explanation: Explanation) -> None:
    """Draw the methods paragraph, the equation and the coefficients."""
    show_heading("Methods, for a paper")
    st.code(explanation.methods, language=None, wrap_lines=True)
    show_heading("The equation")
    long = explanation.equation.count("\n") > 25
    st.code(explanation.equation, language=None, height=500 if long else "content")
    with st.spinner("Working out the coefficients"):
        grid = explanation.coefficients_grid
    show_grid(grid)
