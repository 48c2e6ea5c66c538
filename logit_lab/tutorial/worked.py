"""A run's first update, worked by hand with its own numbers."""

from dataclasses import dataclass

import numpy as np

from logit_lab.findings import counted
from logit_lab.reporting.grid import Grid
from logit_lab.tutorial.runs import Run, rows_per_update
from logit_lab.tutorial.surface import LossSurface

_ROWS_SHOWN = 4


@dataclass(frozen=True, eq=False)
class WorkedUpdate:
    """An update as two tables, of the rows and of the weights, and the weights after it."""

    rows: Grid
    weights: Grid
    after: np.ndarray


def first_update(surface: LossSurface, run: Run) -> WorkedUpdate:
    """The run's first update, computed from the textbook rule and not by the core."""
    settings, before = run.settings, run.path[0]
    size = rows_per_update(settings.solver, settings.batch_size, surface.n)
    terms, labels = surface.terms[:size], surface.points.labels[:size]
    scores, p = surface.scores(before)[:size], surface.probabilities(before)[:size]

    scaled = bool((surface.scale != 1).any())
    rows = dict(zip(surface.term_names, terms.T, strict=False))
    rows |= {"Class y": labels, "Score z": scores, "Probability p": p}
    rows["Miss y − p"] = labels - p
    note = f"The update uses {counted(size, 'row')}{', after scaling' * scaled}."
    if size > _ROWS_SHOWN:
        note += f" These are the first {_ROWS_SHOWN}."
    if size < surface.n and settings.shuffle:
        note += " The run itself shuffles the rows; this example takes them from the top."

    slope = (labels - p) @ terms
    steps = {"Before": before, "Σ (y − p) x": slope}
    if settings.learning_rate is None:
        after = run.path[min(1, len(run.path) - 1)]
        steps["Step"] = after - before
        how = "Auto has no rate: it shapes each step from the slope and the hill's curvature."
    else:
        divisor = size if settings.gradient == "mean" else 1
        if divisor > 1:
            steps[f"÷ {size:,} rows"] = slope / divisor
        step = settings.learning_rate * slope / divisor
        steps[f"× rate {settings.learning_rate:g}"] = step
        after = before + step
        how = "After = before + the step. For the bias b, x is always 1."
        if surface.penalised:
            share = settings.learning_rate * size / surface.n / divisor
            # The solvers shorten a step whose ridge would throw a weight past 0.
            moved = before + (step - share * surface.ridge * before) / max(share * surface.ridge, 1)
            moved -= moved.clip(-share * surface.lasso, share * surface.lasso)
            shrunk = np.append(moved[:-1], after[-1])
            steps["Penalty's pull"], after = shrunk - after, shrunk
            how = "After = before + the step + the penalty's pull, which spares the bias b."
    steps["After"] = after

    shown = {name: column[:_ROWS_SHOWN].tolist() for name, column in rows.items()}
    columns = {name: column.tolist() for name, column in steps.items()}
    return WorkedUpdate(
        Grid("Each row's miss", shown, dict.fromkeys(shown, ".4g"), note),
        Grid(
            "Each weight's step",
            {"Weight": surface.weight_names, **columns},
            dict.fromkeys(columns, ".5g"),
            how,
        ),
        after,
    )
