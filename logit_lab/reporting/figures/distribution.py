"""One column's distribution beside the outcome's rate."""

from typing import Any

import numpy as np

from logit_lab.evaluation.distributions import FEWEST_CASES, Cases, Distribution
from logit_lab.findings import quoted
from logit_lab.modelling.outcome import Outcome
from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.style import Chart, plain


def distribution_chart(
    name: str, found: Distribution, cases: Cases, outcome: Outcome | None
) -> Chart:
    """Bars of rows and dots of rates. Numbers run across, and categories down."""
    along, value = ("x", "y") if found.is_quantity else ("y", "x")
    places, texts = np.arange(len(found.labels)), [plain(label) for label in found.labels]
    bars: dict[str, Any] = {"type": "bar", along: places, value: found.counts, "customdata": texts}
    bars |= {"orientation": "v" if found.is_quantity else "h", "showlegend": False}
    bars |= {"marker": {"color": style.GREY}}
    traces = [bars | {"hovertemplate": f"%{{customdata}}: %{{{value}:,}} rows<extra></extra>"}]
    axes: dict[str, Any] = {
        along: style.label_axis("", found.labels, fixedrange=True),
        value: style.axis("Rows", fixedrange=True),
    }
    if found.edges:
        ticks = {i + 0.5: plain(edge) for i, edge in enumerate(found.edges)}
        ticks |= {i: texts[i] for i in range(found.n_ordered, len(texts))}
        axes[along] |= {"tickvals": list(ticks), "ticktext": list(ticks.values())}
    if not found.is_quantity:
        axes[along]["autorange"] = "reversed"
    layout: dict[str, Any] = {"bargap": 0.1 if found.is_quantity else 0.3}
    caption = "Each bar counts rows."
    if outcome is not None and cases.classes:
        is_one = len(cases.classes) == 1
        for i, label in enumerate(cases.classes):
            marker = {"color": style.curve_colour(label, len(outcome.classes)), "size": 9}
            dots = {"type": "scatter", "mode": "markers", along: places, value: found.rates[i]}
            dots |= {f"{value}axis": f"{value}2", "name": plain(outcome.classes[label])}
            dots |= {"marker": marker | {"symbol": style.SYMBOLS[i]}, "customdata": texts}
            dots |= {
                "hovertemplate": f"%{{customdata}}: %{{{value}:.1%}}",
                "showlegend": not is_one,
            }
            if is_one and cases.are_counts:
                low, high = found.intervals
                dots[f"error_{value}"] = style.error_bars(low[0], found.rates[0], high[0])
            traces.append(dots)
        subject = quoted(outcome.positive) if is_one else "each class"
        axes[value]["domain"] = [0, 0.38]
        layout[f"{value}axis2"] = style.axis(
            f"Share of {plain(subject, 24)}",
            domain=[0.46, 1],
            anchor=along,
            tickformat=".1~%",
            rangemode="tozero",
            fixedrange=True,
            automargin=True,
        )
        whiskers = ", with its likely range (95% interval)" * (is_one and cases.are_counts)
        caption += (
            f" Each dot is the share of {subject}{whiskers}, where there are {FEWEST_CASES} cases "
            "or more. It takes no account of the other columns."
        )
    height = 380 if found.is_quantity else 120 + 23 * len(places)
    return Chart(name, style.figure(traces, axes["x"], axes["y"], height, **layout), caption)
