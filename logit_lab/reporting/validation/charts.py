"""Charts for the validation view: smooth calibration, two models overlaid, and before and after."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from logit_lab.comparison import Comparison
from logit_lab.evaluation.calibration import calibration_bins
from logit_lab.evaluation.drift import Shift
from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.findings import percent, quoted
from logit_lab.modelling.model import Model
from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.style import Chart, figure, guide, line, plain, share_axis

_MOST_POINTS = 400
_MOST_BINS = 12


def comparison_charts(comparison: Comparison, names: Sequence[str]) -> list[Chart]:
    """Both models' ROC and calibration curves; of many classes, for the largest."""
    first, outcome = comparison.evaluations[0], comparison.models[0].outcome
    if not first.threshold_tables:
        return []
    label, rocs, levels = max(first.threshold_tables, key=lambda k: first.totals[k]), [], []
    for i, (name, evaluation) in enumerate(zip(names, comparison.evaluations, strict=True)):
        table = evaluation.threshold_tables[label]
        kept = np.unique(np.linspace(0, len(table.cutoffs) - 1, _MOST_POINTS).round().astype(int))
        look: dict = {
            "line": {"color": style.COLOURS[i], "width": 2.5, "dash": ("solid", "dash")[i]}
        }
        rocs.append(
            line(
                table.false_alarms[kept] / table.negatives, table.recall[kept], plain(name), **look
            )
        )
        predicted, observed = calibration_bins(evaluation, label)
        rates = [rate.value for rate in observed]
        levels.append(line(predicted, rates, plain(name), mode="lines+markers", **look))
    about = "" if outcome.positive else f" For {quoted(outcome.classes[label])} against the rest."

    def square(traces: list, name: str, x: str, y: str) -> object:
        return figure([*traces, guide([0, 1], [0, 1], name)], share_axis(x), share_axis(y), 340)

    return [
        Chart(
            "Finds against false alarms (ROC curves)",
            square(rocs, "Guessing", "Other rows flagged by mistake", "True cases found (recall)"),
            f"The curve nearer the top left corner ranks rows better.{about}",
        ),
        Chart(
            "Whose probabilities are truer? (calibration)",
            square(levels, "Perfect", "Predicted probability", "How often it happened"),
            f"The line nearer the dotted one has the truer probabilities.{about}",
        ),
    ]


def shift_chart(shift: Shift, model: Model) -> Chart:
    """The share of rows in each bin of a column, or of the score, in training and now."""
    names, shown = _bin_names(shift, model), np.flatnonzero(shift.before + shift.after)
    caption = "Where the bars differ, these rows differ from those that the model learned from."
    if len(shown) > _MOST_BINS:
        caption += f" These are the {_MOST_BINS} of {len(shown):,} values that changed most."
        shown = np.sort(shown[np.argsort(-np.abs(shift.after - shift.before)[shown])[:_MOST_BINS]])
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": shares[shown],
            "y": np.arange(len(shown)),
            "name": name,
            "marker": {"color": colour},
        }
        for name, shares, colour in (
            ("In training", shift.before, style.GREY),
            ("Now", shift.after, style.BLUE),
        )
    ]
    x = style.axis("Share of rows", tickformat=".0%", hoverformat=".1%", showgrid=True)
    y = style.label_axis("", [names[i] for i in shown], autorange="reversed")
    title = "The model's score" if shift.column is None else quoted(shift.column)
    return Chart(f"{title}, before and after", figure(bars, x, y, 110 + 26 * len(shown)), caption)


def _bin_names(shift: Shift, model: Model) -> list[str]:
    input = model.encoder.inputs.get(shift.column or "")
    if input is None:
        return _bands(model.baseline.edges if model.baseline else (), percent)
    if isinstance(input, NumberEncoder):
        return [*_bands(input.edges, input.show), "blank"]
    if isinstance(input, CategoryEncoder):
        return [*input.levels, "new or blank"]
    return ["some known from training", "none known"]


def _bands(edges: Sequence[float], show: Callable[[float], str]) -> list[str]:
    texts = list(map(show, edges))
    return [f"up to {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f"over {texts[-1]}"]
