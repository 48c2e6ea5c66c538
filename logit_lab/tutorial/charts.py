"""The parts of the three charts that hold still. Every axis is fixed to fit the whole trial."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from logit_lab.reporting.figures.loss import loss_chart
from logit_lab.reporting.figures.regions import class_points, shading
from logit_lab.reporting.figures.style import (
    COLOURS,
    GREY,
    Chart,
    axis,
    figure,
    line,
    plain,
    translucent,
)
from logit_lab.tutorial.experiment import SOLVERS, Loss
from logit_lab.tutorial.runs import Run, Trial
from logit_lab.tutorial.surface import LossSurface, sigmoid

# The first two colours belong to the classes.
SOLVER_COLOURS = dict(zip(SOLVERS, (COLOURS[i] for i in (2, 3, 5, 6)), strict=True))
LOSS_NAMES = {
    "log-loss": "Log-loss",
    "log-likelihood": "Log-likelihood",
    "squared-error": "Squared error",
}
BEST = {"color": GREY, "width": 2, "dash": "dash"}
_PLANE_GRID = 60
_CONTOUR_GRID = 16  # on each side of the middle
_MOST_LINEAR_EPOCHS = 100
_MOST_DECADES = 6
_TICK_STEPS: tuple[Any, ...] = (
    *(np.arange(1, 10, step) for step in (0.1, 0.2, 0.5, 1)),
    (1, 1.5, 2, 3, 5, 7),
    (1, 2, 5),
    (1, 3),
    (1,),
)


@dataclass(frozen=True)
class Panel:
    """A chart, and each run's track across it: (frames, 2), in the units of the axes' ranges."""

    chart: Chart
    tracks: list[np.ndarray]


def boundary_chart(surface: LossSurface) -> tuple[Chart, list[Any]]:
    """The chart of the points and the best boundary, and the colour scale of its shading."""
    points = surface.points
    ranges = [_padded(column, 0.07) for column in points.xy.T]
    x, y = (np.linspace(low, high, _PLANE_GRID) for low, high in ranges)
    theta = np.zeros(surface.terms.shape[1]) if surface.optimum is None else surface.optimum
    scores = (surface.terms_at(_mesh(x, y)) @ theta).reshape(len(y), len(x))
    grid = np.stack([sigmoid(-scores), sigmoid(scores)], axis=2)
    shade, edge = shading(x, y, grid, 0.5, points.classes)
    traces = class_points(points.xy[:, 0], points.xy[:, 1], points.labels, points.classes)
    for trace in traces:
        trace["marker"]["size"] -= 2
    caption = "On the solid line the odds are even; stronger colour means surer."
    if surface.optimum is not None:
        traces.append(edge | {"line": BEST})
        caption += " The dashed line is the best fit's."
    axes = [
        axis(plain(name), range=limits, showgrid=False)
        for name, limits in zip(points.names, ranges, strict=True)
    ]
    drawn = figure(traces, axes[0], axes[1])
    return Chart("The boundary", drawn, caption), shade["colorscale"]


def loss_values(surface: LossSurface, loss: Loss, theta: np.ndarray) -> np.ndarray:
    """The chosen loss at the weights `theta`."""
    if loss == "squared-error":
        return surface.squared_error(theta)
    return surface.log_loss(theta) if loss == "log-loss" else surface.log_likelihood(theta)


def loss_panel(trial: Trial) -> Panel:
    """Each run's loss over the epochs, with the best fit's level."""
    surface, loss = trial.surface, trial.experiment.loss
    sizes = [abs(loss_values(surface, loss, run.path)) for run in trial.runs]
    best = (
        [] if surface.optimum is None else [abs(float(loss_values(surface, loss, surface.optimum)))]
    )
    every = np.concatenate([*sizes, best])
    floor = max(every.min(), best[0] / 100 if best else every.max() / 10**_MOST_DECADES, 1e-300)
    sizes = [np.maximum(size, floor) for size in sizes]
    limits = _padded(np.log10(np.maximum(every, floor)), 0.08)

    last = max(1, *(int(run.epochs[-1]) for run in trial.runs))
    stretched = last > _MOST_LINEAR_EPOCHS
    across = [np.log10(1 + run.epochs) if stretched else run.epochs for run in trial.runs]
    x: dict[str, Any] = {"range": _padded(np.concatenate([*across, [1]]), 0.03)}
    if stretched:
        ticks = np.array([0, *(10 ** np.arange(len(str(last))))])
        x |= {"tickvals": np.log10(1 + ticks), "ticktext": [_short(tick) for tick in ticks]}

    curves = {run.name: (at, size) for run, at, size in zip(trial.runs, across, sizes, strict=True)}
    chart = loss_chart(curves, title=LOSS_NAMES[loss])
    # The log-likelihood is negative: its size is drawn upside down, so that it climbs.
    sign = "−" if loss == "log-likelihood" else ""
    for trace, run in zip(chart.figure.data, trial.runs, strict=True):
        trace.update(
            mode="lines",
            line={"color": translucent(colour_of(run), 0.25), "width": 1.5},
            customdata=run.epochs,
            hovertemplate=f"{run.name}, epoch %{{customdata:,}}: {sign}%{{y:.5g}}<extra></extra>",
        )
    if best:
        chart.figure.add_trace(line(x["range"], best * 2, "Best fit", line=BEST, hoverinfo="skip"))
    marks = _log_ticks(*limits)
    y = {"type": "log", "range": limits[::-1] if sign else limits, "tickvals": marks}
    y["ticktext"] = [sign + _short(mark) for mark in marks]
    chart.figure.update_layout(
        xaxis=axis("Passes through the rows (epochs)", **x), yaxis=y, showlegend=False
    )
    caption = "Higher is better." if sign else "Lower is better."
    if best:
        caption += " The dashed line is the best fit's level."
        if loss == "squared-error":
            caption += " A run can dip below it, as this is not the loss that the ascent lowers."
    caption += " Both axes are logarithmic." if stretched else " The upright axis is logarithmic."
    tracks = [np.column_stack([at, np.log10(size)]) for at, size in curves.values()]
    return Panel(replace(chart, title="The loss", caption=caption), tracks)


def contour_panel(trial: Trial) -> Panel:
    """Contours over two weights, with the bias at its best and any other weight held still."""
    surface, optimum = trial.surface, trial.surface.optimum
    curved = len(surface.powers) > 2
    shown = [2, 3] if curved else [0, 1]
    anchor = trial.runs[0].end if optimum is None else optimum
    tracks = [run.path[:, shown] for run in trial.runs]
    seen = np.vstack([*tracks, anchor[shown]])
    # Never so narrow that it would magnify a move of no consequence.
    least = 0.5 / surface.terms[:, shown].std(axis=0)
    ranges = [_padded(seen[:, i], 0.25, least[i]) for i in (0, 1)]
    x, y = (_nodes(ranges[i], anchor[shown[i]]) for i in (0, 1))

    thetas = np.tile(anchor, (len(x) * len(y), 1))
    thetas[:, shown] = _mesh(x, y)
    values = surface.objective(surface.profile_bias(thetas)).reshape(len(y), len(x))
    drop = values.max() - values
    # Levels crowd towards the top, where the surface is flat and the ascent spends its time.
    levels = -((drop / max(drop.max(), 1e-300)) ** 0.4)
    what = "Penalised log-likelihood" if surface.penalised else "Log-likelihood"
    contours = {"type": "contour", "x": x, "y": y, "z": levels, "customdata": values}
    contours |= {
        "contours": {"start": -0.95, "end": -0.05, "size": 0.09},
        "colorscale": [[0, translucent(GREY, 0.0)], [1, translucent(GREY, 0.04)]],
        "line": {"color": translucent(GREY, 0.55), "width": 1},
        "showscale": False,
        "hovertemplate": f"{what}: %{{customdata:.5g}}<extra></extra>",
    }
    traces = [contours]
    if optimum is not None:
        marker = {"symbol": "star-open", "size": 20, "line": {"width": 1.5}}
        star = {
            "type": "scatter",
            "x": optimum[shown[:1]],
            "y": optimum[shown[1:]],
            "marker": marker,
        }
        hover = "Best fit: %{x:.5g}, %{y:.5g}<extra></extra>"
        traces.append(star | {"mode": "markers", "hovertemplate": hover})

    names = [f"{surface.weight_names[i]}, the weight of {surface.term_names[i]}" for i in shown]
    if trial.experiment.scaling != "none":
        names = [name.replace("weight of", "weight of scaled") for name in names]
    axes = [axis(names[i], range=ranges[i], showgrid=False) for i in (0, 1)]
    caption = f"Contours of the {what.lower()}, each point with its best bias (a profile)"
    if curved:
        held = "where the first run ends" if optimum is None else "at the best fit"
        caption += f" and the other three weights held {held} (a slice)"
    caption += ". It has no top." if optimum is None else ". The star is the top."
    drawn = figure(traces, axes[0], axes[1], showlegend=False)
    return Panel(Chart("The climb", drawn, caption), tracks)


def colour_of(run: Run) -> str:
    """The colour of the run's solver."""
    return SOLVER_COLOURS[run.settings.solver]


