"""Headline scores with 95% intervals. Rows of one group count as one piece of evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import harmonic_mean

import numpy as np

from logit_core.inference.clustered import student_95
from logit_core.inference.information import Z_95

_MANY_GROUPS = 200


@dataclass(frozen=True)
class Estimate:
    """A score with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def normal(
        cls, value: float, variance: float, least: float = -math.inf, most: float = math.inf
    ) -> "Estimate":
        half = Z_95 * math.sqrt(max(variance, 0))
        return cls(value, max(value - half, least), min(value + half, most))


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """What an interval allows for: the rows' `weights` and `groups`, and how they were tested.

    `instability` is the share of the predictions' variance that is the training rows' noise, or
    None for a fixed model. `periods` are given where the next period may differ from these.
    """

    weights: np.ndarray
    groups: np.ndarray | None = None
    instability: float | None = None
    periods: np.ndarray | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the rows are an ordinary sample, for which a model's own variance holds."""
        return self.groups is None and self.instability is None and not np.ptp(self.weights)

    def variance(self, influence: np.ndarray, sensitivity: float = 2) -> float:
        """Of a mean with these influence values, scaled so that a normal interval suits it.

        A score of ranks has `sensitivity` 1: it does not feel a shift of level or scale.
        """
        variance = _clustered(influence, self.groups)
        if self.instability is not None:
            # Each row both trains and tests, which doubles the part that is noise. The rest is
            # for the final model, whose own score differs from the mean of the folds' models.
            variance *= 1.1 + 1.2 * sensitivity * self.instability
        if self.periods is None:
            return variance
        # A prediction interval for one more period.
        between, times = _clustered(influence, self.periods), len(np.unique(self.periods)) + 1
        if sensitivity == 1:
            # A period's score shows in the influence of both its classes, and so twice over.
            return variance + times * between / 4
        # A wandering level moves these scores even where the tested periods happen to agree.
        return times * (variance + between)


def share(hit: np.ndarray, rows: Uncertainty) -> Estimate:
    """A proportion, with Wilson's interval on the effective number of rows."""
    shares = rows.weights / rows.weights.sum()
    value = float(shares @ hit)
    variance = rows.variance(shares * (hit - value))
    if 0 < value < 1 and variance:
        return wilson(value, min(value * (1 - value) / variance, int(np.count_nonzero(shares))))
    return wilson(value, 1 / _clustered(shares, rows.groups))


def wilson(value: float, n: float) -> Estimate:
    """Wilson's score interval for a proportion of `n` rows."""
    pull = Z_95**2 / n
    centre, half = value + pull / 2, Z_95 * np.sqrt((value * (1 - value) + pull / 4) / n)
    return Estimate(value, float(centre - half) / (1 + pull), float(centre + half) / (1 + pull))


def two_sided_p(value: float, variance: float) -> float:
    """Of a normal estimate, against 0."""
    return math.erfc(abs(value) / math.sqrt(2 * variance)) if variance > 0 else float(not value)


def row_losses(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Each row's negative log-likelihood."""
    return -np.log(np.maximum(probabilities[np.arange(len(labels)), labels], np.finfo(float).eps))


def mean(losses: np.ndarray, rows: Uncertainty) -> Estimate:
    """The weighted mean of a loss, with a normal interval."""
    shares = rows.weights / rows.weights.sum()
    value = float(shares @ losses)
    return Estimate.normal(value, rows.variance(shares * (losses - value)), least=0.0)


def auc_influence(
    ranked: Sequence[tuple[np.ndarray, np.ndarray]], weights: np.ndarray
) -> tuple[float, np.ndarray, int]:
    """The mean area under the classes' ROC curves, DeLong's influence values, and the fewest rows.

    `ranked` gives each class's rows and their placements, with NaN for a row that has none.
    """
    value, influence, fewest = 0.0, np.zeros(len(weights)), []
    for is_positive, placements in ranked:
        for side in (is_positive, ~is_positive):
            rows = np.flatnonzero(side & ~np.isnan(placements))
            shares, n = weights[rows] / weights[rows].sum(), len(rows)
            area = float(shares @ placements[rows])
            value += area / 2 / len(ranked)
            fewest.append(n)
            unbiased = np.sqrt(n / max(n - 1, 1))
            influence[rows] += shares * (placements[rows] - area) * unbiased / len(ranked)
    # One rare class among many moves their mean but little.
    if len(ranked) > 1 and np.abs(influence).max() < 1e-12:
        return value, influence, max(round(harmonic_mean(map(min, fewest[::2], fewest[1::2]))), 2)
    return value, influence, max(min(fewest), 2 * (len(ranked) > 1))


def auc(value: float, influence: np.ndarray, fewest: int, uncertainty: Uncertainty) -> Estimate:
    """An AUC with its interval, from what `auc_influence` gives."""
    within = replace(uncertainty, periods=None).variance(influence, sensitivity=1)
    half = Z_95 * within**0.5
    # A flawless ranking has no variance, but proves only as much as its rarer class has rows.
    if half < 1e-12 or fewest < 2:
        return wilson(min(value, 1.0), fewest)
    if uncertainty.instability is None:
        return Estimate(value, max(value - half, 0.0), min(value + half, 1.0))
    # Near 1, and with few rows of a class, the interval must be skewed and a little wider.
    half *= student_95(max(fewest - 1, 3)) / Z_95 / (value * (1 - value))
    low, high = 1 / (1 + (1 / value - 1) * np.exp(np.clip([half, -half], -50, 50)))
    if uncertainty.periods is not None:  # what they add is no sampling error, and is not skewed
        more = Z_95 * max(uncertainty.variance(influence, sensitivity=1) - within, 0) ** 0.5
        low, high = value - math.hypot(value - low, more), value + math.hypot(high - value, more)
    return Estimate(value, max(float(low), 0.0), min(float(high), 1.0))


def _clustered(influence: np.ndarray, groups: np.ndarray | None) -> float:
    if groups is None:
        return float(influence @ influence)
    sums, sizes = np.bincount(groups, influence), np.bincount(groups)
    n = sizes.sum() ** 2 / (sizes @ sizes)
    # The jackknife's factor, and Student's t in place of the normal.
    few = (n / max(n - 1, 1) * student_95(n - 1) / Z_95) ** 2 if n < _MANY_GROUPS else 1.0
    return float(sums @ sums * few)
