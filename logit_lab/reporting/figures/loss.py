"""The loss over the epochs of one run or several."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from logit_core import Fit
from logit_lab.reporting.figures.style import Chart, axis, class_colour, figure, line, plain

LOSS_TITLE = "Error on the training rows (log-loss)"
SHORT_TITLE = "Error (log-loss)"
EPOCHS_TITLE = "Steps through the data (epochs)"
_FORMAL = dict.fromkeys([LOSS_TITLE, SHORT_TITLE], "Training log-loss") | {EPOCHS_TITLE: "Epoch"}
# Past these, a linear axis would press the part that matters against its edge.
MOST_LINEAR_EPOCHS = 1_000
_MOST_LINEAR_RATIO = 5


def loss_chart(
    runs: Mapping[str, tuple[Any, Any]], note: str = "", title: str = LOSS_TITLE
) -> Chart:
    """The loss curves of `runs`, which gives each one's epochs and losses by name."""
    traces = []
    for i, (name, (epochs, losses)) in enumerate(runs.items()):
        mode = "lines+markers" if len(epochs) < 30 else "lines"
        traces.append(line(epochs, losses, plain(name), class_colour(i), mode=mode))
    drawn = figure(traces, axis(EPOCHS_TITLE), axis(title), height=320)
    caption = f"The error on the training rows: lower is better. {note}"
    return Chart("How the model learned (loss curve)", drawn, caption.strip(), _FORMAL)


def runs_chart(runs: Mapping[str, tuple[Any, Any]], note: str = "") -> Chart:
    """`loss_chart`, on logarithmic axes where runs are very long or a loss has exploded."""
    chart = loss_chart(runs, note, SHORT_TITLE)
    drawn = chart.figure
    last = max(max(epochs) for epochs, _ in runs.values())
    if last > MOST_LINEAR_EPOCHS:
        # Drawn at epoch + 1, so that the start keeps its place.
        ticks = [0, *(10**power for power in range(1, int(np.log10(last)) + 1))]
        labels = [f"{tick:,}" for tick in ticks]
        drawn.update_xaxes(type="log", tickvals=[tick + 1 for tick in ticks], ticktext=labels)
        for trace in drawn.data:
            epochs = np.array(trace.x)
            trace.update(x=epochs + 1, customdata=epochs, hovertemplate="%{customdata:,}: %{y}")
    curves = [np.array(losses, float) for _, losses in runs.values()]
    growth = np.nanmax(np.concatenate(curves)) / (min(curve[0] for curve in curves) + 1e-300)
    if growth > _MOST_LINEAR_RATIO:
        # By default 0.5 would be labelled 5.
        dtick = "D2" if growth < 100 else None
        drawn.update_yaxes(type="log", dtick=dtick, minorloglabels="complete")
    return chart


def fit_chart(fit: Fit) -> Chart:
    """One fit's loss curve, captioned with how it ended."""
    return runs_chart({"Loss": (fit.history.epoch, fit.history.log_loss)}, fit.status.message)
