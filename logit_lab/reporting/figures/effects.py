"""Charts of what goes with the outcome: the columns in order, and each one's effect."""

from typing import Any

import numpy as np

from logit_lab.features.encoders import CategoryEncoder
from logit_lab.findings import quoted
from logit_lab.inference.marginal_effects import FEW_VALUES, Profile
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.explanation.effects import Effect
from logit_lab.reporting.explanation.wording import ratio_text
from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.forest import forest_chart
from logit_lab.reporting.figures.pairs import pair_chart
from logit_lab.reporting.figures.style import BLUE, Chart, axis, figure, line, plain
from logit_lab.reporting.level_order import level_ranks

_REPORTED_EFFECTS = 4
_MAX_BARS = 12
_MAX_CLASSES = 7
_HEIGHT = 270


def explanation_charts(explanation: Explanation) -> list[Chart]:
    """For a report: the forest plot, and the effects of the columns and pairs that matter most."""
    effects = [effect for effect in explanation.effects[:_REPORTED_EFFECTS] if effect.size]
    return [
        forest_chart(explanation),
        *map(effect_chart, effects),
        *map(pair_chart, explanation.pairs[:_REPORTED_EFFECTS]),
    ]


def importance_chart(explanation: Explanation) -> Chart:
    """A bar for each leading column's importance, relative to the first."""
    effects = explanation.effects[:_MAX_BARS]
    sizes = np.array([effect.size for effect in effects])
    bars = _bars(sizes / (sizes.max() or 1), range(len(sizes)), BLUE)
    x = axis("", visible=False)
    y = style.label_axis("", [effect.column for effect in effects], autorange="reversed")
    caption = "The longer the bar, the more the column sways the predictions (in log-odds)."
    if (n_columns := len(explanation.fitted.encoder.inputs)) > len(effects):
        caption += f" These are the first {len(effects)} of {n_columns:,} columns."
    bars["hovertemplate"] = "%{x:.0%} of the first<extra></extra>"
    margin = {"l": 10, "r": 10, "t": 0, "b": 10}
    drawn = figure([bars], x, y, 20 + 26 * len(sizes), margin=margin)
    return Chart("What matters most", drawn, caption)


def effect_chart(effect: Effect) -> Chart:
    """A column's partial dependence, or its most telling words or features."""
    if effect.profile is None:
        return _items_chart(effect)
    fitted, profile, input = effect.fitted, effect.profile, effect.input
    counts = fitted.model.class_counts
    largest = style.largest_classes(range(len(counts)), counts, _MAX_CLASSES)
    labels = [1] if len(counts) == 2 else largest
    event = plain(f"{fitted.model.outcome.name} = {fitted.classes[1]}", 28)
    top = profile.probabilities[:, labels].max() if profile.band is None else profile.band.max()
    # From 0, so that a small difference looks small; a rare outcome still gets room to show.
    top = 1.0 if top > 0.5 else 0.5 if top > 0.2 else max(1.5 * top, 1e-4)
    chance = axis(
        f"Chance of {event if len(counts) == 2 else 'each class'}",
        range=[-0.02 * top, 1.02 * top],
        tickformat=".2~%",
        hoverformat=".1%",
        showgrid=True,
    )
    if isinstance(input, CategoryEncoder):
        order = np.argsort(np.take(level_ranks(fitted.model, input), profile.values))
        names = [input.levels[level] for level in profile.values[order]]
        y = style.label_axis("", names, range=[len(names) - 0.5, -0.5])
        height = max(200, 100 + len(names) * (18 + 4 * len(labels)))
        chart = figure(_dots(effect, profile, labels, order), chance, y, height)
    else:
        x = style.input_axis(input)
        if len(profile.values) <= FEW_VALUES and input.kind != "date":
            x["tickvals"] = profile.values
        chart = figure(_curves(effect, profile, labels), x, chance, _HEIGHT)
    chart.layout.showlegend = len(labels) > 1
    n, total = fitted.sample.encoded.n, fitted.training.data.n
    caption = f"The predicted chance, averaged over {'all' if n == total else f'{n:,} random'} rows"
    caption += ", with its 95% interval." if profile.band is not None else "."
    if isinstance(input, CategoryEncoder) and len(profile.values) < len(input.levels):
        caption += f" {len(profile.values)} of {len(input.levels):,} categories are drawn."
    title = f"The chance by {quoted(effect.column)}"
    of = plain(f"{fitted.model.outcome.name}: {fitted.classes[1]}", 30)
    formal = {
        title: f"Predicted probability by {quoted(effect.title)}",
        chance["title"]["text"]: "Predicted probability" + f" ({of})" * (len(counts) == 2),
    }
    if not isinstance(input, CategoryEncoder):
        formal[plain(effect.column)] = plain(effect.title, 120)
    return Chart(title, chart, caption, formal)


