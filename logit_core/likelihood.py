"""Probabilities, losses and residuals from scores, with no overflow at any score.

Two classes have one score (k = 1) and K classes have K. The public functions take one row of
scores for each case; the solvers' functions take one row for each class.
"""

import numpy as np

# Beyond this score the probability is 1 to float64's precision.
CERTAIN = 40.0
# Beyond this |p - y|, what is left of 1 has too few digits to give the loss.
BADLY_WRONG = 0.999


def as_targets(labels: np.ndarray, k: int) -> np.ndarray:
    """Labels as the functions below take them: two classes become +1 (class 0) and -1."""
    return 1 - 2 * labels.astype(np.int8) if k == 1 else labels.astype(np.intp, copy=False)


def binary_residuals(scores: np.ndarray, signs: np.ndarray, out: np.ndarray) -> np.ndarray:
    """p - y, with all its digits however small. `signs` are the targets, as floats."""
    np.multiply(scores, signs, out)
    np.exp(np.negative(out, out), out)
    out += 1.0
    return np.divide(signs, out, out)


def binary_losses(scores: np.ndarray, signs: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """Each row's log-loss, given |p - y|."""
    losses = np.negative(misses)
    np.negative(np.log1p(losses, losses), losses)
    if misses.max() > BADLY_WRONG:
        wrong = np.flatnonzero(misses > BADLY_WRONG)
        losses[wrong] = np.logaddexp(0, scores[wrong] * signs[wrong])
    return losses


def softmax_losses(scores: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's log-loss (n,) and its slope p - y (K, n). Overwrites `scores` (K, n)."""
    own = targets * len(targets) + np.arange(len(targets))
    scores -= scores.max(axis=0)
    own_scores = scores.take(own)
    np.exp(scores, out=scores)
    totals = scores.sum(axis=0)
    scores *= 1 / totals
    scores.put(own, scores.take(own) - 1)
    return np.log(totals) - own_scores, scores


def residuals(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """p - y alone, in the fewest operations, for loops of many small steps."""
    if len(scores) == 1:
        return 0.5 * (np.tanh(0.5 * scores) + targets)
    return softmax_losses(scores, targets)[1]


def variances(residuals: np.ndarray) -> np.ndarray:
    """p (1 - p), each score's own curvature, from p - y."""
    size = np.abs(residuals)
    size -= np.square(residuals)
    return size


def pair_products(residuals: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """p_a p_b for each pair of classes a < b, from p - y (K, n)."""
    chances = residuals + (targets == np.arange(len(residuals))[:, None])
    first, second = np.triu_indices(len(residuals), 1)
    return chances[first] * chances[second]
