"""The charts of each report, by section. A paper gets fewer than a web page."""

from dataclasses import replace

from logit_lab.analysis import Analysis
from logit_lab.evaluation.decision import Decision
from logit_lab.modelling.model import Model
from logit_lab.reporting.description import testing_phrase
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.figures import boundary, performance
from logit_lab.reporting.figures.effects import explanation_charts
from logit_lab.reporting.figures.loss import fit_chart
from logit_lab.reporting.figures.nomogram import nomogram_chart
from logit_lab.reporting.figures.style import Chart
from logit_lab.reporting.figures.value import value_charts


def analysis_charts(analysis: Analysis, for_paper: bool) -> dict[str, list[Chart]]:
    """The charts of a trained model's report."""
    model, decision = analysis.model, analysis.decision
    charts = {
        "testing": testing_charts(model, decision, for_paper),
        "effects": explanation_charts(Explanation(analysis)),
    }
    charts["effects"] += filter(None, [nomogram_chart(analysis.interpretation)])
    if not for_paper:
        drawable = boundary.drawable_columns(model, analysis.interpretation.importance)
        axes = boundary.default_axes(model, analysis.training.encoded, drawable)
        charts["testing"].insert(0, boundary.boundary_chart(model, decision, axes, {}))
        charts["methods"] = [fit_chart(analysis.training.fit)]
    return charts


def testing_charts(model: Model, decision: Decision, for_paper: bool) -> list[Chart]:
    """The charts of held-out predictions."""
    evaluation, outcome = decision.evaluation, model.outcome
    if not for_paper:
        ranking = performance.ranking_charts(evaluation, outcome)
        halves = (replace(chart, is_narrow=True) for chart in ranking)
        return [performance.confusion_chart(decision, outcome), *halves, *value_charts(decision)]
    kinds = [performance.roc_chart, performance.calibration_chart] * bool(
        evaluation.threshold_tables
    )
    charts = [*(chart(evaluation, outcome) for chart in kinds), *value_charts(decision)]
    source = f"Tested by {testing_phrase(evaluation)}."
    return [replace(chart, caption=f"{chart.caption} {source}") for chart in charts]
