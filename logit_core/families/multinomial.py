"""Three or more classes with no order."""

from dataclasses import dataclass

import numpy as np

from logit_core.families.base import Family


@dataclass(frozen=True)
class Multinomial(Family):
    """The multinomial likelihood: one score for each class, and p = softmax(scores)."""

    n_classes: int
    max_curvature = 1 / 2  # of one row's loss

    @property
    def n_scores(self) -> int:
        return self.n_classes

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        by_class = np.array(np.transpose(scores), float, order="C")
        by_class -= by_class.max(axis=0)
        return (by_class - np.log(np.exp(by_class).sum(axis=0))).T

    def contrasts(self, scores: np.ndarray) -> np.ndarray:
        return scores[:, 1:] - scores[:, :1]

    def from_contrasts(self, theta: np.ndarray) -> np.ndarray:
        return np.column_stack([np.zeros(len(theta)), theta])

    # What follows serves the solvers, whose scores are (k, n).

    def targets(self, labels: np.ndarray) -> np.ndarray:
        return labels.astype(np.intp, copy=False)

    def class_weights(self, targets: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(targets, weights, self.n_classes).astype(float)

    def loss_gradient(self, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.losses_and_gradient(scores, targets)[1]

    @staticmethod
    def losses_and_gradient(scores: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each row's log-loss (n,) and its gradient p - y (K, n). Overwrites `scores` (K, n)."""
        own = targets * len(targets) + np.arange(len(targets))
        scores -= scores.max(axis=0)
        own_scores = scores.take(own)
        np.exp(scores, out=scores)
        totals = scores.sum(axis=0)
        scores *= 1 / totals
        scores.put(own, scores.take(own) - 1)
        return np.log(totals) - own_scores, scores

    @staticmethod
    def from_loss_gradient(loss_gradient: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The probabilities (K, n), from p - y."""
        return loss_gradient + (targets == np.arange(len(loss_gradient))[:, None])
