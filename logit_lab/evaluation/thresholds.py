"""Rows in falling order of probability: the one table behind ROC, gains and every cut-off."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class ThresholdTable:
    """Flagging rows from `cutoffs[i]` up gives `hits[i]` and `false_alarms[i]`. Entry 0 flags none.

    `steps` gives each row's entry.
    """

    cutoffs: np.ndarray
    hits: np.ndarray
    false_alarms: np.ndarray
    steps: np.ndarray
    is_positive: np.ndarray

    @classmethod
    def of(
        cls, probability: np.ndarray, is_positive: np.ndarray, weights: np.ndarray
    ) -> "ThresholdTable":
        values, steps = np.unique(-probability, return_inverse=True)
        unweighted = cls(np.r_[1.0, -values], np.empty(0), np.empty(0), steps + 1, is_positive)
        return unweighted.weighted(weights)

    def weighted(self, weights: np.ndarray) -> "ThresholdTable":
        """The same order with other weights; a weight of 0 leaves a row out."""
        hits, false_alarms = (
            np.bincount(self.steps, weights * side, len(self.cutoffs)).cumsum()
            for side in (self.is_positive, ~self.is_positive)
        )
        return ThresholdTable(self.cutoffs, hits, false_alarms, self.steps, self.is_positive)

    @property
    def positives(self) -> float:
        return float(self.hits[-1])

    @property
    def negatives(self) -> float:
        return float(self.false_alarms[-1])

    @property
    def flagged(self) -> np.ndarray:
        return self.hits + self.false_alarms

    @property
    def recall(self) -> np.ndarray:
        return self.hits / (self.positives or 1)

    @property
    def precision(self) -> np.ndarray:
        flagged = self.flagged
        return np.divide(self.hits, flagged, out=np.zeros(len(flagged)), where=flagged > 0)

    def entry(self, cutoff: float | np.ndarray) -> np.ndarray:
        """The entry that flags the same rows as a cut-off."""
        return len(self.cutoffs) - 1 - np.searchsorted(self.cutoffs[:0:-1], cutoff)

    def placements(self) -> np.ndarray:
        """For each row, the share of the other class's rows that it is ranked correctly against."""
        hits_above = (self.hits[self.steps] + self.hits[self.steps - 1]) / 2
        alarms_above = (self.false_alarms[self.steps] + self.false_alarms[self.steps - 1]) / 2
        return np.where(
            self.is_positive, 1 - alarms_above / self.negatives, hits_above / self.positives
        )
