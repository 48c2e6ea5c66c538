"""Any chart in a journal's style, as SVG or PNG. Matplotlib draws it, so no browser is needed."""

import io
import re
import textwrap
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from html import unescape
from typing import Any, Literal

import numpy as np
from matplotlib import dates, font_manager, rc_context, ticker
from matplotlib.figure import Figure

from logit_lab.reporting.figures.journal_traces import Spec, draw_trace, line_style
from logit_lab.reporting.figures.style import MOST_WRAPPED_LABELS, Chart

DPI = 300
# In inches: about the text of a page, and one and a half columns for a square chart.
_WIDTH, _SQUARE_WIDTH, _MOST_HEIGHT = 6.5, 4.6, 8.5
_PIXELS_PER_INCH = 105
_MILLISECONDS_A_DAY = 86_400_000
# Past this many, the texts beside a forest plot would run into each other.
_MOST_TEXT_TRACES = 3
_FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 10),
    "text.parse_math": False,  # a user's $ is a dollar
    "svg.fonttype": "none",  # text stays text, which a publisher can edit
    "svg.hashsalt": "logit-lab",
}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Matplotlib's settings and fonts belong to the whole process, which all visitors share.
_LOCK = threading.Lock()


def chart_file(chart: Chart, format: Literal["svg", "png"]) -> bytes:
    """The chart with its standard names, and no title: a journal sets that in the caption."""
    file = io.BytesIO()
    with _LOCK, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # see `lacks_font`
        with rc_context(_STYLE | {"font.family": [*_fonts(_characters(chart))[0], "sans-serif"]}):
            undated = {"Date": None} if format == "svg" else None
            _draw(chart).savefig(file, format=format, dpi=DPI, metadata=undated)
    return file.getvalue()


def lacks_font(chart: Chart) -> bool:
    """Whether no installed font has some letter of the chart, which a PNG then shows as a box."""
    with _LOCK:
        return _fonts(_characters(chart))[1]


def _characters(chart: Chart) -> frozenset[str]:
    layout = chart.figure.layout
    texts = [layout.legend.title.text, *chart.formal.values()]
    for axis in (layout.xaxis, layout.yaxis):
        texts += [axis.title.text, *(() if axis.ticktext is None else axis.ticktext)]
    texts += [trace.name for trace in chart.figure.data]
    texts += [x for t in chart.figure.data if getattr(t, "mode", "") == "text" for x in t.text]
    return frozenset(c for c in "".join(filter(None, texts)) if c.isprintable() and not c.isascii())


@lru_cache(maxsize=64)
def _fonts(characters: frozenset[str]) -> tuple[list[str], bool]:
    """The usual font, then installed ones for the letters that it lacks; and if any are left."""
    manager = font_manager.fontManager
    families = [next(name for name in _FONTS if name in manager.get_font_names()), _FONTS[-1]]

    def lacking(path: str, wanted: set[str]) -> set[str]:
        font = font_manager.get_font(path)
        return {letter for letter in wanted if not font.get_char_index(ord(letter))}

    missing = set(characters)
    for family in families:
        missing = lacking(manager.findfont(font_manager.FontProperties(family=[family])), missing)
    # The system is asked again, as Matplotlib's own list misses fonts installed after it.
    for path in sorted(font_manager.findSystemFonts()) if missing else []:
        with suppress(OSError, RuntimeError):  # a damaged or bitmap font
            if missing and (left := lacking(path, missing)) != missing:
                manager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = left
    return families, bool(missing)


def _draw(chart: Chart) -> Figure:
    layout = chart.figure.layout.to_plotly_json()
    x, y = layout["xaxis"], layout["yaxis"]

    def text(given: str, width: int = 70) -> str:
        words = _UNPRINTABLE.sub(" ", unescape(chart.formal.get(given, given)))
        return textwrap.fill(words, width)

    is_square = "range" in x and x["range"] == y.get("range")
    height = min(max(layout["height"] / _PIXELS_PER_INCH, 1.8), _MOST_HEIGHT)
    size = (_SQUARE_WIDTH, _SQUARE_WIDTH) if is_square else (_WIDTH, height)
    figure = Figure(size, layout="constrained")
    axes = figure.add_subplot()
    entries = []
    for trace in chart.figure.data:
        spec = trace.to_plotly_json()
        for name, axis in (("x", x), ("y", y)):
            if axis.get("type") == "date":
                spec[name] = np.asarray(spec[name]) / _MILLISECONDS_A_DAY
        if spec["type"] == "scatter" and len(chart.figure.data) > _MOST_TEXT_TRACES:
            spec.pop("text", None)
        if spec.get("mode") == "text":
            spec["text"] = [text(label) for label in trace.text]
        artist = draw_trace(axes, spec)
        if artist is not None and spec.get("name") and spec.get("showlegend", True):
            entries.append((artist, text(spec["name"], 40)))
    for shape in layout.get("shapes", ()):
        axes.axvline(shape["x0"], **line_style(shape["line"]))
    _set_axis(axes, "x", x, text)
    _set_axis(axes, "y", y, text)
    if chart.statistic:
        axes.text(0.98, 0.03, chart.statistic, transform=axes.transAxes, ha="right")
    if entries and layout.get("showlegend", len(entries) > 1):
        artists, names = zip(*entries, strict=True)
        columns = max(int(size[0] * 13 / (max(map(len, names)) + 4)), 1)
        title = text(layout["legend"]["title"].get("text", ""))
        figure.legend(artists, names, loc="outside upper center", ncols=columns, title=title)
    return figure


def _set_axis(axes: Any, name: str, spec: Spec, text: Callable[..., str]) -> None:
    axis, kind = getattr(axes, f"{name}axis"), spec.get("type")
    if not spec.get("visible", True):
        axis.set_visible(False)
        axes.spines["bottom" if name == "x" else "left"].set_visible(False)
    axis.set_label_text(text(spec.get("title", {}).get("text", ""), 70 if name == "x" else 32))
    limits = np.array(spec.get("range") or getattr(axes, f"get_{name}lim")(), float)
    if kind == "log":
        axes.set(**{f"{name}scale": "log"})
        axis.set_minor_locator(ticker.NullLocator())
        axes.autoscale(axis=name)
        limits = 10**limits if spec.get("range") else np.array(getattr(axes, f"get_{name}lim")())
    elif kind == "date":
        limits /= _MILLISECONDS_A_DAY if spec.get("range") else 1
        axis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=9))
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))
    if "ticktext" in spec:
        ticks = zip(spec["tickvals"], spec["ticktext"], strict=True)
        shown = {at: label for at, label in ticks if limits.min() <= at <= limits.max()}
        is_dense = len(shown) > MOST_WRAPPED_LABELS
        labels = [text(label, 200 if is_dense else 46) for label in shown.values()]
        crowded = name == "x" and max(map(len, labels), default=0) * len(labels) > 70
        slant = {"rotation": 40, "ha": "right"} if crowded else {}
        axis.set_ticks(list(shown), labels, size=7 if is_dense else 9, **slant)
    elif "tickvals" in spec:
        axis.set_ticks(spec["tickvals"])
    if spec.get("tickformat", "").endswith("%"):
        axis.set_major_formatter(
            lambda share, _: f"{round(100 * share, 6) + 0:g}%".replace("-", "−")
        )
    axes.set(**{f"{name}lim": limits[::-1] if spec.get("autorange") == "reversed" else limits})
