"""The report as one HTML file that needs no network."""

import json
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from plotly.offline import get_plotlyjs

from logit_lab.analysis import Analysis
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.exports.contents import PrintedTable, build_report
from logit_lab.reporting.figures.boundary import boundary_chart, default_axes, drawable_columns
from logit_lab.reporting.figures.effects import explanation_charts
from logit_lab.reporting.figures.loss import fit_chart
from logit_lab.reporting.figures.performance import confusion_chart, ranking_charts
from logit_lab.reporting.figures.style import Chart
from logit_lab.reporting.figures.value import value_charts
from logit_lab.reporting.performance import headline_scores


def build(analysis: Analysis) -> bytes:
    """The HTML report's bytes."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = files(__package__).joinpath("web_page.html").read_text("utf-8")
    page = environment.from_string(template).render(
        report=build_report(analysis),
        scores=headline_scores(analysis.decision),
        charts=_charts(analysis),
        printed=PrintedTable.of,
        spec=lambda chart: json.loads(chart.figure.to_json()),
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")


def _charts(analysis: Analysis) -> dict[str, list[tuple[Chart, bool]]]:
    """By section, each chart and whether it needs only half the page's width."""
    model, decision = analysis.model, analysis.decision
    drawable = drawable_columns(model, analysis.interpretation.importance)
    axes = default_axes(model, decision.evaluation.encoded, drawable)
    testing = [
        (boundary_chart(model, decision, axes, {}), False),
        (confusion_chart(decision, model.outcome), False),
        *((chart, True) for chart in ranking_charts(decision.evaluation, model.outcome)),
        *((chart, False) for chart in value_charts(decision)),
    ]
    return {
        "testing": testing,
        "effects": [(chart, False) for chart in explanation_charts(Explanation(analysis))],
        "methods": [(fit_chart(analysis.training.fit), False)],
    }
