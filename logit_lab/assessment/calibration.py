"""Predicted probabilities against how often the class came true."""

import numpy as np

from logit_lab.assessment.held_out import HeldOut
from logit_lab.assessment.metrics import Estimate, wilson


def calibration_bins(held_out: HeldOut, label: int) -> tuple[np.ndarray, list[Estimate]]:
    """For up to ten equal groups of rows, rising: the mean prediction, and the share true."""
    sweep, weights = held_out.sweeps[label], held_out.weights
    n_bins = int(np.clip(held_out.n // 25, 3, 10))
    middles = (sweep.flagged + np.r_[0, sweep.flagged[:-1]]) / 2 / sweep.flagged[-1]
    bins = ((1 - middles) * n_bins).astype(int)[sweep.steps]
    sizes = np.bincount(bins, weights)
    filled = sizes > 0

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(bins, weights * values)[filled] / sizes[filled]

    effective = sizes[filled] / mean(weights)
    observed = map(wilson, mean(sweep.is_positive).tolist(), effective.tolist())
    return mean(held_out.probabilities[:, label]), list(observed)
