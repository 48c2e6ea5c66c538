"""Linear algebra that the solvers and the inference share."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

# A step s, the change y in the gradient over it, and their product s·y.
CurvaturePair = tuple[np.ndarray, np.ndarray, float]


def invert_lower(lower: np.ndarray, smallest: int = 24) -> np.ndarray:
    """The inverse of a lower triangular matrix, or of a stack, by halves down to `smallest`.

    NumPy has no triangular solver, and its general one does six times the work.
    """
    half = lower.shape[-1] // 2
    if half < smallest:
        return np.linalg.inv(lower)
    inverse = np.zeros_like(lower)
    top = inverse[..., :half, :half] = invert_lower(lower[..., :half, :half], smallest)
    bottom = inverse[..., half:, half:] = invert_lower(lower[..., half:, half:], smallest)
    inverse[..., half:, :half] = -(bottom @ lower[..., half:, :half]) @ top
    return inverse


def stacked_root(matrix: np.ndarray, blocks: Iterable[np.ndarray]) -> np.ndarray:
    """A triangular U with UᵀU = matrix + Σ AᵀA over the `blocks` A. `matrix` is semi-definite.

    QR never forms AᵀA, so it keeps twice the digits where the rows of A are huge.
    """
    scale = np.sqrt(np.diag(matrix))
    safe = np.where(scale > 0, scale, 1)
    values, vectors = np.linalg.eigh(matrix / safe / safe[:, None])
    stack = [(vectors * np.sqrt(np.maximum(values, 1e-15))).T * scale]
    for block in blocks:
        stack.append(block)
        if sum(map(len, stack)) > 8 * len(matrix) + 2000:
            stack = [np.linalg.qr(np.vstack(stack), mode="r")]
    return np.asarray(np.linalg.qr(np.vstack(stack), mode="r"))


def two_loop(gradient: np.ndarray, pairs: Sequence[CurvaturePair], solve: Callable) -> np.ndarray:
    """L-BFGS's inverse Hessian times `gradient`; `solve` applies the first one (Nocedal, 1980)."""
    step, alphas = gradient.copy(), []
    for s, y, sy in reversed(pairs):
        alphas.append(np.vdot(s, step) / sy)
        step -= alphas[-1] * y
    step = solve(step)
    for (s, y, sy), alpha in zip(pairs, reversed(alphas), strict=True):
        step += (alpha - np.vdot(y, step) / sy) * s
    return step
