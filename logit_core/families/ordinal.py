"""Ordered classes."""

from dataclasses import dataclass

import numpy as np

from logit_core.families.base import Family


@dataclass(frozen=True)
class Ordinal(Family):
    """The proportional-odds likelihood (McCullagh, 1980), as K - 1 cumulative scores.

    Score j is the log-odds of a class above j, x·β - threshold j, so a row's scores fall with j.
    """

    n_classes: int

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        # σ(a) - σ(b) = σ(a) σ(-b) (1 - exp(b - a)), in which nothing cancels.
        by_cut = np.array(np.transpose(scores), float, order="C")
        tails = np.log1p(np.exp(-np.abs(by_cut)))
        logs = np.zeros((self.n_classes, by_cut.shape[1]))
        logs[1:] += np.minimum(by_cut, 0) - tails
        logs[:-1] += np.minimum(-by_cut, 0) - tails
        logs[1:-1] += np.log(np.maximum(-np.expm1(np.minimum(np.diff(by_cut, axis=0), 0)), 1e-300))
        return logs.T

    def residuals(
        self, labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray, first: int = 1
    ) -> np.ndarray:
        """The weighted log-likelihood's derivative in each cumulative score (n, K - 1)."""
        cuts, own = np.arange(1, self.n_classes), probabilities[np.arange(len(labels)), labels]
        signs = (labels[:, None] == cuts) * 1.0 - (labels[:, None] == cuts - 1)
        return signs * _densities(probabilities) * (weights / np.maximum(own, 1e-300))[:, None]

    def curvature(
        self, probabilities: np.ndarray, weights: np.ndarray, a: int, b: int
    ) -> np.ndarray:
        """Each row's expected information (n,) about the cuts just below classes a and b."""
        densities, chances = _densities(probabilities), np.maximum(probabilities, 1e-300)
        if a == b:
            shared = 1 / chances[:, a - 1] + 1 / chances[:, a]
        else:
            shared = -1.0 * (abs(a - b) == 1) / chances[:, min(a, b)]
        return weights * densities[:, a - 1] * shared * densities[:, b - 1]


def _densities(probabilities: np.ndarray) -> np.ndarray:
    """The logistic density at each cut: P(below) P(above)."""
    above = probabilities[:, :0:-1].cumsum(axis=1)[:, ::-1]
    return probabilities[:, :-1].cumsum(axis=1) * above
