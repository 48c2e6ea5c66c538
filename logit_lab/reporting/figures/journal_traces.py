"""Plotly's traces drawn on Matplotlib axes: as much of each kind as the charts here use."""

from html import unescape
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.ticker import PercentFormatter

from logit_lab.reporting.figures.style import BLUE

# A trace, axis or line, as plotly holds it.
Spec = dict[str, Any]

_POINTS_PER_PIXEL = 0.6
_DASHES = {"dot": ":", "dash": "--"}
_MARKERS = {
    "circle": "o",
    "diamond": "D",
    "square": "s",
    "triangle-up": "^",
    "triangle-down": "v",
    "star": "*",
    "pentagon": "p",
    "x-thin": "x",
}


def draw_trace(axes: Any, trace: Spec) -> Any:
    """Draw one trace, and return what stands for it in a legend, if anything does."""
    return _DRAWERS[trace["type"]](axes, trace)


def line_style(line: Spec) -> Spec:
    """A plotly line as Matplotlib's keywords."""
    return {
        "color": _colour(line.get("color", BLUE)),
        "linewidth": _POINTS_PER_PIXEL * line.get("width", 2),
        "linestyle": _DASHES.get(line.get("dash", ""), "-"),
    }


def _colour(css: str) -> tuple[float, float, float, float]:
    if not css.startswith("rgba("):
        return to_rgba(css)
    red, green, blue, opacity = map(float, css[5:-1].split(","))
    return red / 255, green / 255, blue / 255, opacity


def _scatter(axes: Any, trace: Spec) -> Any:
    x, y = np.asarray(trace["x"], float), np.asarray(trace["y"], float)
    if trace.get("mode") == "text":
        for across, up, text in zip(x, y, trace["text"], strict=True):
            axes.text(across, up, text, ha="center", va="center", size=7)
        return None
    if trace.get("fill") == "toself":
        return axes.fill(x, y, color=_colour(trace["fillcolor"]), linewidth=0)[0]
    style, marker = line_style(trace.get("line", {})), trace.get("marker", {})
    if "lines" not in trace["mode"]:
        style["linestyle"] = "none"
    if "color" in marker:
        style["color"] = _colour(marker["color"])
    if "markers" in trace["mode"]:
        symbol = marker.get("symbol", "circle")
        style |= {
            "marker": _MARKERS[symbol.removesuffix("-open")],
            "markersize": _POINTS_PER_PIXEL * marker.get("size", 6),
            "markeredgewidth": 0.9 * symbol.endswith(("-open", "-thin")),
            "fillstyle": "none" if symbol.endswith("-open") else "full",
            "alpha": marker.get("opacity"),
        }
    for name in ("x", "y"):
        if bars := trace.get(f"error_{name}"):
            lengths = {f"{name}err": np.maximum([bars["arrayminus"], bars["array"]], 0)}
            colour = _colour(bars["color"]) if "color" in bars else style["color"]
            axes.errorbar(x, y, **lengths, fmt="none", ecolor=colour, elinewidth=1)
    # Paper has no hovering, so each mark's text stands in a column on the right.
    for height, text in zip(y, trace.get("text", ()), strict=False):
        place = axes.get_yaxis_transform()
        axes.text(1.02, height, unescape(text), transform=place, va="center", size=8)
    return axes.plot(x, y, **style)[0]


def _bar(axes: Any, trace: Spec) -> Any:
    bars = axes.barh(trace["y"], trace["x"], color=_colour(trace["marker"]["color"]))
    _label_bars(axes, bars, trace)
    return bars


def _waterfall(axes: Any, trace: Spec) -> None:
    steps, is_step = np.asarray(trace["x"], float), np.array(trace["measure"]) == "relative"
    ends = np.cumsum(steps)
    starts = np.where(is_step, ends - steps, 0)
    kinds = np.where(is_step, np.where(steps > 0, "increasing", "decreasing"), "totals")
    colours = [_colour(trace[kind]["marker"]["color"]) for kind in kinds]
    _label_bars(axes, axes.barh(trace["y"], ends - starts, left=starts, color=colours), trace)
    connector = line_style(trace["connector"]["line"])
    axes.vlines(ends[:-1], trace["y"][:-1], trace["y"][1:], zorder=0, **connector)


def _label_bars(axes: Any, bars: Any, trace: Spec) -> None:
    if "text" in trace:
        axes.bar_label(bars, list(map(unescape, trace["text"])), padding=3, size=8)


def _heatmap(axes: Any, trace: Spec) -> None:
    z = np.asarray(trace["z"], float)
    x, y = trace.get("x", np.arange(z.shape[1])), trace.get("y", np.arange(len(z)))
    stops = [(at, _colour(colour)) for at, colour in trace["colorscale"]]
    # Blended onto white, as translucent cells would show their seams.
    opaque = [(at, 1 - rgba[3] * (1 - np.array(rgba[:3]))) for at, rgba in stops]
    scale = {"cmap": LinearSegmentedColormap.from_list("", opaque), "rasterized": "x" in trace}
    mesh = axes.pcolormesh(x, y, z, vmin=trace["zmin"], vmax=trace["zmax"], zorder=0, **scale)
    if bar := trace.get("colorbar"):
        axes.figure.colorbar(mesh, label=unescape(bar["title"]["text"]), format=PercentFormatter(1))
    if trace.get("texttemplate"):
        for (row, column), text in np.ndenumerate(trace["text"]):
            axes.text(x[column], y[row], text, ha="center", va="center")


def _contour(axes: Any, trace: Spec) -> None:
    start, end, size = (trace["contours"][key] for key in ("start", "end", "size"))
    levels, line = np.arange(start, end + size / 2, size), line_style(trace["line"])
    style = {f"{key}s": [value] for key, value in line.items()}
    axes.contour(trace["x"], trace["y"], trace["z"], levels, **style)


_DRAWERS = {
    "scatter": _scatter,
    "bar": _bar,
    "waterfall": _waterfall,
    "heatmap": _heatmap,
    "contour": _contour,
}
