"""Runs of very different lengths and losses share one chart, on the page and on paper."""

from logit_lab.reporting.figures.journal import chart_file
from logit_lab.reporting.figures.loss import runs_chart

SHORT = [0, 1, 2], [0.69, 0.45, 0.44]


def test_short_runs_are_drawn_as_they_are():
    drawn = runs_chart({"Run 1": SHORT}).figure
    assert "log" not in (drawn.layout.xaxis.type, drawn.layout.yaxis.type)
    assert list(drawn.data[0].x) == SHORT[0]


def test_a_long_or_diverged_run_leaves_the_others_readable_and_their_epochs_true():
    chart = runs_chart({"Run 1": SHORT, "Run 2": ([0, 10, 100_000], [0.69, 50, 9e6])})
    x, y = chart.figure.layout.xaxis, chart.figure.layout.yaxis
    labels = dict(zip(x.tickvals, x.ticktext, strict=True))
    assert x.type == y.type == "log"
    assert [labels[at] for at in chart.figure.data[1].x] == ["0", "10", "100,000"]
    assert b"100,000" in chart_file(chart, "svg")
