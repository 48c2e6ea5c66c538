"""Two classes."""

from dataclasses import dataclass
from math import log

import numpy as np

from logit_core.families.base import Family

# Beyond this score the probability is 1 to float64's precision.
CERTAIN = 40.0
# Below this, 1 - |p - y| has too few digits to give a row's loss.
BADLY_WRONG = 0.001
# Below this mean loss, it has too few to give their sum.
NEARLY_CERTAIN = 0.001
PRODUCT_ROWS = 32  # so few chances above BADLY_WRONG cannot underflow


@dataclass(frozen=True)
class Binary(Family):
    """The Bernoulli likelihood with the logit link: one score, the log-odds of class 1."""

    n_classes = 2
    max_curvature = 1 / 4  # of one row's loss

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        logits = np.array(np.transpose(scores), float, order="C")
        both = np.concatenate([-logits, logits])
        return (np.minimum(both, 0) - np.log1p(np.exp(-np.abs(logits)))).T

    def classify(self, probabilities: np.ndarray, cutoff: float | None = None) -> np.ndarray:
        return (probabilities[:, 1] >= (0.5 if cutoff is None else cutoff)).astype(np.intp)

    # What follows serves the solvers, whose scores are (k, n).

    def targets(self, labels: np.ndarray) -> np.ndarray:
        """Signs: +1 for class 0 and -1 for class 1."""
        return 1 - 2 * labels.astype(np.int8)

    def class_weights(self, targets: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        second = targets < 0
        if weights is None:
            count = np.count_nonzero(second)
            return np.array([len(second) - count, count], float)
        return np.array([weights @ ~second, weights @ second])

    def loss_gradient(self, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """p - y in the fewest operations, for loops of many small steps."""
        return 0.5 * (np.tanh(0.5 * scores) + targets)

    @staticmethod
    def precise_loss_gradient(scores: np.ndarray, signs: np.ndarray, out: np.ndarray) -> np.ndarray:
        """p - y, with all its digits however small. `signs` are the targets, as floats."""
        np.multiply(scores, signs, out)
        np.exp(np.negative(out, out), out)
        out += 1.0
        return np.divide(signs, out, out)

    @staticmethod
    def summed_loss(
        scores: np.ndarray, signs: np.ndarray, errors: np.ndarray, weights: np.ndarray | None
    ) -> float:
        """The weighted sum of the rows' log-losses, given the `errors` |p - y|."""
        chances, far = 1 - errors, 0.0
        if chances.min() < BADLY_WRONG:
            wrong = np.flatnonzero(chances < BADLY_WRONG)
            losses, chances[wrong] = np.logaddexp(0, scores[wrong] * signs[wrong]), 1
            far = losses.sum() if weights is None else losses @ weights[wrong]
        if weights is None:
            # One logarithm serves a product of many rows, which takes up to a quarter off a pass.
            whole = len(chances) // PRODUCT_ROWS * PRODUCT_ROWS
            products = chances[:whole].reshape(PRODUCT_ROWS, -1).prod(axis=0)
            loss, size = far - np.log(products).sum() - log(chances[whole:].prod()), len(chances)
        else:
            loss, size = far - np.log(chances).dot(weights), weights.sum()
        if loss > NEARLY_CERTAIN * size:
            return loss
        logs = np.log1p(-errors * (1 - errors >= BADLY_WRONG))
        return far - (logs.sum() if weights is None else logs.dot(weights))

    @staticmethod
    def at_margins(margins: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
        """The log-likelihood, |y - p| and w p (1 - p), precise even under separation."""
        tail = np.exp(-np.abs(margins))
        value = weights @ (np.minimum(margins, 0) - np.log1p(tail))
        errors = np.where(margins > 0, tail, 1.0) / (1 + tail)
        return value, errors, weights * tail / (1 + tail) ** 2
