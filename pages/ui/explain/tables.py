"""The Explain page's other views. Each is worked out only when its tab is open."""

from dataclasses import replace

import streamlit as st

from logit_lab.findings import Finding
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.explanation.methods import OBSTACLES
from logit_lab.reporting.explanation.wording import result_text
from logit_lab.reporting.figures.forest import forest_chart
from logit_lab.reporting.figures.performance import calibration_chart
from pages.ui.session import memoize
from pages.ui.show import (
    escape_markdown,
    fix_button,
    show_chart,
    show_findings,
    show_grid,
    show_heading,
    show_text,
)


def show_odds(explanation: Explanation, notes: list[Finding]) -> None:
    """Draw the odds ratios and the forest plot."""
    st.write(
        "Odds are the chance that something happens divided by the chance that it does not. "
        "A ratio of 2 means twice the odds (not twice the chance), 0.5 half, and 1 no difference."
    )
    if (fix := explanation.interval_fix) and (obstacle := explanation.fitted.why_no_intervals):
        show_text(f"There are no intervals because {OBSTACLES[obstacle]}.")
        fix_button(fix, "fix-intervals", retrain=True)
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
    """Draw goodness of fit, calibration and collinearity."""
    evaluation, outcome = explanation.analysis.decision.evaluation, explanation.fitted.model.outcome
    with st.spinner("Measuring the fit"):
        grid, overlap = explanation.goodness_grid, explanation.collinearity_grid
        calibration = memoize("calibration", calibration_chart, evaluation, outcome)
    if passed := explanation.passed_checks:
        st.success(escape_markdown(passed), icon=":material/check:")
    show_grid(grid)
    left, right = st.columns(2, gap="medium")
    if evaluation.threshold_tables:
        caption = f"From held-out rows. {calibration.caption}"
        if test := explanation.goodness.hosmer_lemeshow:
            caption += f" Hosmer-Lemeshow, on the training rows: {result_text(test)}."
        with left:
            show_chart(replace(calibration, caption=caption))
    if overlap is not None:
        with right:
            show_grid(overlap)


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
