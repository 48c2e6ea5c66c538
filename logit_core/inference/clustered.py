"""The leave-one-cluster-out variance, which stays honest with few or uneven clusters."""

import numpy as np

from logit_core.inference.information import CentredDesign

# Past this many clusters for each coefficient, the plain sandwich is within 1%.
_PLENTY = 100
_MOST_CELLS = 30_000_000
_MOST_ROUNDS = 30


def jackknife_covariance(
    X: CentredDesign,
    probabilities: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    groups: np.ndarray,
    root: np.ndarray,
) -> np.ndarray | None:
    """CR3 (Mancl and DeRouen 2001), from one Newton step for each cluster that is left out.

    The step solves (H − H_g) δ = s_g, here for all clusters at once by its Neumann series. None
    where it is needless or too large. `root @ root.T` is the inverse information.
    """
    size, order = len(root), np.argsort(groups, kind="stable")
    is_first = np.r_[True, np.diff(groups[order]) != 0]
    starts, cluster = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    if len(starts) > _PLENTY * size or X.n_rows * size > _MOST_CELLS:
        return None
    X, p, weights = X.take_rows(order), probabilities[order, 1:], weights[order, None]
    dense = X.design.to_dense()

    def solved(pulls: np.ndarray) -> np.ndarray:
        scores = (pulls[:, :, None] * dense[:, None]).reshape(X.n_rows, -1)
        return np.add.reduceat(scores, starts) @ root @ root.T

    shift = step = solved(residuals[order])
    for _ in range(_MOST_ROUNDS):
        moves = np.einsum("nw,nmw->nm", dense, step[cluster].reshape(X.n_rows, -1, X.width))
        step = solved(weights * p * (moves - (p * moves).sum(axis=1, keepdims=True)))
        shift = shift + step
        if (np.square(step).sum(axis=0) <= 1e-8 * np.square(shift).sum(axis=0)).all():
            break
    return shift.T @ shift * (len(starts) - 1) / len(starts)


def student_95(df: float) -> float:
    """The 97.5% point of Student's t, to three digits (Abramowitz and Stegun 26.7.5)."""
    if df < 3:
        return 12.706 if df < 2 else 4.303
    return float(np.polyval([1.5895, 2.5558, 2.8225, 2.3723, 1.959963984540054], 1 / df))
