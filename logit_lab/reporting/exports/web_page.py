"""The report as one HTML file that needs no network."""

import json
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from plotly.offline import get_plotlyjs

from logit_lab.reporting.exports.contents import PrintedTable, Report


def write(report: Report) -> bytes:
    """The HTML report's bytes."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = files(__package__).joinpath("web_page.html").read_text("utf-8")
    page = environment.from_string(template).render(
        report=report,
        charts=report.charts(False),
        printed=PrintedTable.of,
        spec=lambda chart: json.loads(chart.figure.to_json()),
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")
