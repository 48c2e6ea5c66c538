"""The nomogram: a ruler of points, a line for each column, and the total against the risk."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logit_lab.findings import quoted
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.nomogram import FULL_SCALE, Nomogram, Scale, nomogram, round_step
from logit_lab.reporting.figures.style import BLUE, Chart, axis, figure, line, plain

# In points, the width of a letter of a label, where the ruler is as wide as a page's text.
_LETTER = 1.35
_LONGEST_LABEL = 24
_TICK, _LABEL_HEIGHT, _ROW_PIXELS = 0.1, 0.27, 46
# Likeliest to be wanted first, as later ones are dropped where they would overlap.
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.05, 0.95, 0.001, 0.999, 0.2, 0.8, 0.4, 0.6, 0.02)


class _Tick(NamedTuple):
    at: float
    label: str
    side: int  # -1 above the line, 1 below


class _Row(NamedTuple):
    title: str
    ends: tuple[float, float]
    ticks: list[_Tick]


def nomogram_chart(fitted: Interpretation) -> Chart | None:
    """None unless the model's terms allow one."""
    if (found := nomogram(fitted)) is None:
        return None
    marks = np.arange(0, FULL_SCALE + 1, 10)
    rows = [_Row("Points", (0, FULL_SCALE), [_Tick(at, f"{at}", -1) for at in marks.tolist()])]
    for scale in found.scales:
        rows += _column_rows(scale)
    outcome = fitted.model.outcome
    rows += _total_rows(found)
    x: list[float | None] = []
    y: list[float | None] = []
    for place, row in enumerate(rows):
        x += [*row.ends, None]
        y += [place, place, None]
        for tick in row.ticks:
            x += [tick.at, tick.at, None]
            y += [place, place + _TICK * tick.side, None]
    ticks = [(place, tick) for place, row in enumerate(rows) for tick in row.ticks]
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": [tick.at for _, tick in ticks],
        "y": [place + _LABEL_HEIGHT * tick.side for place, tick in ticks],
        "text": [plain(tick.label, _LONGEST_LABEL) for _, tick in ticks],
        "textfont": {"size": 11},
        "hovertemplate": "%{text}: %{x:.0f} on the top ruler<extra></extra>",
    }
    left = min(tick.at - _half_width(tick.label) for _, tick in ticks)
    right = max(tick.at + _half_width(tick.label) for _, tick in ticks)
    titles = {
        "tickvals": list(range(len(rows))),
        "ticktext": [plain(row.title, 24) for row in rows],
    }
    drawn = figure(
        [line(x, y, "", line={"color": BLUE, "width": 1.5}, hoverinfo="skip"), labels],
        axis("", visible=False, range=[left - 1, right + 1]),
        axis("", **titles, showgrid=False, range=[len(rows) - 0.4, -0.6]),
        40 + _ROW_PIXELS * len(rows),
        showlegend=False,
    )
    caption = (
        "Find each value on its line, and read its points straight above on the top ruler. Add "
        "them up, find the total, and read straight below it the chance that "
        f"{quoted(outcome.name)} is {quoted(outcome.classes[1])}. Numbers cover their usual range."
    )
    if len(rows) - 3 > len({scale.column for scale in found.scales}):
        caption += " Where a column has several lines, use the one that holds the value."
    return Chart("Nomogram", drawn, caption)


def _half_width(label: str) -> float:
    return _LETTER * min(len(label), _LONGEST_LABEL) / 2 + 0.5


def _placed(
    points: list[float], labels: list[str], sides: tuple[int, ...]
) -> tuple[list[_Tick], list[int]]:
    """Ticks in order of priority, each on the first side with room; and those that found none."""
    ticks: list[_Tick] = []
    left_over = []
    for i, (at, label) in enumerate(zip(points, labels, strict=True)):
        near = (t for t in ticks if abs(t.at - at) < _half_width(t.label) + _half_width(label))
        taken = {tick.side for tick in near}
        if free := [side for side in sides if side not in taken]:
            ticks.append(_Tick(at, label, free[0]))
        else:
            left_over.append(i)
    return ticks, left_over


def _column_rows(scale: Scale) -> Iterator[_Row]:
    """A number's crowded ticks are dropped. Levels all show, on more lines if need be."""
    points, labels, last = scale.points.tolist(), scale.labels, len(scale.labels) - 1
    ends = min(points), max(points)
    if scale.oddness is not None:
        order = list(dict.fromkeys([0, last, *np.argsort(scale.oddness, kind="stable").tolist()]))
        points, labels = [points[i] for i in order], [labels[i] for i in order]
        both_ends, inner = (
            _placed(points[:2], labels[:2], (-1, 1))[0],
            _placed(points, labels, (-1,))[0],
        )
        yield _Row(scale.column, ends, list(dict.fromkeys([*both_ends, *inner])))
        return
    while labels:
        ticks, left_over = _placed(points, labels, (-1, 1))
        yield _Row(scale.column, ends, ticks)
        points, labels = [points[i] for i in left_over], [labels[i] for i in left_over]


def _total_rows(found: Nomogram) -> list[_Row]:
    step = round_step(found.highest / 12)
    totals = np.arange(math.ceil(found.highest / step - 1e-9) + 1) * step
    shrink = FULL_SCALE / totals[-1]
    ruler = [_Tick(total * shrink, f"{total:g}", -1) for total in totals.tolist()]
    lowest, highest = found.intercept, found.intercept + found.unit * totals[-1]
    risks = [risk for risk in _RISKS if lowest <= math.log(risk / (1 - risk)) <= highest]
    if len(risks) < 4:
        # A weak model, or a very rare class, spans few of the usual risks.
        between = np.linspace(lowest, highest, 9)[1:-1].clip(-30, 30)
        risks += [r for r in (float(f"{1 / (1 + math.exp(-x)):.2g}") for x in between) if r < 1]
    places = [(math.log(risk / (1 - risk)) - lowest) / found.unit * shrink for risk in risks]
    ticks = _placed(places, [f"{100 * risk:.3g}%" for risk in risks], (1,))[0]
    inside = [tick for tick in ticks if 0 <= tick.at <= FULL_SCALE]
    return [_Row("Total points", (0, FULL_SCALE), ruler), _Row("Chance", (0, FULL_SCALE), inside)]
