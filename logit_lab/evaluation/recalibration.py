"""Moving a model's level to that of a labelled file, and leaving its ranking alone."""

from dataclasses import replace

import numpy as np

from logit_lab.evaluation.calibration import log_odds
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.baseline import Baseline, Recalibration
from logit_lab.modelling.cutoff_rules import TunedRule
from logit_lab.modelling.model import Model

_MOST_STEPS = 100


def recalibrated(model: Model, evaluation: Evaluation) -> Model:
    """The model with the intercepts under which each class is expected as often as it was seen."""
    if not evaluation.totals.all():
        absent = model.outcome.classes[int(evaluation.totals.argmin())]
        raise InputError(
            f"{quoted(evaluation.table.name)} has no row of {quoted(absent)}, so it cannot set "
            "the model's level."
        )
    family, weights = model.family, evaluation.weights
    scores, shifts = model.scores(evaluation.encoded), np.zeros(len(model.intercepts))
    k = len(shifts)

    def gap(moved: np.ndarray) -> np.ndarray:
        return (evaluation.totals - weights @ family.probabilities(scores + moved))[-k:]

    for _ in range(_MOST_STEPS):
        # Newton's method, with the few derivatives by differences so that any family will do.
        here = gap(shifts)
        if np.abs(here).max() < 1e-9 * weights.sum():
            break
        slopes = np.array([here - gap(shifts + step) for step in 1e-6 * np.eye(k)]).T / 1e-6
        step = np.linalg.lstsq(slopes, here, rcond=1e-6)[0]
        shifts += step / max(np.abs(step).max(), 1)
    record = Recalibration(evaluation.table.name, evaluation.n, tuple(shifts.tolist()))
    cutoff = model.cutoff
    if isinstance(model.recipe.cutoff, TunedRule) and k == 1 and 0 < cutoff < 1:
        # It stands for a place in the ranking, where any other stands for a risk.
        cutoff = float(family.probabilities(log_odds(np.array([[cutoff]])) + shifts)[0, 1])
    return replace(
        model,
        cutoff=cutoff,
        intercepts=model.intercepts + shifts,
        recalibrations=(*model.recalibrations, record),
        baseline=_moved(model, shifts),
    )


def _moved(model: Model, shifts: np.ndarray) -> Baseline | None:
    """The training scores, as the new level would have given them, where that can be known."""
    if model.baseline is None or len(shifts) > 1:
        return None
    edges = log_odds(np.array(model.baseline.edges)) + shifts
    moved = model.family.probabilities(edges[:, None])[:, 1]
    return replace(model.baseline, edges=tuple(moved.tolist()), deviance=None)
