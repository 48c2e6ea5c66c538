"""Predicted probabilities against how often the class came true."""

from dataclasses import dataclass

import numpy as np

from logit_core.inference.information import Z_95
from logit_core.inference.newton import newton_fit
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.metrics import Estimate, wilson


def calibration_bins(evaluation: Evaluation, label: int) -> tuple[np.ndarray, list[Estimate]]:
    """For up to ten equal groups of rows, rising: the mean prediction, and the share true."""
    thresholds, weights = evaluation.threshold_tables[label], evaluation.weights
    n_bins = int(np.clip(evaluation.n // 25, 3, 10))
    middles = (thresholds.flagged + np.r_[0, thresholds.flagged[:-1]]) / 2 / thresholds.flagged[-1]
    bins = ((1 - middles) * n_bins).astype(int)[thresholds.steps]
    sizes = np.bincount(bins, weights)
    filled = sizes > 0

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(bins, weights * values)[filled] / sizes[filled]

    effective = sizes[filled] / mean(weights)
    observed = map(wilson, mean(thresholds.is_positive).tolist(), effective.tolist())
    return mean(evaluation.probabilities[:, label]), list(observed)


@dataclass(frozen=True)
class Calibration:
    """One class against the rest. `ratio` is observed over expected.

    The slope is that of the outcome on the predicted log-odds (Cox 1958), and the intercept is
    fitted with the slope held at 1. Either is None if it has no finite estimate.
    """

    observed: float
    expected: float
    ratio: Estimate
    intercept: Estimate | None
    slope: Estimate | None


def calibration(evaluation: Evaluation, label: int) -> Calibration:
    """Calibration in the large, and the calibration slope."""
    chances, y, rows = (
        evaluation.probabilities[:, label],
        evaluation.labels == label,
        evaluation.uncertainty,
    )
    observed, expected = float(rows.weights @ y), max(float(rows.weights @ chances), 1e-12)
    ratio = observed / expected
    half = Z_95 * rows.variance(rows.weights * (y - ratio * chances) / expected) ** 0.5
    # With no event, three would have been the most to expect.
    ends = ratio * np.exp(np.array([-half, half]) / ratio) if ratio else (0.0, 3 / expected)
    scores, ones = log_odds(chances), np.ones((1, evaluation.n))
    intercept = _last_coefficient(evaluation, y, ones, np.zeros(1), scores)
    slope = _last_coefficient(evaluation, y, np.vstack([ones, scores]), np.r_[0, 1.0], 0.0)
    return Calibration(observed, expected, Estimate(ratio, *map(float, ends)), intercept, slope)


def log_odds(chances: np.ndarray) -> np.ndarray:
    """Kept finite."""
    chances = chances.clip(1e-15, 1 - 1e-15)
    return np.log(chances / (1 - chances))


def calibration_curve(evaluation: Evaluation, label: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Predicted probabilities, and the observed rate (low, value, high) along them.

    It is a restricted cubic spline in the log-odds, with a pointwise 95% band.
    """
    scores, y = log_odds(evaluation.probabilities[:, label]), evaluation.labels == label
    n_knots = int(np.clip(min(y.sum(), (~y).sum()) // 30 + 1, 2, 5))
    knots = np.unique(np.quantile(scores, np.linspace(0.05, 0.95, n_knots)))
    if len(knots) < 2:
        return None
    columns = _natural_spline(scores, knots)
    if (found := newton_fit(columns, y, evaluation.weights, np.eye(len(knots))[1])) is None:
        return None
    low, high = np.quantile(scores, [0.005, 0.995])
    grid = np.linspace(low, high, 60)
    basis, influence = _natural_spline(grid, knots), _influence(evaluation, y, columns, *found)
    variances = [evaluation.uncertainty.variance(point @ influence) for point in basis.T]
    band = found[0] @ basis + Z_95 * np.outer([-1, 0, 1], np.sqrt(variances))
    return _logistic(grid), _logistic(band)


def _natural_spline(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    cubes = np.maximum(x - knots[:, None], 0) ** 3
    slopes = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None]) / np.ptp(knots)
    return np.vstack([np.ones_like(x), x, slopes[:-1] - slopes[-1]])


def _logistic(scores: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(scores / 2)


def _influence(
    evaluation: Evaluation,
    y: np.ndarray,
    columns: np.ndarray,
    theta: np.ndarray,
    inverse: np.ndarray,
    offset: np.ndarray | float = 0.0,
) -> np.ndarray:
    return inverse @ (columns * evaluation.weights * (y - _logistic(theta @ columns + offset)))


def _last_coefficient(
    evaluation: Evaluation,
    y: np.ndarray,
    columns: np.ndarray,
    start: np.ndarray,
    offset: np.ndarray | float,
) -> Estimate | None:
    rows = evaluation.uncertainty
    if (found := newton_fit(columns, y, rows.weights, start, offset)) is None:
        return None
    variance = found[1][-1, -1]
    if not rows.is_plain:
        variance = rows.variance(_influence(evaluation, y, columns, *found, offset)[-1])
    return Estimate.normal(float(found[0][-1]), variance)
