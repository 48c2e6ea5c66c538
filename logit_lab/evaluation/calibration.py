"""Predicted probabilities against how often the class came true."""

import numpy as np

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
