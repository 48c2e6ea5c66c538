"""Headline scores with 95% intervals. Rows of one group count as one piece of evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logit_core.inference.information import Z_95


@dataclass(frozen=True)
class Estimate:
    """A score with its 95% interval."""

    value: float
    low: float
    high: float


def share(hit: np.ndarray, weights: np.ndarray, groups: np.ndarray | None) -> Estimate:
    """A proportion, with Wilson's interval on the effective number of rows."""
    value = float(weights @ hit / weights.sum())
    variance = _variance(weights * (hit - value) / weights.sum(), groups)
    independent = 1 / _variance(weights / weights.sum(), groups)
    n = min(value * (1 - value) / variance, len(hit)) if 0 < value < 1 and variance else independent
    return wilson(value, n)


def wilson(value: float, n: float) -> Estimate:
    """Wilson's score interval for a proportion of `n` rows."""
    pull = Z_95**2 / n
    centre, half = value + pull / 2, Z_95 * np.sqrt((value * (1 - value) + pull / 4) / n)
    return Estimate(value, float(centre - half) / (1 + pull), float(centre + half) / (1 + pull))


def log_loss(
    labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray, groups: np.ndarray | None
) -> Estimate:
    """The weighted mean negative log-likelihood, with a normal interval."""
    given = probabilities[np.arange(len(labels)), labels]
    losses = -np.log(np.maximum(given, np.finfo(float).eps))
    value = float(weights @ losses / weights.sum())
    half = Z_95 * _variance(weights * (losses - value) / weights.sum(), groups) ** 0.5
    return Estimate(value, max(value - half, 0.0), value + half)


def auc(
    ranked: Sequence[tuple[np.ndarray, np.ndarray]], weights: np.ndarray, groups: np.ndarray | None
) -> Estimate:
    """The mean area under the classes' ROC curves, with DeLong's interval.

    `ranked` gives each class's rows and `Sweep.placements`, with NaN for a row that has none.
    """
    value, influence, fewest = 0.0, np.zeros(len(weights)), len(weights)
    for is_positive, placements in ranked:
        for side in (is_positive, ~is_positive):
            rows = np.flatnonzero(side & ~np.isnan(placements))
            shares, n = weights[rows] / weights[rows].sum(), len(rows)
            area = float(shares @ placements[rows])
            value, fewest = value + area / 2 / len(ranked), min(fewest, n)
            unbiased = np.sqrt(n / max(n - 1, 1))
            influence[rows] += shares * (placements[rows] - area) * unbiased / len(ranked)
    half = Z_95 * _variance(influence, groups) ** 0.5
    # A flawless ranking has no variance, but proves only as much as its rarer class has rows.
    if half < 1e-12 or (fewest < 2 and len(ranked) == 1):
        return wilson(min(value, 1.0), fewest)
    return Estimate(value, max(value - half, 0.0), min(value + half, 1.0))


def _variance(influence: np.ndarray, groups: np.ndarray | None) -> float:
    sums = influence if groups is None else np.bincount(groups, influence)
    return float(sums @ sums)
