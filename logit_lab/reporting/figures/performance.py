"""Charts of the held-out predictions: confusion, ROC, precision-recall, calibration and gains."""

from collections.abc import Callable
from typing import Any

import numpy as np

from logit_lab.evaluation.calibration import calibration_bins, calibration_curve
from logit_lab.evaluation.decision import Decision
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.thresholds import ThresholdTable
from logit_lab.modelling.outcome import Outcome
from logit_lab.reporting.figures import style
from logit_lab.reporting.figures.style import Chart, figure, guide, line, plain

_MAX_CURVES = 8
_MAX_POINTS = 400
_FOUND = "True cases found (recall)"
_DIAGONAL = guide([0, 1], [0, 1], "Guessing")
_FORMAL = {
    "Right and wrong (confusion matrix)": "Confusion matrix",
    "Finds against false alarms (ROC curve)": "Receiver operating characteristic (ROC) curve",
    "How many flags are right (precision-recall)": "Precision-recall curve",
    "Working down the list (gains)": "Cumulative gains",
    "Can the probabilities be trusted? (calibration)": "Calibration plot",
    _FOUND: "Sensitivity",
    "Other rows flagged by mistake": "1 − specificity",
    "Flagged rows that are true (precision)": "Positive predictive value",
    "Rows handled, likeliest first": "Proportion of sample, by descending risk",
    "How often it happened": "Observed proportion",
    "The model": "Model",
    "Guessing": "Chance",
    "Perfect": "Ideal",
}
_Coordinate = Callable[[ThresholdTable], np.ndarray]


def confusion_chart(decision: Decision, outcome: Outcome) -> Chart:
    """The confusion matrix, shaded by each cell's share of its true class."""
    counts = decision.confusion
    gap = 3 if len(counts) <= 15 else 0
    trace = {
        "type": "heatmap",
        "z": counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300),
        "text": [[f"{count:,.0f}" for count in row] for row in counts],
        "texttemplate": "%{text}" if len(counts) <= 15 else "",
        "textfont": {"size": 18 if len(counts) < 5 else 12, "color": "#12171E"},
        "hovertemplate": "%{text} rows, %{z:.0%} of the true class<extra></extra>",
        "colorscale": [[0, "#EDF4FA"], [1, "#7DB7E3"]],
        "zmin": 0,
        "zmax": 1,
        "xgap": gap,
        "ygap": gap,
        "showscale": False,
    }
    x = style.label_axis(f"Predicted {plain(outcome.name)}", outcome.classes, 30)
    y = style.label_axis(f"True {plain(outcome.name)}", outcome.classes, 30, autorange="reversed")
    return Chart(
        "Right and wrong (confusion matrix)",
        figure([trace], x, y, height=int(np.clip(40 * len(counts), 280, 640))),
        "Rows on the diagonal from the top left were classified rightly; the others are mistakes.",
        _FORMAL,
    )


def ranking_charts(evaluation: Evaluation, outcome: Outcome) -> list[Chart]:
    """The ROC, precision-recall, calibration and gains charts, if the rows can be ranked."""
    if not evaluation.threshold_tables:
        return []
    precision = _sweeps(evaluation, outcome, lambda t: t.recall, lambda t: t.precision, skip=1)
    gains = _sweeps(evaluation, outcome, lambda t: t.flagged / t.flagged[-1], lambda t: t.recall)
    if outcome.positive is not None:
        prevalence = evaluation.totals[1] / evaluation.totals.sum()
        precision.append(guide([0, 1], [prevalence] * 2, "Guessing"))
    return [
        roc_chart(evaluation, outcome),
        Chart(
            "How many flags are right (precision-recall)",
            _square(precision, _FOUND, "Flagged rows that are true (precision)"),
            "Pick the share of true cases to find, and read how many of your flags will be right.",
            _FORMAL,
        ),
        calibration_chart(evaluation, outcome),
        Chart(
            "Working down the list (gains)",
            _square([*gains, _DIAGONAL], "Rows handled, likeliest first", _FOUND),
            "Pick the share of rows that you can handle, and read the share of true cases reached.",
            _FORMAL,
        ),
    ]


