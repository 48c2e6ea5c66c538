"""The forest plot: odds ratios and their intervals, on a log scale."""

import math
from typing import Any

import numpy as np

from logit_lab.findings import quoted
from logit_lab.inference.interpretation import Interpretation
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.explanation.blocks import Block, Line
from logit_lab.reporting.explanation.odds import odds_of
from logit_lab.reporting.explanation.wording import WIDEST_LOG_ODDS, ratio_cell
from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.style import GUIDE, Chart, axis, figure, plain

_MAX_MARKS = 48
_MAX_CLASSES = 6


def forest_chart(explanation: Explanation) -> Chart:
    """The forest plot of the largest classes and the most important columns."""
    fitted = explanation.fitted
    counts = fitted.model.class_counts[: len(fitted.logits) + 1]
    labels = style.largest_classes(range(1, len(counts)), counts, _MAX_CLASSES)
    every = [
        (block, line)
        for block in explanation.blocks
        for line in block.ratios
        if not fitted.is_redundant(line.index)
    ]
    lines = _leading(fitted, every, max(_MAX_MARKS // len(labels), 12))
    traces, reach = [], [0.0]
    for place, label in enumerate(labels):
        marks = [
            (row, found)
            for row, (_, line) in enumerate(lines)
            if not line.is_reference and (found := line.ratio(fitted, label - 1))
        ]
        ends = [[c.value if x is None else x for x in (c.low, c.value, c.high)] for _, c in marks]
        # Marks beyond these rest at the edge; their text shows on hovering.
        logs = np.clip(np.reshape(ends, (-1, 3)), -WIDEST_LOG_ODDS, WIDEST_LOG_ODDS)
        low, middle, high = np.exp(logs).T
        reach += logs.ravel().tolist()
        shift = 0.7 * ((place + 0.5) / len(labels) - 0.5)
        colour = style.curve_colour(label, len(counts))
        trace = _marks(middle, [row + shift for row, _ in marks], colour, style.SYMBOLS[place])
        trace |= {"name": plain(fitted.classes[label]), "showlegend": len(counts) > 2}
        trace["text"] = [plain(ratio_cell(found), 80) for _, found in marks]
        trace["error_x"] = style.error_bars(low, middle, high)
        traces.append(trace)
    references = [row for row, (_, line) in enumerate(lines) if line.is_reference]
    trace = _marks([1] * len(references), references, style.GREY, "circle-open")
    traces.append(trace | {"text": ["reference"] * len(references), "showlegend": False})

    margin = 0.05 * (max(reach) - min(reach)) + 0.05
    span = [(min(reach) - margin) / math.log(10), (max(reach) + margin) / math.log(10)]
    x = axis("Odds ratio (log scale)", type="log", range=span, showgrid=True, **_ticks(*span))
    names = [_name(block, line, 36) for block, line in lines]
    rows = {"tickvals": list(range(len(lines))), "ticktext": names}
    y = axis("", range=[len(lines) - 0.4, -0.6], showgrid=not explanation.has_intervals, **rows)
    no_effect = {"type": "line", "x0": 1, "x1": 1, "y0": 0, "y1": 1, "yref": "paper", "line": GUIDE}
    height = 110 + len(lines) * (16 + 8 * len(labels))
    caption = f"Right of the dotted line, the odds of {odds_of(fitted)} are higher; left, lower."
    if explanation.has_intervals:
        caption += " Where a 95% interval crosses that line, the data also allow no difference."
    caption += " Hollow marks are reference levels." * bool(references)
    if held := {block.title: line.at for block, line in lines if line.at}:
        where = "; ".join(f"{quoted(title)} at {at}" for title, at in held.items())
        caption += f" * Part of an interaction, and given at a typical value: {where}."
    listed = sum(len(block.lines) for block in explanation.blocks)
    is_cut = listed < fitted.encoder.width or len(lines) < len(every)
    if is_cut or len(labels) < len(counts) - 1:
        caption += " Only the columns that matter most are drawn."
    chart = figure(traces, x, y, height, shapes=[no_effect])
    title, adjusted = "Odds ratios at a glance (forest plot)", len(fitted.encoder.inputs) > 1
    ratio = "Adjusted odds ratio" if adjusted else "Odds ratio"
    ratio += " (95% CI)" * explanation.has_intervals
    formal = {title: "Forest plot of odds ratios", x["title"]["text"]: f"{ratio}, log scale"}
    if len(lines) <= style.MOST_WRAPPED_LABELS:
        formal |= {name: _name(*line, 54) for name, line in zip(names, lines, strict=True)}
    return Chart(title, chart, caption, formal)


def _name(block: Block, line: Line, most: int) -> str:
    return f"{plain(block.title, most)}: {plain(line.label, 36)}" + " *" * bool(line.at)


def _leading(
    fitted: Interpretation, lines: list[tuple[Block, Line]], most: int
) -> list[tuple[Block, Line]]:
    """In the table's order, and from the columns that matter most when there are too many."""
    if len(lines) <= most:
        return lines
    sizes = [min(fitted.importance[name] for name in block.columns) for block, _ in lines]
    return [lines[i] for i in np.sort(np.argsort(np.negative(sizes), kind="stable")[:most])]


def _marks(x: Any, y: Any, colour: str, symbol: str) -> dict[str, Any]:
    marker = {"color": colour, "symbol": symbol, "size": 9}
    return style.markers(x, y, marker, hovertemplate="%{text}<extra></extra>")


def _ticks(low: float, high: float) -> dict[str, list]:
    """Round ratios, written out: plotly's own label 0.2 and 20 alike, as "2"."""
    width = high - low
    if width < 0.7:
        ticks = [0.25, 0.33, 0.5, 0.67, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 4]
    else:
        powers = range(-6, 7, 1 if width < 5 else 2 if width < 9 else 3)
        ticks = [x * 10.0**power for power in powers for x in ((1, 2, 5) if width < 3 else (1,))]
    return {"tickvals": ticks, "ticktext": [f"{x:,.6f}".rstrip("0").rstrip(".") for x in ticks]}
