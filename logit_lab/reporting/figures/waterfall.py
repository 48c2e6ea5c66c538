"""Each column's contribution to one case's score, as a waterfall."""

import numpy as np

from logit_core import probabilities
from logit_lab.findings import quoted
from logit_lab.modelling.scoring import Scored
from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.style import Chart, axis, figure, plain

_MAX_BARS = 10


def waterfall_chart(scored: Scored) -> Chart:
    """The first row's waterfall. With many classes, of the winner's lead over the runner-up."""
    model, classes = scored.model, scored.model.outcome.classes
    contrast, against = np.ones(1), quoted(classes[1])
    if model.is_ordinal:
        cut = max(int(scored.probabilities[0].argmax()), 1)
        contrast, against = np.eye(len(classes) - 1)[cut - 1], f"{quoted(classes[cut])} or above"
    elif model.outcome.positive is None:
        second, first = np.argsort(scored.probabilities[0])[-2:]
        contrast = np.eye(len(classes))[first] - np.eye(len(classes))[second]
        against = f"{quoted(classes[first])} against {quoted(classes[second])}"
    bars = [
        (_bar_label(scored, name), move[0] @ contrast)
        for name, move in model.contributions(scored.encoded)
    ]
    bars.sort(key=lambda bar: -abs(bar[1]))
    if len(bars) > _MAX_BARS + 1:
        bars[_MAX_BARS:] = [("All other columns", sum(size for _, size in bars[_MAX_BARS:]))]
    start = float(model.average_score @ contrast)
    names, steps = zip(*bars, strict=True)
    trace = {
        "type": "waterfall",
        "orientation": "h",
        "y": list(range(len(steps) + 2)),
        "x": [start, *steps, 0],
        "measure": ["absolute", *["relative"] * len(steps), "total"],
        "text": [f"{start:.2f}", *(f"{step:+.2f}" for step in steps), f"{start + sum(steps):.2f}"],
        "textposition": "outside",
        "cliponaxis": False,
        "increasing": {"marker": {"color": style.ORANGE}},
        "decreasing": {"marker": {"color": style.BLUE}},
        "totals": {"marker": {"color": style.GREY}},
        "connector": {"line": {"color": style.GREY, "width": 1}},
        "hoverinfo": "text",
    }
    ends = np.r_[0, start + np.cumsum([0, *steps])]
    room = 0.15 * np.ptp(ends) + 0.01
    x = axis(
        f"Score for {plain(against, 60)} (log-odds)", range=[ends.min() - room, ends.max() + room]
    )
    first_bar, last_bar = "Starting point", "This case"
    if model.outcome.positive is not None or model.is_ordinal:
        first_bar += _chance(start)
        last_bar += _chance(start + sum(steps))
    y = style.label_axis("", [first_bar, *names, last_bar], autorange="reversed")
    return Chart(
        "What pushes it up and down",
        figure([trace], x, y, height=120 + 28 * (len(steps) + 2)),
        "From the score of a row that is average in every column, the bars add up to this case's.",
    )


def _bar_label(scored: Scored, name: str) -> str:
    column = scored.table.find(name)
    return name if column is None else f"{name}: {column.cell(0).strip() or 'blank'}"


def _chance(log_odds: float) -> str:
    return f" ({probabilities(np.array([[log_odds]]))[0, 1]:.1%})"
