"""Two classes."""

from dataclasses import dataclass

import numpy as np

from logit_core.families.base import Family

# Beyond this score the probability is 1 to float64's precision.
CERTAIN = 40.0
# Beyond this |p - y|, what is left of 1 has too few digits to give the loss.
BADLY_WRONG = 0.999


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
    def losses(scores: np.ndarray, signs: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Each row's log-loss, given the `errors` |p - y|."""
        losses = np.negative(errors)
        np.negative(np.log1p(losses, losses), losses)
        if errors.max() > BADLY_WRONG:
            wrong = np.flatnonzero(errors > BADLY_WRONG)
            losses[wrong] = np.logaddexp(0, scores[wrong] * signs[wrong])
        return losses

    @staticmethod
    def at_margins(margins: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
        """The log-likelihood, |y - p| and w p (1 - p), precise even under separation."""
        tail = np.exp(-np.abs(margins))
        value = weights @ (np.minimum(margins, 0) - np.log1p(tail))
        errors = np.where(margins > 0, tail, 1.0) / (1 + tail)
        return value, errors, weights * tail / (1 + tail) ** 2
