"""The decision boundary of the model itself, with the tested rows on top."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from logit_lab.evaluation.decision import Decision
from logit_lab.features.encoders import CategoryEncoder, ColumnEncoder, ItemsEncoder, NumberEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import sample_rows
from logit_lab.findings import listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.regions import class_points, shading
from logit_lab.reporting.figures.style import Chart, figure, guide, line, plain

MAX_POINTS = 1_000
MAX_AXIS_LEVELS = 30
_GRID = 100
_JITTER = 0.3
_CANDIDATE_AXES = 7


def drawable_columns(model: Model, importance: Mapping[str, float]) -> list[str]:
    """Columns that can be an axis, most important first."""
    inputs = model.encoder.inputs
    return [
        name
        for name in importance
        if isinstance(input := inputs[name], NumberEncoder)
        or (isinstance(input, CategoryEncoder) and len(input.levels) <= MAX_AXIS_LEVELS)
    ]


def default_axes(model: Model, encoded: EncodedRows, drawable: Sequence[str]) -> list[str]:
    """The best one or two axes; none for words, or for very many columns or classes."""
    inputs = model.encoder.inputs
    is_large = len(inputs) > 100 or len(model.outcome.classes) > 16
    has_items = any(isinstance(input, ItemsEncoder) for input in inputs.values())
    if is_large or has_items or not drawable:
        return []
    sample = encoded.sample(MAX_POINTS)
    scores, typical = model.scores(sample), EncodedRows.typical(inputs)

    def merit(pair: tuple[str, ...]) -> float:
        values = {name: sample.values[name] for name in pair}
        return _merit(model, scores, model.scores_varying(typical, values), values)

    pair = max(combinations(drawable[:_CANDIDATE_AXES], min(2, len(drawable))), key=merit)
    return [name for name in inputs if name in pair]


def _merit(
    model: Model, scores: np.ndarray, pictured: np.ndarray, values: Mapping[str, np.ndarray]
) -> float:
    """How well a picture shows the model: the share of the variance of its log-odds that it holds.

    It counts for less if the line misses the rows, or if they leave much of the plane empty.
    """
    whole, part = (
        (x - x.mean(axis=0)).ravel() for x in map(model.family.contrasts, (scores, pictured))
    )
    merit = max(1 - np.square(whole - part).sum() / (whole @ whole + 1e-300), 0.01)
    if not np.ptp(model.family.classify(model.family.probabilities(pictured), model.cutoff)):
        merit /= 2
    for column in values.values():
        merit *= 1 - 0.4 / len(np.unique(column))
    with np.errstate(invalid="ignore", divide="ignore"):
        is_band = len(values) == 2 and abs(np.corrcoef(np.array([*values.values()]))[0, 1]) > 0.85
    return float(merit * (0.9 if is_band else 1))


def boundary_chart(
    model: Model, decision: Decision, axes: Sequence[str], fixed: Mapping[str, float]
) -> Chart:
    """The decision boundary over two columns, along one, or with none along the model's score.

    Other columns stand at their values in `fixed`, or else at their usual ones. The caption
    names first those that were moved, then the rest in the order of `fixed`.
    """
    plot = _BoundaryPlot(model, decision, axes, fixed)
    traces, x, y, caption = (plot.score_view, plot.curve_view, plot.plane_view)[len(axes)]()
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
            f"{listed(others, 3)}"
        )
    if any(plot.spacings):
        caption += ". Rows with equal values are spread out a little"
    if len(plot.rows) < decision.evaluation.n:
        caption += f". It shows a random {len(plot.rows):,} of {decision.evaluation.n:,} rows"
    title = "Where the model draws the line (decision boundary)"
    drawn = figure(traces, x, y, height=380)
    drawn.layout.legend.title.text = plain(model.outcome.name)
    # With no columns for axes, the classes stand along the side.
    drawn.layout.showlegend = bool(axes) and len(model.outcome.classes) <= 16
    return Chart(title, drawn, f"{caption}.")


_View = tuple[list[dict[str, Any]], dict[str, Any], dict[str, Any], str]


class _BoundaryPlot:
    """A sample of tested rows, placed on the axes. A view gives traces, two axes and a caption."""

    def __init__(
        self, model: Model, decision: Decision, axes: Sequence[str], fixed: Mapping
    ) -> None:
        self.model, self.decision, self.fixed = model, decision, fixed
        self.rows = sample_rows(decision.evaluation.n, MAX_POINTS)
        self.labels, self.classes = decision.evaluation.labels[self.rows], model.outcome.classes
        self.inputs = [model.encoder.inputs[name] for name in axes]
        values = [decision.evaluation.encoded.values[name][self.rows] for name in axes]
        self.spacings = list(map(_spacing, self.inputs, values))
        places = [x + self.spacings[i] * _jitter(len(x), i) for i, x in enumerate(values)]
        self.grids = list(map(_grid, self.inputs, places))
        self.places = list(map(style.positions, self.inputs, places))

    def plane_view(self) -> _View:
        cutoff, positive = self.decision.cutoff, self.model.outcome.positive
        surface = self._probabilities([part.ravel() for part in np.meshgrid(*self.grids)])
        x, y = map(style.positions, self.inputs, self.grids)
        traces = shading(x, y, surface.reshape(_GRID, _GRID, -1), cutoff, self.classes)
        caption = "The stronger the colour, the surer the model is of that class."
        if positive is not None:
            caption += (
                f" On the line, {quoted(positive)} has probability {self.decision.rounded_cutoff}."
            )
        x_axis, y_axis = (
            style.input_axis(input) | {"range": [grid[0], grid[-1]], "showgrid": False}
            for input, grid in zip(self.inputs, (x, y), strict=True)
        )
        return traces + self._points(*self.places), x_axis, y_axis, caption

    def curve_view(self) -> _View:
        input, classes = self.inputs[0], self.classes
        curves, x = self._probabilities(self.grids), style.positions(input, self.grids[0])
        if self.model.outcome.positive is None:
            traces = [
                line(x, curves[:, i], plain(label), style.class_colour(i), showlegend=False)
                for i, label in enumerate(classes)
            ]
            heights, title = -0.05 - 0.04 * self.labels, "Probability"
            caption = "Each curve is one class's probability; the highest wins."
        else:
            cutoff = guide([x[0], x[-1]], [self.decision.cutoff] * 2, "Cut-off")
            traces = [line(x, curves[:, 1], "The model"), cutoff]
            heights = self.labels + _jitter(len(self.rows), 1) / 10
            title = f"Probability of {plain(classes[1])}"
            caption = f"Where the curve is above the cut-off, the model says {quoted(classes[1])}."
        y_axis = style.share_axis(title) | {"range": None, "tickvals": np.linspace(0, 1, 6)}
        return (
            traces + self._points(self.places[0], heights),
            style.input_axis(input),
            y_axis,
            caption,
        )

    def score_view(self) -> _View:
        classes, chances = self.classes, self.decision.evaluation.probabilities[self.rows]
        if self.model.outcome.positive is None:
            own = self.labels[:, None] == np.arange(len(classes))
            x, edge = chances[own] - np.where(own, 0, chances).max(axis=1), 0.0
            x_axis = style.share_axis("The true class's lead")
            x_axis["range"] = [-1.08, 1.08]
            meaning = "a row's true class is likelier than any other"
        else:
            x, edge = chances[:, 1], self.decision.cutoff
            x_axis = style.share_axis(f"Probability of {plain(classes[1])}")
            meaning = f"the model says {quoted(classes[1])}"
        traces = self._points(x, self.labels + _jitter(len(self.rows), 1))
        traces.append(guide([edge, edge], [-0.5, len(classes) - 0.5], "Boundary"))
        y_axis = style.label_axis(f"True {plain(self.model.outcome.name)}", classes, 25)
        return traces, x_axis, y_axis, f"All columns at once: right of the line, {meaning}."

    def _points(self, x: np.ndarray, y: np.ndarray) -> list[dict[str, Any]]:
        evaluation = self.decision.evaluation
        numbers = evaluation.table.row_numbers[evaluation.rows[self.rows]]
        wrong = self.decision.predicted[self.rows] != self.labels
        return class_points(x, y, self.labels, self.classes, wrong, numbers)

    def _probabilities(self, grids: list[np.ndarray]) -> np.ndarray:
        varied = {
            input.name: grid.round().astype(int) if isinstance(input, CategoryEncoder) else grid
            for input, grid in zip(self.inputs, grids, strict=True)
        }
        case = EncodedRows.typical(self.model.encoder.inputs).setting(self.fixed)
        return self.model.family.probabilities(self.model.scores_varying(case, varied))


def _jitter(n: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).uniform(-_JITTER, _JITTER, n)


def _spacing(input: ColumnEncoder, values: np.ndarray) -> float:
    """The room between the few values of a column, within which rows are spread; else 0."""
    if isinstance(input, CategoryEncoder):
        return 1.0
    distinct = np.unique(values)
    return float(np.diff(distinct).min()) if 1 < len(distinct) <= min(12, len(values) / 10) else 0.0


def _grid(input: ColumnEncoder, places: np.ndarray) -> np.ndarray:
    if isinstance(input, CategoryEncoder):
        return np.linspace(-0.499, len(input.levels) - 0.501, _GRID)
    margin = 0.05 * np.ptp(places) or 0.5
    return np.linspace(places.min() - margin, places.max() + margin, _GRID)
