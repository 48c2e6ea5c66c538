"""A whole trial as one JSON text, which the browser plays with no further word from the server."""

from typing import Any

import numpy as np
from plotly.io.json import to_json_plotly

from logit_lab.reporting.figures.style import Chart
from logit_lab.tutorial.charts import (
    LOSS_NAMES,
    colour_of,
    hill_panel,
    loss_panel,
    loss_values,
    plane_chart,
)
from logit_lab.tutorial.hill import Hill
from logit_lab.tutorial.runs import Run, Trial

# A share of the run's largest change in any row's probability.
_UNSEEN = 0.002


def frame_epochs(trial: Trial) -> np.ndarray:
    """The recorded epochs, less a beginning in which nothing can be seen to move.

    The core records by ratio at first and evenly later, so early and late progress both show.
    """
    first = min(_first_move(trial.hill, run) for run in trial.runs)
    recorded = np.unique(np.concatenate([run.epochs for run in trial.runs]))
    return recorded[(recorded == 0) | (recorded >= first)]


def _first_move(hill: Hill, run: Run) -> int:
    moved = abs(hill.chances(run.path) - hill.chances(run.path[0])).max(axis=1)
    return int(run.epochs[np.argmax(moved >= _UNSEEN * moved.max())])


def animation(trial: Trial) -> str:
    hill, loss = trial.hill, trial.experiment.loss
    plane, colour_scale = plane_chart(hill)
    losses, climb = loss_panel(trial), hill_panel(trial)
    frames = frame_epochs(trial)

    def measured(path: np.ndarray) -> dict[str, Any]:
        return {
            "weights": path.tolist(),
            "loss": loss_values(hill, loss, path).tolist(),
            "accuracy": hill.accuracy(path).tolist(),
        }

    runs = [
        {
            "name": run.name,
            "colour": colour_of(run),
            # The entry of this run that each frame shows: its last one, once the run has ended.
            "entries": (np.searchsorted(run.epochs, frames, side="right") - 1).tolist(),
            "tracks": [on_loss.tolist(), on_hill.tolist()],
            **measured(run.path),
        }
        for run, on_loss, on_hill in zip(trial.runs, losses.tracks, climb.tracks, strict=True)
    ]
    return to_json_plotly(
        {
            "charts": [_chart(chart) for chart in (plane, losses.chart, climb.chart)],
            "about": hill.points.about,
            "frames": frames.tolist(),
            "runs": runs,
            "best": None if hill.peak is None else measured(hill.peak[None]),
            "columns": [LOSS_NAMES[loss], "Accuracy", *hill.weight_names],
            "terms": {
                "centre": hill.centre.tolist(),
                "scale": hill.scale.tolist(),
                "powers": hill.powers,
            },
            "colourScale": colour_scale,
        }
    )


def _chart(chart: Chart) -> dict[str, Any]:
    return {"title": chart.title, "caption": chart.caption, **chart.figure.to_plotly_json()}