def _name_and_colour(effect: Effect, label: int) -> tuple[str, str]:
    classes = effect.fitted.classes
    return plain(classes[label]), style.curve_colour(label, len(classes))


def _dots(
    effect: Effect, profile: Profile, labels: list[int], order: np.ndarray
) -> list[dict[str, Any]]:
    traces = []
    for place, label in enumerate(labels):
        name, colour = _name_and_colour(effect, label)
        x = profile.probabilities[order, label]
        y = np.arange(len(x)) + 0.4 * ((place + 0.5) / len(labels) - 0.5)
        marker = {"size": 11, "color": colour, "symbol": style.SYMBOLS[place]}
        trace = line(x, y, name, colour, mode="markers", marker=marker, hovertemplate="%{x}")
        if profile.band is not None:
            trace["error_x"] = style.error_bars(profile.band[order, 0], x, profile.band[order, 1])
        traces.append(trace)
    return traces


def _curves(effect: Effect, profile: Profile, labels: list[int]) -> list[dict[str, Any]]:
    x, traces = style.positions(effect.input, profile.values), []
    if profile.band is not None:
        outline = np.r_[profile.band[:, 0], profile.band[::-1, 1]]
        shade = {"fill": "toself", "fillcolor": style.translucent(BLUE, 0.2), "line": {"width": 0}}
        traces.append(line(np.r_[x, x[::-1]], outline, "95% interval", hoverinfo="skip") | shade)
    mode = "lines+markers" if len(x) <= FEW_VALUES else "lines"
    for label in labels:
        traces.append(
            line(x, profile.probabilities[:, label], *_name_and_colour(effect, label), mode=mode)
        )
    return traces


def _items_chart(effect: Effect) -> Chart:
    classes, items, traces = effect.fitted.classes, effect.items, []
    for label in dict.fromkeys(item.label for item in items):
        rows = [row for row, item in enumerate(items) if item.label == label]
        colour = style.class_colour(label)
        bars = _bars([items[row].push for row in rows], rows, colour)
        bars |= {"name": f"Points to {plain(classes[label])}", "hoverinfo": "skip"}
        bars |= {"text": [plain(f"× {ratio_text(items[row].push)}") for row in rows]}
        traces.append(bars | {"textposition": "outside", "cliponaxis": False})
    longest = max((item.push for item in items), default=1.0)
    x = axis("", visible=False, range=[0, 1.2 * longest])
    y = style.label_axis("", [item.name for item in items], autorange="reversed")
    title = f"The most telling {effect.items_name}"
    against = "" if len(effect.fitted.logits) == 1 else " against the average class"
    caption = f"Where it is present, each multiplies the odds of its class{against} by about this."
    return Chart(title, figure(traces, x, y, 70 + 21 * len(items), showlegend=True), caption)


def _bars(x: Any, y: Any, colour: str) -> dict[str, Any]:
    return {"type": "bar", "orientation": "h", "x": x, "y": list(y), "marker": {"color": colour}}
