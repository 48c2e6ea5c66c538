"""The lowest point of a quadratic plus a lasso, by an active-set method."""

import numpy as np

from logit_core.penalty import steepest_slope

DAMPING = 1e-11
MOST_ROUNDS = 100
PATIENCE = 6  # rounds, after which a rough answer will do: the next Hessian will differ anyway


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
    settled, damping = False, DAMPING
    for rounds in range(MOST_ROUNDS):
        slope = steepest_slope(x, gradient, lasso)
        active = ((x != 0) | ~kinked) & (scale > 0)
        urges = np.abs(slope) * scale * ~active
        if settled and urges @ urges <= 1e-6 * fall:
            break
        # The active set at most doubles, which keeps the systems small and rarely singular.
        entering = np.argsort(-urges)[: max(np.count_nonzero(active), 20)]
        active[entering[urges[entering] > 0]] = True
        free, step = _newton_step(
            hessian, slope, scale, np.flatnonzero(active), kinked & (x == 0), damping
        )

        # Try ever shorter steps, down to the first zero met, stopping each coefficient at zero.
        old = x[free]
        reach = np.where(kinked[free] & (old * step < 0), -old / step, np.inf)
        whole = reach.min() >= 1
        settled = whole and damping == DAMPING
        # Collinear columns give steps so long that each round would zero only one coefficient.
        damping = min(max(10 * damping, 1e-4), 0.1) if reach.min() < 0.02 else damping / 30
        damping = damping if damping > 1e-7 else DAMPING
        shares = np.ones(1) if whole else reach.min() ** np.linspace(0, 1, 12)
        moves = np.where(shares[:, None] >= reach, -old, shares[:, None] * step)
        rows = hessian[free]
        changes = moves @ slope[free] + np.einsum("ij,ij->i", moves @ rows[:, free], moves) / 2
        best = changes.argmin()
        if not changes[best] < 0:
            break
        x[free] = old + moves[best]
        gradient = gradient + moves[best] @ rows
        fall -= changes[best]
        if rounds >= PATIENCE and -changes[best] < 0.003 * fall:
            break
    return x, fall


def _newton_step(
    hessian: np.ndarray,
    slope: np.ndarray,
    scale: np.ndarray,
    free: np.ndarray,
    at_kink: np.ndarray,
    damping: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Newton's step on `free`, less those that would leave zero on the uphill side."""
    while True:
        unit = hessian[free][:, free] * scale[free] * scale[free, None]
        np.einsum("ii->i", unit)[:] += damping
        step = -np.linalg.solve(unit, slope[free] * scale[free]) * scale[free]
        uphill = at_kink[free] & (step * slope[free] > 0)
        if not uphill.any():
            return free, step
        free = free[~uphill]
