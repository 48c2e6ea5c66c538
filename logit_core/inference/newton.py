"""Plain Newton's method for two classes and a few dense columns, where set-up would dominate."""

import numpy as np

_MOST_STEPS = 40


def newton_fit(
    columns: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    start: np.ndarray,
    offset: np.ndarray | float = 0.0,
) -> tuple[np.ndarray, np.ndarray] | None:
    """The maximum-likelihood coefficients of `columns` (p, n), and the inverse information.

    None if there is no finite, unique maximum.
    """
    theta, previous = np.array(start, float), np.inf
    step = np.zeros_like(theta)
    for _ in range(_MOST_STEPS):
        fitted = 0.5 + 0.5 * np.tanh(0.5 * (theta @ columns + offset))
        gradient = columns @ (weights * (y - fitted))
        if gradient @ step < -0.8 * previous:
            # The last step went far past the maximum along it.
            step, previous = step / 2, previous / 2
            theta -= step
            continue
        try:
            inverse = np.linalg.inv((columns * (weights * fitted * (1 - fitted))) @ columns.T)
        except np.linalg.LinAlgError:
            return None
        step = inverse @ gradient
        previous = gradient @ step
        theta += step
        # Under separation the gain vanishes too, but the steps stay long.
        if 0 <= previous < 1e-7:
            return (theta, inverse) if np.abs(step @ columns).max() < 0.1 else None
    return None