def roc_chart(evaluation: Evaluation, outcome: Outcome) -> Chart:
    """The ROC curve of the event, or of each class against the rest."""
    roc = _sweeps(evaluation, outcome, lambda t: t.false_alarms / t.negatives, lambda t: t.recall)
    name, auc = "AUC" if outcome.positive is not None else "Mean AUC", evaluation.auc
    return Chart(
        "Finds against false alarms (ROC curve)",
        _square([*roc, _DIAGONAL], "Other rows flagged by mistake", _FOUND),
        "The nearer the curve comes to the top left corner, the better the model ranks rows.",
        _FORMAL,
        f"{name} {auc.value:.3f} (95% CI {auc.low:.3f} to {auc.high:.3f})" if auc else "",
    )


def _sweeps(
    evaluation: Evaluation, outcome: Outcome, x: _Coordinate, y: _Coordinate, skip: int = 0
) -> list[dict[str, Any]]:
    """For each class, a line through its cut-offs."""
    traces = []
    for label, name, colour in _curves(evaluation, outcome):
        thresholds = evaluation.threshold_tables[label]
        spaced = np.linspace(0, len(thresholds.cutoffs) - 1, _MAX_POINTS)
        kept = np.unique(spaced.round().astype(int))[skip:]
        hover = {"customdata": thresholds.cutoffs[kept]}
        hover["hovertemplate"] = "%{x}, %{y} at cut-off %{customdata:.3f}"
        traces.append(line(x(thresholds)[kept], y(thresholds)[kept], name, colour, **hover))
    return traces


def calibration_chart(evaluation: Evaluation, outcome: Outcome) -> Chart:
    """Observed against predicted probability: in bins, and as a smooth curve with its band."""
    traces, curves = [], _curves(evaluation, outcome)
    for label, name, colour in curves:
        if smooth := calibration_curve(evaluation, label):
            x, (low, rate, high) = smooth
            shade = {
                "fill": "toself",
                "fillcolor": style.translucent(colour, 0.2 / len(curves) ** 0.5),
            }
            band = line(np.r_[x, x[::-1]], np.r_[low, high[::-1]], "95% band", hoverinfo="skip")
            traces.append(band | shade | {"line": {"width": 0}, "showlegend": False})
            traces.append(line(x, rate, name, colour))
        predicted, observed = calibration_bins(evaluation, label)
        bars = {
            "array": [share.high - share.value for share in observed],
            "arrayminus": [share.value - share.low for share in observed],
            "color": style.translucent(colour, 0.5),
            "width": 0,
        }
        heights = [share.value for share in observed]
        look = {"mode": "markers", "showlegend": not smooth, "marker": {"color": colour}}
        traces.append(line(predicted, heights, name, colour, error_y=bars) | look)
    traces.append(guide([0, 1], [0, 1], "Perfect"))
    return Chart(
        "Can the probabilities be trusted? (calibration)",
        _square(traces, "Predicted probability", "How often it happened"),
        "On the dotted line, rows given 30% come true 30% of the time. Dots are equal groups of "
        "rows; bars and shading are 95% intervals.",
        _FORMAL,
    )


def _curves(evaluation: Evaluation, outcome: Outcome) -> list[tuple[int, str, str]]:
    labels = style.largest_classes(evaluation.threshold_tables, evaluation.totals, _MAX_CURVES)
    if outcome.positive is not None:
        return [(label, "The model", style.BLUE) for label in labels]
    return [(label, plain(outcome.classes[label]), style.class_colour(label)) for label in labels]


def _square(traces: list[dict[str, Any]], x: str, y: str) -> Any:
    return figure(traces, style.share_axis(x), style.share_axis(y), height=340)
