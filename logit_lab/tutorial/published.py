"""The two-feature tutorial's published figures, beside those of the current runs."""

from dataclasses import replace

import numpy as np

from logit_lab.reporting.grid import Grid
from logit_lab.tutorial.lessons import TUTORIAL
from logit_lab.tutorial.points import tutorial
from logit_lab.tutorial.runs import Trial
from logit_lab.tutorial.surface import LossSurface

_PUBLISHED = {
    "w₁": "0.70677",
    "w₂": "-1.68914",
    "Bias b": "12.64360",
    "Squared error, epoch 800": "2.45525",
    "Squared error, epoch 900": "2.45569",
    "Test rows of class 0: right, wrong": "7, 1",
    "Test rows of class 1: right, wrong": "12, 0",
    "Class 0: precision, recall, F1": "1.00, 0.88, 0.93",
    "Class 1: precision, recall, F1": "0.92, 1.00, 0.96",
}


def published_grid(trial: Trial) -> Grid | None:
    """The comparison, if the trial has the tutorial's settings with any solvers and seed."""
    free = {name: getattr(TUTORIAL, name) for name in ("solvers", "seed", "loss", "batch_size")}
    surface = trial.surface
    if replace(trial.experiment, **free) != TUTORIAL or surface.optimum is None:
        return None
    columns = {"Figure": list(_PUBLISHED), "Published": list(_PUBLISHED.values())}
    for run in trial.runs:
        kept = dict(zip(run.epochs.tolist(), run.squared_error, strict=True))
        errors = [f"{kept[epoch]:.5f}" if epoch in kept else "" for epoch in (800, 900)]
        columns[f"This run: {run.settings.solver}"] = _figures(surface, run.end, errors)
    columns["Best fit"] = _figures(surface, surface.optimum, ["", ""])
    note = (
        "The published run is batch ascent from a random start that was not recorded, so the last "
        "digits differ. Its 1,000 epochs stop short of the best fit. The test file has 20 rows. "
        "Here, as in the tutorial, each row's error is taken just before the update that uses it."
    )
    return Grid("Beside the published figures", columns, dict.fromkeys(list(columns)[1:], ""), note)


def _figures(surface: LossSurface, theta: np.ndarray, errors: list[str]) -> list[str]:
    test = tutorial("test")
    predicted = surface.terms_at(test.xy) @ theta >= 0
    counts, reports = [], []
    for label in (0, 1):
        actual, called = test.labels == label, predicted == label
        right, n_actual, n_called = (actual & called).sum(), actual.sum(), called.sum()
        scores = right / max(n_called, 1), right / n_actual, 2 * right / (n_actual + n_called)
        counts.append(f"{right}, {n_actual - right}")
        reports.append(", ".join(f"{score:.2f}" for score in scores))
    return [*(f"{weight:.5f}" for weight in theta), *errors, *counts, *reports]
