"""Choosing the few rows that can stand for all of them."""

import numpy as np

from logit_core.objective import Objective

DRAWS = 2**16


def sample_rows(
    objective: Objective, importance: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """About `size` rows drawn by importance, and how many rows each stands for.

    A row counts for more if it holds a rare category or word, which a plain sample would miss.
    """
    design = objective.design
    if objective.weights is not None:
        importance = importance * (objective.weights / objective.weights.max())
    if (thin := design.mostly_zero_part()) is not None:
        squares = thin.squared()
        totals = squares.transpose_times(importance)
        rarity = squares.times(
            np.divide(importance.sum(), totals, where=totals > 0, out=0 * totals)
        )
        importance = importance * (rarity + design.n_columns - thin.n_columns)
        objective.count(1)
    tickets = importance * (DRAWS * size / importance.sum())
    # Whole-number draws are several times faster than fractions. The seed is fixed, as it
    # changes the path alone.
    raw = np.random.SFC64(size).random_raw(design.n_rows // 4 + 1)
    rows = np.flatnonzero(raw.view(np.uint16)[: design.n_rows] < tickets)
    return rows, DRAWS / np.minimum(np.ceil(tickets[rows], dtype=float), DRAWS)
