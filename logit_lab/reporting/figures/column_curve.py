"""The chart of the held-out score against the number of columns."""

from logit_lab.evaluation.simplicity import ColumnCurve
from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.style import ORANGE, Chart, axis, figure, line, plain
from logit_lab.reporting.simplicity import added_columns, curve_note


def column_curve_chart(curve: ColumnCurve) -> Chart:
    """The log-loss at each size, with the fewest that will do marked."""
    *scores, full = curve.scores
    sizes, losses = [x.n_columns for x in scores], [x.log_loss for x in scores]
    about = [
        f"Adds {plain(added, 80)}" + (f"<br>AUC {score.auc:.3f}" if score.auc is not None else "")
        for score, added in zip(scores, added_columns(curve), strict=False)
    ]
    hover = {"hovertext": about, "hovertemplate": "%{y:.4f}<br>%{hovertext}<extra></extra>"}
    ends = [0.5, max(sizes, default=1) + 0.5]
    traces = [
        style.guide(ends, [full.log_loss] * 2, f"With {full.n_columns:,} columns"),
        line(sizes, losses, "Fewer columns", mode="lines+markers", showlegend=False) | hover,
    ]
    if curve.enough in sizes:
        marker = {"color": ORANGE, "size": 14, "symbol": "diamond"}
        at = [curve.enough], [losses[sizes.index(curve.enough)]]
        traces.append(
            style.markers(*at, marker, name="The fewest that do as well", hoverinfo="skip")
        )
    x = axis("Number of columns", tickvals=sizes, range=ends)
    drawn = figure(traces, x, axis("Error on held-out rows (log-loss)"), 320, showlegend=True)
    return Chart("How many columns are enough", drawn, f"Lower is better. {curve_note(curve)}")
