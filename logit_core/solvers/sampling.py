"""Choosing the few rows that can stand for all of them."""

import numpy as np

from logit_core.objective import Objective

DRAWS = 2**16


def sample_rows(
    objective: Objective, importance: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """About `size` rows drawn by importance, and how many rows each stands for.

    A row counts for more if it holds a rare category or word, which a plain sample would miss.
    Overwrites `importance`.
    """
    design = objective.design
    if objective.rarity is not None:
        # A rare level's rows are needed even where all of them are well fitted.
        importance += objective.rarity * (importance + importance.mean() / 4) * 2
    if objective.weights is not None:
        importance *= objective.weights / objective.weights.max()
    tickets = importance
    tickets *= DRAWS * size / importance.sum()
    # Whole-number draws are several times faster than fractions. The seed is fixed, as it
    # changes the path alone.
    raw = np.random.SFC64(size).random_raw(design.n_rows // 4 + 1)
    rows = np.flatnonzero(raw.view(np.uint16)[: design.n_rows] < tickets)
    return rows, DRAWS / np.minimum(np.ceil(tickets[rows], dtype=float), DRAWS)
