"""The lowest point of a quadratic plus a lasso, by an active-set method."""

import numpy as np

from logit_core.penalty import steepest_slope

DAMPING = 1e-11
MOST_ROUNDS = 200


def minimise_quadratic(
    hessian: np.ndarray, gradient: np.ndarray, lasso: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, float]:
    """Minimise g·d + d·H·d / 2 + lasso·|start + d|. Returns start + d, and the fall."""
    diagonal = np.diagonal(hessian)
    scale = np.where(diagonal > 0, diagonal**-0.5, 0)
    kinked = lasso > 0
    # A column with no curvature is constant, so the lasso alone decides it.
    x = np.where(kinked & (scale == 0), 0, start)
    fall = float(lasso @ np.abs(start - x))
    settled = False
    for _ in range(MOST_ROUNDS):
        slope = steepest_slope(x, gradient, lasso)
        active = ((x != 0) | ~kinked) & (scale > 0)
        urges = np.abs(slope) * scale * ~active
        if settled and urges @ urges <= 1e-6 * fall:
            break
        # The active set at most doubles, which keeps the systems small and rarely singular.
        entering = np.argsort(-urges)[: max(np.count_nonzero(active), 20)]
        active[entering[urges[entering] > 0]] = True
        free, step = _newton_step(hessian, slope, scale, np.flatnonzero(active), kinked & (x == 0))

        # Try ever shorter steps, down to the first zero met, stopping each coefficient at zero.
        old = x[free]
        reach = np.where(kinked[free] & (old * step < 0), -old / step, np.inf)
        settled = reach.min() >= 1
        shares = np.ones(1) if settled else reach.min() ** np.linspace(0, 1, 12)
        moves = np.where(shares[:, None] >= reach, -old, shares[:, None] * step)
        rows = hessian[free]
        changes = moves @ slope[free] + np.einsum("ij,ij->i", moves @ rows[:, free], moves) / 2
        best = changes.argmin()
        if not changes[best] < 0:
            break
        x[free] = old + moves[best]
        gradient = gradient + moves[best] @ rows
        fall -= changes[best]
    return x, fall


def _newton_step(
    hessian: np.ndarray, slope: np.ndarray, scale: np.ndarray, free: np.ndarray, at_kink: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Newton's step on `free`, less those that would leave zero on the uphill side."""
    while True:
        unit = hessian[free][:, free] * scale[free] * scale[free, None]
        np.einsum("ii->i", unit)[:] += DAMPING
        step = -np.linalg.solve(unit, slope[free] * scale[free]) * scale[free]
        uphill = at_kink[free] & (step * slope[free] > 0)
        if not uphill.any():
            return free, step
        free = free[~uphill]
