"""What every likelihood provides. There are n rows, K classes and k scores."""

from abc import ABC, abstractmethod

import numpy as np


class Family(ABC):
    """A likelihood: how scores (n, k) give the probabilities (n, K) of the classes.

    Only K - 1 contrasts of the scores are identified, and inference is about those. The residuals
    and curvature here are the canonical link's; a family with another link overrides them.
    """

    n_classes: int

    @property
    def n_scores(self) -> int:
        """k, the number of scores for each row."""
        return self.n_classes - 1

    @abstractmethod
    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Log probabilities (n, K), with no overflow at any score."""

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities (n, K)."""
        return np.exp(self.log_probabilities(scores))

    def classify(self, probabilities: np.ndarray, cutoff: float | None = None) -> np.ndarray:
        """Each row's predicted class: the likeliest. Only two classes have a cut-off."""
        return probabilities.argmax(axis=1)

    def contrasts(self, scores: np.ndarray) -> np.ndarray:
        """Scores or coefficients (n, k) as contrasts (n, K - 1) with the reference, class 0."""
        return scores

    def from_contrasts(self, theta: np.ndarray) -> np.ndarray:
        """The scores or coefficients (n, k) that have the contrasts `theta` (n, K - 1)."""
        return theta

    def residuals(
        self, labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray, first: int = 1
    ) -> np.ndarray:
        """Weighted y - p (n, K - first): the log-likelihood's derivative in each class's score."""
        observed = labels[:, None] == np.arange(first, self.n_classes)
        return (observed - probabilities[:, first:]) * weights[:, None]

    def curvature(
        self, probabilities: np.ndarray, weights: np.ndarray, a: int, b: int
    ) -> np.ndarray:
        """Each row's information (n,) about the scores of classes a and b: w pₐ (δₐᵦ − pᵦ)."""
        return weights * probabilities[:, a] * ((a == b) - probabilities[:, b])

    @staticmethod
    def variances(loss_gradient: np.ndarray) -> np.ndarray:
        """p (1 - p) for each score, from the loss gradient p - y that the solvers keep."""
        size = np.abs(loss_gradient)
        size -= np.square(loss_gradient)
        return size
