"""The likelihoods: one `Family` for each kind of outcome."""

import numpy as np

from logit_core.families.binary import Binary
from logit_core.families.multinomial import Multinomial

# The families with the canonical link, whose loss gradient is p - y. The solvers fit these.
CanonicalFamily = Binary | Multinomial


def family_for(n_classes: int) -> CanonicalFamily:
    """The family of an outcome with so many unordered classes."""
    return Binary() if n_classes == 2 else Multinomial(n_classes)


def family_of_scores(scores: np.ndarray) -> CanonicalFamily:
    """The unordered family whose scores, or coefficients, have this shape (n, k)."""
    return family_for(max(np.shape(scores)[1], 2))


def log_probabilities(scores: np.ndarray) -> np.ndarray:
    """Log probabilities (n, K) of unordered classes from scores (n, k); K is 2 when k is 1."""
    return family_of_scores(scores).log_probabilities(scores)


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Probabilities (n, K) of unordered classes from scores (n, k); K is 2 when k is 1."""
    return family_of_scores(scores).probabilities(scores)
