"""A penalty's strength by inner validation, for lassos and designs too wide for the evidence."""

from collections.abc import Callable

import numpy as np

from logit_core import Design, Fit, Penalty, Progress, fit, log_probabilities
from logit_lab.features.sample import sample_rows
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.evidence_tuner import ROUGH
from logit_lab.modelling.folds import assign_folds, forward_splits

_FOLDS = 4
# Folds are scored until they hold this many rows, which is enough to rank a few strengths.
_ENOUGH_ROWS = 400
_MOST_ROWS = 50_000
_STEP = 3.0
_MOST_STEPS = 9


def best_strength(
    design: Design,
    data: Dataset,
    penalty_at: Callable[[float], Penalty],
    first: float,
    seed: int,
    on_progress: Callable[[Progress], bool],
) -> tuple[float, Fit, float]:
    """Walk from `first` while the held-out loss falls. Also gives a fit there, and that loss."""
    rng = np.random.default_rng(seed)
    folds = assign_folds(data.labels, data.groups, _FOLDS, rng)
    n_folds = min(_FOLDS, 1 + _FOLDS * _ENOUGH_ROWS // data.n)
    labels, weights = data.labels, data.row_weights
    unseen: np.ufunc = np.equal
    if data.days is not None and (periods := forward_splits(data.days, n_folds, 0.2 * n_folds)):
        # Under drift a period is tested without any later one.
        folds, n_folds, unseen = np.full(data.n, -1), len(periods), np.greater_equal
        for fold, (_, later) in enumerate(periods):
            folds[later] = fold
    if data.n > _MOST_ROWS:
        rows = sample_rows(data.n, _MOST_ROWS)
        design = design.take_rows(rows)
        labels, weights, folds = labels[rows], weights[rows], folds[rows]
    # Held rows get a weight of 0, since a wide design is too large to copy for each fold.
    splits = [(~unseen(folds, fold), folds == fold) for fold in range(n_folds)]
    splits = [split for split in splits if split[0].any()] or [(folds >= 0, folds < 0)]
    fits: dict[int, list[Fit]] = {}
    losses: dict[int, float] = {}

    def try_step(step: int, near: int) -> None:
        fits[step], losses[step] = [], 0.0
        for i, (seen, held) in enumerate(splits):
            trial = fit(
                design,
                labels,
                data.n_classes,
                weights=weights * seen,
                penalty=penalty_at(first * _STEP**step),
                settings=ROUGH,
                warm_start=fits[near][i] if near != step else None,
                on_progress=on_progress,
            )
            scores = design.times(trial.coefficients)[held] + trial.intercepts
            given = log_probabilities(scores)[np.arange(len(scores)), labels[held]]
            losses[step] -= weights[held] @ given
            fits[step].append(trial)

    best = 0
    try_step(0, 0)
    for direction in (-1, 1):
        while abs(best) < _MOST_STEPS and best + direction not in losses:
            try_step(best + direction, best)
            # On separable rows the loss falls for ever, by less and less.
            if losses[best + direction] < losses[best] - (0.5 if direction < 0 else 0.05):
                best += direction
    return first * _STEP**best, fits[best][0], losses[best]
