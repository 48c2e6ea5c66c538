"""Traces for a plane of two columns: each class's region, and the rows of each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.style import BLUE, ORANGE, plain, translucent

_FAINTEST, _STRONGEST = 0.04, 0.38


def shading(
    x: np.ndarray, y: np.ndarray, surface: np.ndarray, cutoff: float, classes: Sequence[str]
) -> list[dict[str, Any]]:
    """Heatmaps of the classes' regions, and their boundary, from probabilities (y, x, class)."""
    plane = {"type": "heatmap", "x": x, "y": y, "zmin": 0, "zmax": 1, "zsmooth": "fast"}
    plane |= {"showscale": False, "hoverongaps": False}
    if len(classes) == 2:
        middle = float(np.clip(cutoff, 0.001, 0.999))
        below = [[0, translucent(BLUE, _STRONGEST)], [middle, translucent(BLUE, _FAINTEST)]]
        above = [[middle, translucent(ORANGE, _FAINTEST)], [1, translucent(ORANGE, _STRONGEST)]]
        hover = f"{plain(classes[1])}: %{{z:.1%}}<extra></extra>"
        z = surface[:, :, 1].astype(np.float32)
        # Log-odds bend less than probabilities, so the line through the grid is smoother.
        log_odds = np.log(surface[:, :, 1] + 1e-300) - np.log(surface[:, :, 0] + 1e-300)
        edge = _edge(x, y, log_odds - np.log(middle / (1 - middle)))
        return [plane | {"z": z, "colorscale": below + above, "hovertemplate": hover}, edge]
    traces, winners, logs = [], surface.argmax(axis=2), np.log(surface + 1e-300)
    for label in np.unique(winners):
        colour = style.class_colour(label)
        scale = [[0, translucent(colour, 0)], [1, translucent(colour, _STRONGEST)]]
        z = np.where(winners == label, surface[:, :, label], np.nan).astype(np.float32)
        hover = f"{plain(classes[label])}: %{{z:.1%}}<extra></extra>"
        traces.append(plane | {"z": z, "colorscale": scale, "hovertemplate": hover})
        traces.append(_edge(x, y, logs[:, :, label] - np.delete(logs, label, axis=2).max(axis=2)))
    return traces


def _edge(x: np.ndarray, y: np.ndarray, lead: np.ndarray) -> dict[str, Any]:
    return {
        "type": "contour",
        "name": "Boundary",
        "x": x,
        "y": y,
        "z": lead.astype(np.float32),
        "contours": {"start": 0, "end": 0, "size": 1, "coloring": "none"},
        "line": {"color": style.GREY, "width": 2.5},
        "showlegend": False,
        "hoverinfo": "skip",
    }


def class_points(
    x: np.ndarray,
    y: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[str],
    wrong: np.ndarray | None = None,
    row_numbers: np.ndarray | None = None,
) -> list[dict[str, Any]]:
    """Each class in its colour and shape, with the `wrong` rows as crosses."""
    wrong = np.zeros(len(labels), dtype=bool) if wrong is None else wrong
    size = 9 if len(labels) < 300 else 6
    traces = []
    for missed in (False, True):
        for label, name in enumerate(classes):
            rows = np.flatnonzero((labels == label) & (wrong == missed))
            title = plain(name) + ", got wrong" * missed
            colour, symbol = style.class_colour(label), style.SYMBOLS[label % len(style.SYMBOLS)]
            marker = {"color": colour, "size": size, "symbol": "x-thin" if missed else symbol}
            marker["line"] = {"color": colour if missed else style.CLEAR, "width": 1.8 * missed}
            marker["opacity"] = 1 if missed else 0.75
            # Of many classes, each is named once: by its crosses if it has nothing else.
            in_legend = not missed or len(classes) < 3 or all(wrong[labels == label])
            trace = style.markers(x[rows], y[rows], marker, name=title, showlegend=in_legend)
            if row_numbers is not None:
                trace["customdata"] = row_numbers[rows]
                trace["hovertemplate"] = f"Row %{{customdata}}: {title}<extra></extra>"
            if len(rows):
                traces.append(trace)
    return traces
