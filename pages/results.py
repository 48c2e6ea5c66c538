"""Results: the verdict first, then the scores and charts behind it."""

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.reporting.description import training_sentence
from logit_lab.reporting.figures.loss import fit_chart
from logit_lab.reporting.figures.performance import confusion_chart, ranking_charts
from logit_lab.reporting.performance import classification_report, verdict
from pages.ui.boundary_controls import show_boundary
from pages.ui.cutoff_controls import choose_cutoff, offer_better_cutoff
from pages.ui.guards import need_analysis
from pages.ui.report_menu import report_menu
from pages.ui.shell import go_to, run_page
from pages.ui.show import md, show_chart, show_charts, show_findings, show_grid, show_scores
from pages.ui.state import remember


def draw() -> None:
    st.title("Results", anchor=False)
    analysis = need_analysis()
    if analysis is None:
        return
    decision, outcome = analysis.decision, analysis.model.outcome
    st.container(key="verdict").markdown(md(verdict(decision, outcome)))
    offer_better_cutoff(analysis)
    show_findings((f for f in analysis.findings if f.severity == "warning" or f.fix), retrain=True)
    show_scores(decision)
    _next_steps(analysis)
    titles = ["Right and wrong", "Ranking and probabilities", "How it was trained"]
    mistakes, ranking, training = st.tabs(titles, key="results-tab", on_change="rerun")
    if mistakes.open:
        with mistakes:
            if outcome.positive is not None:
                choose_cutoff(analysis)
            left, right = st.columns([5, 4], gap="medium")
            with left:
                show_grid(classification_report(decision, outcome))
            with right:
                show_chart(confusion_chart(decision, outcome))
            show_boundary(analysis)
            show_chart(
                remember("loss", analysis.training, lambda: fit_chart(analysis.training.fit))
            )
    if ranking.open:
        with ranking:
            evaluation = decision.evaluation
            show_charts(
                remember("ranking", evaluation, lambda: ranking_charts(evaluation, outcome))
            )
    if training.open:
        with training:
            _show_training(analysis)


def _next_steps(analysis: Analysis) -> None:
    steps = [("Predict", "Classify new rows"), ("Explain", "See what matters")]
    first, second = steps if analysis.recipe.goal == "predict" else steps[::-1]
    with st.container(horizontal=True):
        go_to(*first)
        go_to(*second, primary=False)
        report_menu(analysis)


def _show_training(analysis: Analysis) -> None:
    st.write(md(training_sentence(analysis.model)))
    st.write(md(f"Its scores come from {analysis.decision.evaluation.description}."))
    show_findings(
        (f for f in analysis.findings if f.severity == "info" and not f.fix), retrain=True
    )


if __name__ == "__main__":
    run_page("Results", draw)
