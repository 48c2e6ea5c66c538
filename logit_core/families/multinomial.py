"""Three or more classes with no order."""

from dataclasses import dataclass

import numpy as np

from logit_core.families.base import CanonicalFamily


@dataclass(frozen=True)
class Multinomial(CanonicalFamily):
    """The multinomial likelihood: one score for each class, and p = softmax(scores)."""

    n_classes: int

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
