"""Whether a fit uses the order of its classes: as asked or, to predict, where that does better."""

from collections.abc import Callable

import numpy as np

from logit_core import (
    Family,
    Fit,
    Ordinal,
    Penalty,
    Progress,
    Settings,
    family_for,
    fit,
    fit_ordinal,
)
from logit_lab.features.sample import sample_rows
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.folds import assign_folds
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.tuning import Problem

_FOLDS = 4
_ENOUGH_ROWS = 4_000
_MOST_ROWS = 40_000
_ROUGH = Settings(tolerance=1e-6)


def ordinal_penalty(penalty: Penalty) -> Penalty:
    """A multinomial model's penalty, eased for one slope that spans all the classes.

    That slope's square is about twice the mean square of the classes' own.
    """
    return Penalty(penalty.ridge / 2, penalty.lasso)


def is_contested(recipe: Recipe) -> bool:
    """Whether held-out rows choose between the ordinal and multinomial models of a scale."""
    is_open = recipe.ordered is None and recipe.ascent.solver == "auto"
    return is_open and recipe.goal == "predict" and recipe.method != "none"


def uses_order(
    problem: Problem, data: Dataset, plan: Plan, on_progress: Callable[[Progress], bool]
) -> bool:
    """Whether to fit proportional odds. Left open, it goes by the log-loss of inner folds."""
    recipe = plan.recipe
    if not plan.outcome.ordered or not np.ptp(data.labels):
        return False
    if not is_contested(recipe):
        return recipe.ordered is not None
    folds = assign_folds(data.labels, data.groups, _FOLDS, np.random.default_rng(recipe.seed))
    labels, weights, size = data.labels, data.row_weights, data.n_classes
    design, start = problem.design, problem.start
    flattery = (design.n_columns + 1) * size * data.n / data.n_groups * weights.max()
    if data.n > _MOST_ROWS:
        rows = sample_rows(data.n, _MOST_ROWS)
        design = design.take_rows(rows)
        labels, weights, folds = labels[rows], weights[rows], folds[rows]

    def likelihood(family: Family, theta: tuple[np.ndarray, np.ndarray]) -> float:
        rows = np.flatnonzero(tested)
        logs = family.log_probabilities(design.times(theta[0])[rows] + theta[1])
        return float(weights[rows] @ logs[np.arange(len(rows)), labels[rows]])

    def held_out(fitter: Callable[..., Fit], penalty: Penalty, family: Family) -> float:
        found = fitter(
            design,
            labels,
            size,
            weights=weights * ~held,
            penalty=penalty,
            settings=_ROUGH,
            on_progress=on_progress,
        )
        return likelihood(family, (found.coefficients, found.intercepts))

    lead, is_only_fold = 0.0, data.n > _FOLDS * _ENOUGH_ROWS
    for fold in range(min(_FOLDS, 1 + _FOLDS * _ENOUGH_ROWS // data.n)):
        held = folds == fold
        if not held.any() or len(np.unique(labels[~held])) < 2:
            continue
        # A class that the other rows lack says nothing about either model.
        tested = held & np.isin(labels, labels[~held])
        ordinal = held_out(fit_ordinal, ordinal_penalty(problem.penalty), Ordinal(size))
        # Tuning's fit has seen these rows, which flatters it by under one for each coefficient.
        # Numbered classes with no real order end here, and save a quarter of their time.
        if is_only_fold and start and likelihood(family_for(size), start) - ordinal > flattery:
            return False
        lead += ordinal - held_out(fit, problem.penalty, family_for(size))
    return bool(lead >= 0)
