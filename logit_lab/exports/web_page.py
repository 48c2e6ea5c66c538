"""The report as one HTML file that needs no network."""

import json
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from plotly.offline import get_plotlyjs

from logit_lab.analysis import Analysis
from logit_lab.assessment.summary import headline_scores
from logit_lab.exports.contents import EFFECTS, METHODS, TESTING, VERDICT, Printed, report_of
from logit_lab.figures.boundary import boundary_chart, default_axes, drawable_columns
from logit_lab.figures.effects import explanation_charts
from logit_lab.figures.loss import fit_chart
from logit_lab.figures.performance import confusion_chart, ranking_charts
from logit_lab.figures.style import Chart
from logit_lab.figures.value import value_charts


def build(analysis: Analysis) -> bytes:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = files(__package__).joinpath("web_page.html").read_text("utf-8")
    page = environment.from_string(template).render(
        report=report_of(analysis),
        scores={VERDICT: headline_scores(analysis.decision)},
        charts=_charts(analysis),
        printed=Printed.of,
        spec=lambda chart: json.loads(chart.figure.to_json()),
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")


def _charts(analysis: Analysis) -> dict[str, list[tuple[Chart, bool]]]:
    """By section, each chart and whether it needs only half the page's width."""
    model, decision = analysis.model, analysis.decision
    cases = decision.held_out.cases
    axes = default_axes(
        model, cases, drawable_columns(model, analysis.explanation.fitted.importance)
    )
    testing = [
        (boundary_chart(model, decision, axes, {}), False),
        (confusion_chart(decision, model.outcome), False),
        *((chart, True) for chart in ranking_charts(decision.held_out, model.outcome)),
        *((chart, False) for chart in value_charts(decision)),
    ]
    return {
        TESTING: testing,
        EFFECTS: [(chart, False) for chart in explanation_charts(analysis.explanation)],
        METHODS: [(fit_chart(analysis.trained.fit), False)],
    }
