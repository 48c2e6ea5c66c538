"""Noticing that extreme rows may have misled a descent, and finishing it by the barrier method."""

from collections.abc import Callable, Iterator

import numpy as np

from logit_core.design.extremes import extremeness, probe_spread
from logit_core.solvers.auto.barrier import Barrier
from logit_core.solvers.objective import PROBE_ROWS, Iterate, Objective

# Each point reached, and whether it is the optimum. A path that gives up just ends.
Path = Iterator[tuple[Iterate, bool]]
Descent = Callable[[Objective, Iterate, float], Path]

SUSPICIOUS = 30  # spreads: a column's mean slope, or the root of its mean curvature
PATIENCE = 30  # steps, after which a descent is looked into without waiting for its end
MOST_WEIGHTS = 600  # that the barrier method moves together; beyond it, blocks take turns
MOST_TURNS = 30
# In log-likelihood, at a mean weight of 1: what rounding scores such as 1e12 - 1e12 may cost.
ROUNDING = 1e-4


def checked(descend: Descent, objective: Objective, point: Iterate, target: float) -> Path:
    """A descent whose claim to the optimum holds with extreme rows too."""
    narrow = point.theta.size <= MOST_WEIGHTS
    for steps, (point, converged) in enumerate(descend(objective, point, target)):  # noqa: B020
        if converged or (steps == PATIENCE and narrow and _extreme_rows(objective)):
            break
        yield point, False
    if (found := _extreme_rows(objective)) is None:
        if converged:
            yield point, True
        return
    sizes, holders = found
    every = np.arange(objective.design.n_columns)
    barrier = Barrier(objective, sizes, every if narrow else np.append(holders, every[-1]))
    allowed = max(target, ROUNDING * objective.total_weight / len(sizes))
    for _ in range(MOST_TURNS):
        before, floor = point.value, 0.0
        for theta, bound in barrier.path(point.theta, min(target, 1e-14 * objective.total_weight)):
            new, floor = objective.evaluate(theta), max(floor, bound)
            point = new if new.value <= point.value else point
            yield point, False
        point = _with_exact_zeros(objective, point, holders, allowed / 1e4)
        if narrow or (converged and before - point.value <= allowed / 100):
            if point.value - floor <= allowed:
                yield point, True
            return
        for point, converged in descend(objective, point, target):  # noqa: B007, B020
            yield point, False


def _extreme_rows(objective: Objective) -> tuple[np.ndarray, np.ndarray] | None:
    """The rows' extremeness and the columns that cause it, if any have swayed the descent.

    A row misleads only through a slope or a curvature that it dominates, so the rows are read only
    if the descent has met one.
    """
    seen, total = objective.peaks, objective.total_weight
    met = np.maximum(seen.slopes / total, np.sqrt(seen.curvatures / total))
    # A ridge adds the curvature of ordinary rows with this spread, which a cell must drown too.
    least = np.sqrt(objective.penalty.ridge / total)
    spread = np.maximum(probe_spread(objective.design, PROBE_ROWS), least)
    suspects = np.flatnonzero(met > SUSPICIOUS * spread)
    if not len(suspects):
        return None
    if not len(extremeness(objective.design, suspects, least)[1]):
        return None
    dense = np.flatnonzero(objective.design.sparsity_rank() == 1)
    return extremeness(objective.design, np.union1d(suspects, dense), least)


def _with_exact_zeros(
    objective: Objective, point: Iterate, holders: np.ndarray, allowed: float
) -> Iterate:
    """The point with zeros where the barrier has left a lasso's weights just short of them."""
    lasso = objective.penalty.lasso
    tiny = (lasso > 0) & (np.abs(point.theta) * lasso < allowed)
    for zeros in (tiny, tiny & ~np.isin(np.arange(len(lasso)), holders)):
        if zeros.any() and (new := objective.evaluate(point.theta * ~zeros)).value <= (
            point.value + allowed
        ):
            return new
    return point
