"""The lowest point of a quadratic plus a lasso, by an active-set method or by ADMM."""

import numpy as np

from logit_core.linalg import invert_lower
from logit_core.penalty import pseudo_gradient

DAMPING = 1e-11
MOST_ROUNDS = 100
LARGE = 200  # active columns, beyond which a round for each change of set is too dear (up to 3x)
ADMM_STEPS = 100
LEAST_RHO = 1e-5  # added to a unit diagonal, so that float32 can hold the inverse
PATIENCE = 6  # rounds, after which a rough answer will do: the next Hessian will differ anyway


def minimise_quadratic(
    hessian: np.ndarray, gradient: np.ndarray, lasso: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, float]:
    """Minimise g·d + d·H·d / 2 + lasso·|start + d|. Returns start + d, and the decrease."""
    diagonal = np.diagonal(hessian)
    scale = np.where(diagonal > 0, diagonal**-0.5, 0)
    penalised = lasso > 0
    # A column with no curvature is constant, so the lasso alone decides it.
    x = np.where(penalised & (scale == 0), 0, start)
    decrease = float(lasso @ np.abs(start - x))
    settled, full_step, damping = False, True, DAMPING
    for rounds in range(MOST_ROUNDS):
        slope = pseudo_gradient(x, gradient, lasso)
        active = ((x != 0) | ~penalised) & (scale > 0)
        kkt_violation = np.abs(slope) * scale * ~active
        if settled and kkt_violation @ kkt_violation <= 1e-6 * decrease:
            break
        if not full_step and np.count_nonzero(active) > LARGE:
            free = np.flatnonzero(active | (kkt_violation > 0))
            block, old = hessian[np.ix_(free, free)], x[free]
            move = _admm(block, gradient[free], lasso[free], old, scale[free])
            change = move @ (gradient[free] + block @ move / 2)
            change += lasso[free] @ (np.abs(old + move) - np.abs(old))
            if change < 0:
                x[free] += move
                return x, decrease - change
        # The active set at most doubles, which keeps the systems small and rarely singular.
        entering = np.argsort(-kkt_violation)[: max(np.count_nonzero(active), 20)]
        active[entering[kkt_violation[entering] > 0]] = True
        free, step = _newton_step(
            hessian, slope, scale, np.flatnonzero(active), penalised & (x == 0), damping
        )

        # Try ever shorter steps, down to the first zero met, stopping each coefficient at zero.
        old = x[free]
        to_zero = np.where(penalised[free] & (old * step < 0), -old / step, np.inf)
        full_step = to_zero.min() >= 1
        settled = full_step and damping == DAMPING
        # Collinear columns give steps so long that each round would zero only one coefficient.
        damping = min(max(10 * damping, 1e-4), 0.1) if to_zero.min() < 0.02 else damping / 30
        damping = damping if damping > 1e-7 else DAMPING
        sizes = np.ones(1) if full_step else to_zero.min() ** np.linspace(0, 1, 12)
        moves = np.where(sizes[:, None] >= to_zero, -old, sizes[:, None] * step)
        rows = hessian[free]
        changes = moves @ slope[free] + np.einsum("ij,ij->i", moves @ rows[:, free], moves) / 2
        best = changes.argmin()
        if not changes[best] < 0:
            break
        x[free] = old + moves[best]
        gradient = gradient + moves[best] @ rows
        decrease -= changes[best]
        if rounds >= PATIENCE and -changes[best] < 0.003 * decrease:
            break
    return x, decrease


def _admm(
    hessian: np.ndarray, gradient: np.ndarray, lasso: np.ndarray, x: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    """A move towards the lowest point by ADMM (Boyd et al., 2011), with one factoring."""
    start, slope, threshold = x / scale, gradient * scale, lasso * scale
    ratio = np.linalg.norm(threshold) / (np.linalg.norm(start[threshold > 0]) + 1e-300)
    rho = np.where(threshold > 0, np.clip(ratio, LEAST_RHO, 1), LEAST_RHO)
    try:
        lower = np.linalg.cholesky(hessian * scale * scale[:, None] + np.diag(rho))
    except np.linalg.LinAlgError:  # rounding in the Hessian's updates
        return np.zeros(len(x))
    root = invert_lower(lower).astype(np.float32)
    inverse, threshold, move = root.T @ root, threshold / rho, np.zeros(len(x))
    dual = np.where(x == 0, np.clip(-slope / rho, -threshold, threshold), np.sign(x) * threshold)
    for _ in range(ADMM_STEPS):
        smooth = inverse @ (rho * (move - dual) - slope).astype(np.float32)
        relaxed = 1.7 * smooth - 0.7 * move + dual  # over-relaxed
        dual = np.clip(start + relaxed, -threshold, threshold)
        move = relaxed - dual
    return np.where(np.abs(start + relaxed) <= threshold, -x, move * scale)


def _newton_step(
    hessian: np.ndarray,
    slope: np.ndarray,
    scale: np.ndarray,
    free: np.ndarray,
    at_zero: np.ndarray,
    damping: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Newton's step on `free`, less those that would leave zero on the uphill side."""
    while True:
        unit = hessian[free][:, free] * scale[free] * scale[free, None]
        np.einsum("ii->i", unit)[:] += damping
        step = -np.linalg.solve(unit, slope[free] * scale[free]) * scale[free]
        uphill = at_zero[free] & (step * slope[free] > 0)
        if not uphill.any():
            return free, step
        free = free[~uphill]
