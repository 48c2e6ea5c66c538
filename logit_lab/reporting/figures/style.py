"""What all charts share: axes, and colours for light, dark and colour-blind eyes."""

import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go

from logit_lab.columns.formats import PERCENT
from logit_lab.features.encoders import CategoryEncoder, ColumnEncoder

# Okabe and Ito's palette. Past its length, the markers' shapes tell classes apart.
COLOURS = ("#2B87C8", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B5A800", "#8C8C8C")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "triangle-down", "star", "pentagon")
BLUE, ORANGE = COLOURS[:2]
GREY = "#858C96"
CLEAR = "rgba(0,0,0,0)"
GUIDE = {"color": GREY, "dash": "dot", "width": 1.5}
# On paper, an axis of up to this many labels has room for two lines each.
MOST_WRAPPED_LABELS = 24


@dataclass(frozen=True)
class Chart:
    """A figure with its title and a caption on how to read it, both in plain text.

    For a journal, `formal` gives the standard term for the title, an axis or a label, and
    `statistic` is printed inside the axes.
    """

    title: str
    figure: go.Figure
    caption: str
    formal: Mapping[str, str] = field(default_factory=dict)
    statistic: str = ""
    is_narrow: bool = False  # two fit side by side on a page


def plain(text: object, most: int = 40) -> str:
    """A user's text, made safe for plotly, which reads HTML, %{...} and $...$."""
    text = str(text)
    short = text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 + 1 :]}"
    return html.escape(short, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def class_colour(label: int) -> str:
    """The colour of a class, by its number."""
    return COLOURS[label % len(COLOURS)]


def curve_colour(label: int, n_classes: int) -> str:
    """The colour of a class's curve. Two classes are drawn as one curve, which is blue."""
    return BLUE if n_classes == 2 else class_colour(label)


def largest_classes(labels: Iterable[int], sizes: Any, most: int) -> list[int]:
    """The `most` largest classes, in their own order."""
    return sorted(sorted(labels, key=lambda label: -sizes[label])[:most])


def translucent(colour: str, opacity: float) -> str:
    """A hex colour as CSS rgba."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def figure(
    traces: list[Any], x: dict[str, Any], y: dict[str, Any], height: int = 380, **layout: Any
) -> go.Figure:
    """A figure from traces and axes as dicts. Fonts, grids and backgrounds follow the theme."""
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "title": {"text": ""}}
    defaults = {
        "template": {"layout": {"colorway": COLOURS}},
        "xaxis": {"automargin": True, "zeroline": False, **x},
        "yaxis": {"automargin": True, "zeroline": False, **y},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": legend,
        "dragmode": False,  # or a swipe would zoom the chart instead of scrolling the page
    }
    return go.Figure(traces, defaults | layout)


def axis(title: str, **settings: Any) -> dict[str, Any]:
    """An axis. `title` must already be safe: pass a user's text through `plain`."""
    return {"title": {"text": title}, **settings}


def share_axis(title: str) -> dict[str, Any]:
    """An axis from 0% to 100%."""
    return axis(title, tickformat=".0%", hoverformat=".1%", range=[-0.02, 1.02])


def label_axis(title: str, labels: Any, most: int = 1_000, **settings: Any) -> dict[str, Any]:
    """Labels at 0, 1, 2, ..., so that ones which look alike, or like numbers, stay apart."""
    places = list(range(0, len(labels), len(labels) // most + 1))
    ticks = {"tickvals": places, "ticktext": [plain(labels[i], 32) for i in places]}
    return axis(title, **ticks, showgrid=False, **settings)


def input_axis(input: ColumnEncoder) -> dict[str, Any]:
    """The axis for a model's column; `positions` puts its prepared values on it."""
    title = plain(input.name)
    if isinstance(input, CategoryEncoder):
        return label_axis(title, input.levels)
    if input.format.unit == PERCENT:
        return axis(title, type="linear", tickformat=".4~%", hoverformat=".4~%")
    return axis(title, type="date" if input.kind == "date" else "linear")


def positions(input: ColumnEncoder, values: np.ndarray) -> np.ndarray:
    """Encoded values as axis coordinates; plotly counts dates in milliseconds."""
    return values * 86_400_000.0 if input.kind == "date" else values


def line(x: Any, y: Any, name: str, colour: str = BLUE, **settings: Any) -> dict[str, Any]:
    """A line trace."""
    trace = {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name}
    return trace | {"line": {"color": colour, "width": 2.5}} | settings


def markers(x: Any, y: Any, marker: dict[str, Any], **settings: Any) -> dict[str, Any]:
    """A trace of points."""
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **settings}


def error_bars(low: np.ndarray, value: np.ndarray, high: np.ndarray) -> dict[str, Any]:
    """A trace's `error_x` or `error_y`, from the ends of its intervals."""
    return {"array": high - value, "arrayminus": value - low, "width": 0}


def guide(x: Any, y: Any, name: str) -> dict[str, Any]:
    """A dotted line to compare against."""
    return line(x, y, name, line=GUIDE, hoverinfo="skip")
