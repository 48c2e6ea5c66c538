"""Two classes."""

from dataclasses import dataclass

import numpy as np

from logit_core.families.base import CanonicalFamily


@dataclass(frozen=True)
class Binary(CanonicalFamily):
    """The Bernoulli likelihood with the logit link: one score, the log-odds of class 1."""

    n_classes = 2

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        logits = np.array(np.transpose(scores), float, order="C")
        both = np.concatenate([-logits, logits])
        return (np.minimum(both, 0) - np.log1p(np.exp(-np.abs(logits)))).T

    def classify(self, probabilities: np.ndarray, cutoff: float | None = None) -> np.ndarray:
        return (probabilities[:, 1] >= (0.5 if cutoff is None else cutoff)).astype(np.intp)
