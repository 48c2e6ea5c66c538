"""Probabilities from scores, with no overflow."""

import numpy as np


def log_probabilities(scores: np.ndarray) -> np.ndarray:
    """Scores (n, k) -> log probabilities (n, K), where K is 2 when k is 1."""
    scores = np.asarray(scores, dtype=float)
    if scores.shape[1] == 1:
        return -np.logaddexp(0.0, np.hstack([scores, -scores]))
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Scores (n, k) -> probabilities (n, K), where K is 2 when k is 1."""
    return np.exp(log_probabilities(scores))