def _mesh(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(x, y), axis=2).reshape(-1, 2)


def _padded(values: np.ndarray, share: float, least: float = 0.0) -> list[float]:
    low, high = float(values.min()), float(values.max())
    pad = share * (max(high - low, least) or 1.0)
    return [low - pad, high + pad]


def _nodes(limits: list[float], middle: float) -> np.ndarray:
    """Grid lines through `middle` and dense round it, so that a narrow top is not missed."""
    sides = []
    for end in limits:
        share = abs(end - middle) / (limits[1] - limits[0])
        steps = np.linspace(0, 1, round(_CONTOUR_GRID * (0.6 + 1.4 * share)) + 1)[1:]
        sides.append(middle + (end - middle) * (0.25 * steps + 0.75 * steps**2))
    return np.concatenate([sides[0][::-1], [middle], sides[1]])


def _log_ticks(low: float, high: float) -> np.ndarray:
    """Round numbers between two powers of ten: the finest set of which there are at most 7."""
    decades = 10.0 ** np.arange(np.floor(low), np.ceil(high) + 1)
    for steps in _TICK_STEPS:
        marks = np.outer(decades, steps).ravel()
        marks = marks[(marks >= 10**low) & (marks <= 10**high)]
        if len(marks) <= 7:
            break
    return marks[:: 1 + len(marks) // 8] if len(marks) > 1 else np.logspace(low, high, 5)[1::2]


def _short(number: float) -> str:
    for unit, letter in ((1e6, "M"), (1e3, "k")):
        if unit <= number < 1e9:
            return f"{number / unit:.3g}{letter}"
    return f"{number:.3g}"
