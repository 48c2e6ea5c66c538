"""The decision boundary of the model itself, with the tested rows on top."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from logit_lab.evaluation.decision import Decision
from logit_lab.features.encoders import CategoryEncoder, ColumnEncoder, ItemsEncoder, NumberEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import sample_rows
from logit_lab.findings import listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.reporting.figures.regions import class_points, shading
from logit_lab.reporting.figures.style import (
    BLUE,
    Chart,
    class_colour,
    figure,
    guide,
    input_axis,
    label_axis,
    line,
    plain,
    positions,
    share_axis,
)

MAX_POINTS = 1_000
MAX_AXIS_LEVELS = 30
_GRID = 100
_JITTER = 0.3


def drawable_columns(model: Model, importance: Mapping[str, float]) -> list[str]:
    """Columns that can be an axis; first those that matter, and numbers of many values."""
    sizes = {}
    for name, size in importance.items():
        input = model.encoder.inputs[name]
        if isinstance(input, NumberEncoder):
            sizes[name] = size * (3 if len(input.edges) > 5 else 1)
        elif isinstance(input, CategoryEncoder) and len(input.levels) <= MAX_AXIS_LEVELS:
            sizes[name] = size
    return sorted(sizes, key=lambda name: -sizes[name])


def default_axes(model: Model, encoded: EncodedRows, drawable: Sequence[str]) -> list[str]:
    """The best one or two axes; none for words, or for very many columns or classes."""
    inputs = model.encoder.inputs
    is_large = len(inputs) > 100 or len(model.outcome.classes) > 16
    has_items = any(isinstance(input, ItemsEncoder) for input in inputs.values())
    if is_large or has_items or not drawable:
        return []
    first, *others = drawable[:5]
    values = encoded.sample(MAX_POINTS).values

    # Two columns that go closely together leave most of the plane without rows.
    def is_close(name: str) -> bool:
        with np.errstate(invalid="ignore", divide="ignore"):
            return len(drawable) > 4 and abs(np.corrcoef(values[first], values[name])[0, 1]) > 0.75

    pair = [first, *sorted(others, key=is_close)[:1]]
    return [name for name in inputs if name in pair]


def boundary_chart(
    model: Model, decision: Decision, axes: Sequence[str], fixed: Mapping[str, float]
) -> Chart:
    """The decision boundary over two columns, along one, or with none along the model's score.

    Other columns stand at their values in `fixed`, or else at their usual ones. The caption
    names first those that were moved, then the rest in the order of `fixed`.
    """
    rows = sample_rows(decision.evaluation.n, MAX_POINTS)
    draw = (_score_view, _curve_view, _plane_view)[len(axes)]
    traces, x, y, caption = draw(model, decision, rows, axes, fixed)
    caption += " Crosses are rows that the model got wrong in testing"
    inputs = model.encoder.inputs
    usual = {n: i.typical_row()[0] for n, i in inputs.items() if not isinstance(i, ItemsEncoder)}
    values = {**fixed, **{name: value for name, value in usual.items() if name not in fixed}}
    others = [
        f"{quoted(name)} at {inputs[name].show(values[name])}"
        for name in sorted(values, key=lambda name: values[name] == usual[name])
        if axes and name not in axes
    ]
    if others:
        caption += (
            ", judged on all their columns, so they may lie on either side. The picture holds "
            f"{listed(others, 6)}"
        )
    encoded = decision.evaluation.encoded
    if any(_spacing(model.encoder.inputs[name], encoded.values[name][rows]) for name in axes):
        caption += ". Rows with equal values are spread out a little"
    if len(rows) < decision.evaluation.n:
        caption += f". It shows a random {len(rows):,} of {decision.evaluation.n:,} rows"
    title = "Where the model draws the line (decision boundary)"
    drawn = figure(traces, x, y, height=460)
    drawn.layout.legend.title.text = plain(model.outcome.name)
    drawn.layout.showlegend = len(model.outcome.classes) <= 16
    return Chart(title, drawn, f"{caption}.")


_View = tuple[list[dict[str, Any]], dict[str, Any], dict[str, Any], str]


def _plane_view(
    model: Model, decision: Decision, rows: np.ndarray, axes: Sequence[str], fixed: Mapping
) -> _View:
    inputs = [model.encoder.inputs[name] for name in axes]
    encoded = decision.evaluation.encoded
    places = [_jittered(input, encoded, rows, i) for i, input in enumerate(inputs)]
    grids = [_grid(input, place) for input, place in zip(inputs, places, strict=True)]
    mesh = dict(zip(axes, (part.ravel() for part in np.meshgrid(*grids)), strict=True))
    surface = _probabilities(model, mesh, fixed).reshape(_GRID, _GRID, -1)
    x, y = (positions(input, grid) for input, grid in zip(inputs, grids, strict=True))
    traces = shading(x, y, surface, decision.cutoff, model.outcome.classes)
    traces += _points(model, decision, rows, *map(positions, inputs, places))
    caption = "The stronger the colour, the surer the model is of that class."
    if model.outcome.positive is not None:
        caption += (
            f" On the line, {quoted(model.outcome.positive)} has probability {decision.cutoff:.3g}."
        )
    x_axis, y_axis = (
        input_axis(input) | {"range": [grid[0], grid[-1]], "showgrid": False}
        for input, grid in zip(inputs, (x, y), strict=True)
    )
    return traces, x_axis, y_axis, caption


def _curve_view(
    model: Model, decision: Decision, rows: np.ndarray, axes: Sequence[str], fixed: Mapping
) -> _View:
    input, classes = model.encoder.inputs[axes[0]], model.outcome.classes
    place = _jittered(input, decision.evaluation.encoded, rows, 0)
    grid = _grid(input, place)
    curves, x = _probabilities(model, {axes[0]: grid}, fixed), positions(input, grid)
    labels = decision.evaluation.labels[rows]
    if model.outcome.positive is None:
        traces = [
            line(x, curves[:, i], plain(label), class_colour(i), showlegend=False)
            for i, label in enumerate(classes)
        ]
        heights = -0.05 - 0.04 * labels
        title, caption = "Probability", "Each curve is one class's probability; the highest wins."
    else:
        traces = [
            line(x, curves[:, 1], "The model", BLUE),
            guide([x[0], x[-1]], [decision.cutoff] * 2, "Cut-off"),
        ]
        heights = labels + _jitter(len(rows), 1) / 10
        title = f"Probability of {plain(classes[1])}"
        caption = f"Where the curve is above the cut-off, the model says {quoted(classes[1])}."
    traces += _points(model, decision, rows, positions(input, place), heights)
    y_axis = share_axis(title) | {"range": None, "tickvals": np.linspace(0, 1, 6)}
    return traces, input_axis(input), y_axis, caption


def _score_view(model: Model, decision: Decision, rows: np.ndarray, *_: object) -> _View:
    classes, labels = model.outcome.classes, decision.evaluation.labels[rows]
    chances = decision.evaluation.probabilities[rows]
    if model.outcome.positive is None:
        own = labels[:, None] == np.arange(len(classes))
        x, edge = chances[own] - np.where(own, 0, chances).max(axis=1), 0.0
        x_axis = share_axis("The true class's lead over its nearest rival")
        x_axis["range"] = [-1.03, 1.03]
        caption = "All columns at once: right of the line, a row's true class is its likeliest."
    else:
        x, edge = chances[:, 1], decision.cutoff
        x_axis = share_axis(f"Probability of {plain(classes[1])}")
        caption = f"All columns at once: right of the line, the model says {quoted(classes[1])}."
    traces = _points(model, decision, rows, x, labels + _jitter(len(rows), 1))
    traces.append(guide([edge, edge], [-0.5, len(classes) - 0.5], "Boundary"))
    return traces, x_axis, label_axis(f"True {plain(model.outcome.name)}", classes, 25), caption


def _points(
    model: Model, decision: Decision, rows: np.ndarray, x: np.ndarray, y: np.ndarray
) -> list[dict[str, Any]]:
    evaluation = decision.evaluation
    labels, numbers = evaluation.labels[rows], evaluation.table.row_numbers[evaluation.rows[rows]]
    wrong = decision.predicted[rows] != labels
    return class_points(x, y, labels, model.outcome.classes, wrong, numbers)


def _jitter(n: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).uniform(-_JITTER, _JITTER, n)


def _spacing(input: ColumnEncoder, values: np.ndarray) -> float:
    """The room between the few values of a column, within which rows are spread; else 0."""
    if isinstance(input, CategoryEncoder):
        return 1.0
    distinct = np.unique(values)
    return float(np.diff(distinct).min()) if 1 < len(distinct) <= min(12, len(values) / 10) else 0.0


def _jittered(
    input: ColumnEncoder, encoded: EncodedRows, rows: np.ndarray, seed: int
) -> np.ndarray:
    values = encoded.values[input.name][rows]
    return values + _spacing(input, values) * _jitter(len(rows), seed)


def _grid(input: ColumnEncoder, places: np.ndarray) -> np.ndarray:
    if isinstance(input, CategoryEncoder):
        return np.linspace(-0.499, len(input.levels) - 0.501, _GRID)
    margin = 0.05 * np.ptp(places) or 0.5
    return np.linspace(places.min() - margin, places.max() + margin, _GRID)


def _probabilities(model: Model, varied: Mapping[str, np.ndarray], fixed: Mapping) -> np.ndarray:
    inputs = model.encoder.inputs
    values = {
        name: grid.round().astype(int) if isinstance(inputs[name], CategoryEncoder) else grid
        for name, grid in varied.items()
    }
    case = EncodedRows.typical(inputs).setting(fixed)
    return model.family.probabilities(model.scores_varying(case, values))
