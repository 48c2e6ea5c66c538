"""The loss over the epochs of one run or several."""

from collections.abc import Mapping
from typing import Any

from logit_core import Fit
from logit_lab.reporting.figures.style import Chart, axis, class_colour, figure, line, plain

LOSS_TITLE = "Error on the training rows (log-loss)"
_EPOCHS = "Steps through the data (epochs)"
_FORMAL = {LOSS_TITLE: "Training log-loss", _EPOCHS: "Epoch"}


def loss_chart(
    runs: Mapping[str, tuple[Any, Any]], note: str = "", title: str = LOSS_TITLE
) -> Chart:
    """The loss curves of `runs`, which gives each one's epochs and losses by name."""
    traces = []
    for i, (name, (epochs, losses)) in enumerate(runs.items()):
        mode = "lines+markers" if len(epochs) < 30 else "lines"
        traces.append(line(epochs, losses, plain(name), class_colour(i), mode=mode))
    drawn = figure(traces, axis(_EPOCHS), axis(title), height=320)
    caption = f"The error falls as the model learns, and levels off at the best fit. {note}"
    return Chart("How the model learned (loss curve)", drawn, caption.strip(), _FORMAL)


def fit_chart(fit: Fit) -> Chart:
    """One fit's loss curve, captioned with how it ended."""
    return loss_chart({"Loss": (fit.history.epoch, fit.history.log_loss)}, fit.status.message)
