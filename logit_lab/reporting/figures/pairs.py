"""The picture of an interaction: a surface over two numbers, or a curve for each level."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from logit_lab.features.encoders import CategoryEncoder
from logit_lab.findings import quoted
from logit_lab.inference.joint_effects import averaged_rows, rows_near
from logit_lab.inference.marginal_effects import FEW_VALUES
from logit_lab.reporting.explanation.blocks import value_text
from logit_lab.reporting.explanation.pairs import PairEffect
from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.style import Chart, axis, figure, line, plain

_HEIGHT = 340
# A place is drawn if a training row lies within this many steps of the grid.
_REACH = 2


def pair_chart(effect: PairEffect) -> Chart:
    """Two-way partial dependence, left blank where the training rows do not reach."""
    fitted, (first, second) = effect.fitted, effect.columns
    chances = np.where(_is_reached(effect), effect.chances, np.nan)
    event = plain(f"{fitted.model.outcome.name} = {fitted.classes[effect.label]}", 28)
    top = min(max(1.1 * np.nanmax(chances), 1e-4), 1.0)
    if len(effect.grids[1]) <= FEW_VALUES:
        drawn = _lines(effect, chances, f"Chance of {event}", top)
    else:
        drawn = _surface(effect, chances, top)
    n = len(averaged_rows(fitted))
    rows = "all" if n == fitted.training.data.n else f"{n:,} random"
    caption = f"The predicted chance that {effect.event}, averaged over {rows} rows."
    caption += " It is left blank where no rows are near." * bool(np.isnan(chances).any())
    return Chart(f"The chance by {quoted(first)} and {quoted(second)}", drawn, caption)


def _is_reached(effect: PairEffect) -> np.ndarray:
    counts = rows_near(effect.fitted, effect.columns, effect.grids)
    reach = [_REACH * (len(grid) > FEW_VALUES) for grid in effect.grids]
    padded = np.pad(counts, [(steps, steps) for steps in reach])
    return sliding_window_view(padded, tuple(2 * steps + 1 for steps in reach)).sum(axis=(2, 3)) > 0


def _lines(effect: PairEffect, chances: np.ndarray, title: str, top: float) -> Any:
    fitted, (first, second), (along, at) = effect.fitted, effect.columns, effect.grids
    input = fitted.encoder.inputs[first]
    if isinstance(input, CategoryEncoder):
        x, x_axis = np.arange(len(along)), style.label_axis(plain(first), [*map(input.show, along)])
        mode = "markers"
    else:
        x, x_axis = style.positions(input, along), style.input_axis(input)
        mode = "lines+markers" if len(along) <= FEW_VALUES else "lines"
        if len(along) <= FEW_VALUES and input.kind != "date":
            x_axis["tickvals"] = along
    traces = []
    for place, value in enumerate(at):
        colour, symbol = style.class_colour(place), style.SYMBOLS[place % len(style.SYMBOLS)]
        marker = {"size": 10, "color": colour, "symbol": symbol}
        name = plain(value_text(fitted, second, value), 28)
        traces.append(line(x, chances[:, place], name, colour, mode=mode, marker=marker))
    y_axis = axis(title, range=[-0.02 * top, 1.02 * top], tickformat=".2~%", hoverformat=".1%")
    drawn = figure(traces, x_axis, y_axis, _HEIGHT, showlegend=True)
    drawn.layout.legend.title.text = plain(second)
    return drawn


def _surface(effect: PairEffect, chances: np.ndarray, top: float) -> Any:
    inputs = [effect.fitted.encoder.inputs[name] for name in effect.columns]
    x, y = map(style.positions, inputs, effect.grids)
    bar = {"title": {"text": "Chance", "side": "right"}, "tickformat": ".2~%", "thickness": 12}
    trace = {"type": "heatmap", "x": x, "y": y, "z": chances.T, "zmin": 0, "zmax": top}
    trace |= {"colorscale": "Viridis", "colorbar": bar, "hoverongaps": False}
    trace["hovertemplate"] = "%{x}, %{y}: %{z:.1%}<extra></extra>"
    x_axis, y_axis = (style.input_axis(input) | {"showgrid": False} for input in inputs)
    return figure([trace], x_axis, y_axis, _HEIGHT)
