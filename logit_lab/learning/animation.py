"""A whole trial as one JSON text, which the browser plays with no further word from the server."""

from typing import Any

import numpy as np
from plotly.io.json import to_json_plotly

from logit_lab.figures.style import Chart
from logit_lab.learning.charts import (
    LOSS_NAMES,
    colour_of,
    hill_panel,
    loss_panel,
    loss_values,
    plane_chart,
)
from logit_lab.learning.runs import Trial

MOST_FRAMES = 200


def frame_epochs(trial: Trial) -> np.ndarray:
    """Recorded epochs, spaced partly by ratio and partly evenly, to show early and late alike."""
    recorded = np.unique(np.concatenate([run.epochs for run in trial.runs]))
    if len(recorded) <= MOST_FRAMES:
        return recorded
    pace = recorded / recorded[-1] + 2 * np.log1p(recorded) / np.log1p(recorded[-1])
    picks = np.searchsorted(pace, np.linspace(0, pace[-1], MOST_FRAMES))
    return np.union1d(
        recorded[picks.clip(max=len(recorded) - 1)], [r.epochs[-1] for r in trial.runs]
    )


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
