"""A whole trial as one JSON text, which the browser plays with no further word from the server."""

from typing import Any

import numpy as np
from plotly.io.json import to_json_plotly

from logit_lab.tutorial import charts
from logit_lab.tutorial.runs import Run, Trial
from logit_lab.tutorial.surface import LossSurface

# A share of the run's largest change in any row's probability.
_UNSEEN = 0.002


def frame_epochs(trial: Trial) -> np.ndarray:
    """The recorded epochs, less a beginning in which nothing can be seen to move.

    The core records by ratio at first and evenly later, so early and late progress both show.
    """
    first = min(_first_move(trial.surface, run) for run in trial.runs)
    recorded = np.unique(np.concatenate([run.epochs for run in trial.runs]))
    return recorded[(recorded == 0) | (recorded >= first)]


def _first_move(surface: LossSurface, run: Run) -> int:
    moved = abs(surface.probabilities(run.path) - surface.probabilities(run.path[0])).max(axis=1)
    return int(run.epochs[np.argmax(moved >= _UNSEEN * moved.max())])


def animation(trial: Trial) -> str:
    """The trial's charts and frames as JSON, for the player."""
    surface, loss = trial.surface, trial.experiment.loss
    plane, colour_scale = charts.boundary_chart(surface)
    losses, contours = charts.loss_panel(trial), charts.contour_panel(trial)
    frames = frame_epochs(trial)

    def measured(path: np.ndarray) -> dict[str, Any]:
        return {
            "weights": path.tolist(),
            "loss": charts.loss_values(surface, loss, path).tolist(),
            "accuracy": surface.accuracy(path).tolist(),
        }

    runs = [
        {
            "name": run.name,
            "colour": charts.colour_of(run),
            # The entry of this run that each frame shows: its last one, once the run has ended.
            "entries": (np.searchsorted(run.epochs, frames, side="right") - 1).tolist(),
            "tracks": [on_loss.tolist(), on_contours.tolist()],
            **measured(run.path),
        }
        for run, on_loss, on_contours in zip(
            trial.runs, losses.tracks, contours.tracks, strict=True
        )
    ]
    drawn = [
        {"title": chart.title, "caption": chart.caption, **chart.figure.to_plotly_json()}
        for chart in (plane, losses.chart, contours.chart)
    ]
    return to_json_plotly(
        {
            "charts": drawn,
            "about": surface.points.about,
            "frames": frames.tolist(),
            "runs": runs,
            "best": None if surface.optimum is None else measured(surface.optimum[None]),
            "columns": [charts.LOSS_NAMES[loss], "Accuracy", *surface.weight_names],
            "terms": {
                "centre": surface.centre.tolist(),
                "scale": surface.scale.tolist(),
                "powers": surface.powers,
            },
            "colourScale": colour_scale,
        }
    )
