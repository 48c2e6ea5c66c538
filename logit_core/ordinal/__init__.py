"""The proportional-odds model for ordered classes. `fit_ordinal` is the way in."""

from itertools import chain

import numpy as np

from logit_core.ascent import MOST_COEFFICIENTS_KEPT, OnProgress, WarmStart, checked_rows
from logit_core.design import Design
from logit_core.families.binary import CERTAIN
from logit_core.ordinal.likelihood import OrdinalLikelihood, OrdinalPoint, centre_columns
from logit_core.ordinal.newton import newton
from logit_core.penalty import ColumnPenalty, Penalty
from logit_core.results import Fit, History, Progress, Status
from logit_core.settings import Settings

MOST_STEPS = 300


def fit_ordinal(
    design: Design,
    labels: np.ndarray,
    n_classes: int,
    *,
    weights: np.ndarray | None = None,
    penalty: Penalty = Penalty(),  # noqa: B008 (frozen)
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    warm_start: WarmStart | None = None,
    on_progress: OnProgress | None = None,
) -> Fit:
    """Maximise the penalised proportional-odds likelihood. The arguments are those of `fit`.

    The coefficients (p, K - 1) have equal columns, and the intercepts are minus the thresholds.
    Of the settings, only `epochs` and `tolerance` count.
    """
    labels, p = np.asarray(labels), design.n_columns
    weights = checked_rows(design.n_rows, labels, n_classes, weights)
    weights = np.ones(design.n_rows) if weights is None else weights
    # A class with no rows has no width, so the fit is that of the others.
    present = np.bincount(labels, weights, n_classes) > 0
    if present.sum() < 2:
        raise ValueError("An ordinal fit needs rows of two or more classes.")
    ranks, m = np.maximum(present.cumsum() - 1, 0), int(present.sum()) - 1
    centred, centre = centre_columns(design, weights)
    likelihood = OrdinalLikelihood(centred, ranks[labels], m + 1, weights)
    strengths = ColumnPenalty.of(penalty, p).take(np.minimum(np.arange(p + m), p))
    total, max_epochs = float(weights.sum()), settings.epochs or MOST_STEPS
    losses, errors, path, intercepts = [], [], [], []
    with np.errstate(all="ignore"):
        first = _start(likelihood, strengths, warm_start, centre, present)
        steps = newton(likelihood, strengths, first, settings.tolerance * total)
        status = Status.OUT_OF_EPOCHS
        for epoch, (point, converged) in enumerate(chain([(first, False)], steps)):
            slopes, cuts = np.split(point.parameters, [p])
            coefficients = slopes[:, None].repeat(n_classes - 1, axis=1)
            cuts = np.r_[cuts[0] + CERTAIN, cuts, cuts[-1] - CERTAIN] - centre @ slopes
            intercepts.append(cuts[present.cumsum()[:-1]])
            path += [coefficients] * (coefficients.size <= MOST_COEFFICIENTS_KEPT)
            losses.append(point.loss / total)
            errors.append(weights @ np.square(point.below + point.above))
            if on_progress and on_progress(Progress(epoch, max_epochs, losses[-1])):
                status = Status.STOPPED
            elif converged:
                status = Status.CONVERGED
            if status is not Status.OUT_OF_EPOCHS or epoch >= max_epochs:
                break
    kept, epochs = np.array(path) if path else None, np.arange(epoch + 1)
    history = History(epochs, np.array(losses), np.array(errors), kept, np.array(intercepts))
    return Fit(
        coefficients, intercepts[-1], status, epoch, 2 * epoch + 1, None, losses[-1], history
    )


def _start(
    likelihood: OrdinalLikelihood,
    penalty: ColumnPenalty,
    warm_start: WarmStart | None,
    centre: np.ndarray,
    present: np.ndarray,
) -> OrdinalPoint:
    """The warm start, unless the best fit with no column is better."""
    totals = likelihood.class_weights
    odds = totals[:0:-1].cumsum()[::-1] / totals[:-1].cumsum()
    cold = likelihood.at(np.r_[np.zeros(len(centre)), np.log(odds)])
    if warm_start is None:
        return cold
    if isinstance(warm_start, Fit):
        warm_start = warm_start.coefficients, warm_start.intercepts
    both = np.vstack(warm_start)
    if both.shape != (len(centre) + 1, len(present) - 1) or not np.isfinite(both).all():
        raise ValueError("A warm start needs finite coefficients (p, k) and intercepts (k,).")
    slopes = both[:-1, 0]
    warm = likelihood.at(np.r_[slopes, both[-1, np.flatnonzero(present)[:-1]] + centre @ slopes])
    return warm if warm.loss + penalty.value(warm.parameters[None]) < cold.loss else cold
