"""The lowest point of a quadratic plus a lasso, by an active-set method or by splitting."""

import numpy as np

from logit_core.penalty import steepest_slope
from logit_core.solvers.curvature import invert_lower

DAMPING = 1e-11
MOST_ROUNDS = 100
LARGE = 200  # active columns, beyond which a round for each change of set is too dear
SPLIT_STEPS = 100
LOOSEST = 1e-5  # added to a unit diagonal, so that float32 can hold the inverse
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
    settled, whole, damping = False, True, DAMPING
    for rounds in range(MOST_ROUNDS):
        slope = steepest_slope(x, gradient, lasso)
        active = ((x != 0) | ~kinked) & (scale > 0)
        urges = np.abs(slope) * scale * ~active
        if settled and urges @ urges <= 1e-6 * fall:
            break
        if not whole and np.count_nonzero(active) > LARGE:
            free = np.flatnonzero(active | (urges > 0))
            block, old = hessian[np.ix_(free, free)], x[free]
            move = _split(block, gradient[free], lasso[free], old, scale[free])
            change = move @ (gradient[free] + block @ move / 2)
            change += lasso[free] @ (np.abs(old + move) - np.abs(old))
            if change < 0:
                x[free] += move
                return x, fall - change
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


def _split(
    hessian: np.ndarray, gradient: np.ndarray, lasso: np.ndarray, x: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    """A move towards the lowest point by ADMM (Boyd et al., 2011), with one factoring."""
    start, slope, toll = x / scale, gradient * scale, lasso * scale
    stiffness = np.linalg.norm(toll) / (np.linalg.norm(start[toll > 0]) + 1e-300)
    tie = np.where(toll > 0, np.clip(stiffness, LOOSEST, 1), LOOSEST)
    try:
        lower = np.linalg.cholesky(hessian * scale * scale[:, None] + np.diag(tie))
    except np.linalg.LinAlgError:  # rounding in the Hessian's updates
        return np.zeros(len(x))
    root = invert_lower(lower[None])[0].astype(np.float32)
    inverse, toll, move = root.T @ root, toll / tie, np.zeros(len(x))
    dual = np.where(x == 0, np.clip(-slope / tie, -toll, toll), np.sign(x) * toll)
    for _ in range(SPLIT_STEPS):
        smooth = inverse @ (tie * (move - dual) - slope).astype(np.float32)
        aim = 1.7 * smooth - 0.7 * move + dual  # over-relaxed
        dual = np.clip(start + aim, -toll, toll)
        move = aim - dual
    return np.where(np.abs(start + aim) <= toll, -x, move * scale)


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
