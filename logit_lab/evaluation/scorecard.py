"""Every validation measure of one set of held-out predictions, each with its 95% interval."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logit_lab.evaluation.calibration import Calibration, calibration
from logit_lab.evaluation.decision import Decision
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.metrics import Estimate, mean, share, two_sided_p


@dataclass(frozen=True)
class Decile:
    """A tenth of the rows, from the likeliest down. `captured` is cumulative."""

    rows: float
    events: float
    predicted: float
    rate: float
    lift: float
    captured: float


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Measures that need a positive class are None for three or more classes."""

    decision: Decision

    @property
    def evaluation(self) -> Evaluation:
        return self.decision.evaluation

    @property
    def is_binary(self) -> bool:
        return len(self.evaluation.totals) == 2

    @property
    def gini(self) -> Estimate | None:
        auc = self.evaluation.auc
        return auc and Estimate(*(2 * x - 1 for x in (auc.value, auc.low, auc.high)))

    @cached_property
    def ks(self) -> Estimate | None:
        """The widest gap between the classes' distributions, with the interval at its cut-off."""
        evaluation = self.evaluation
        if not self.is_binary or (table := evaluation.threshold_tables.get(1)) is None:
            return None
        gaps = table.recall - table.false_alarms / table.negatives
        at = int(np.abs(gaps).argmax())
        flagged, recall = table.steps <= at, table.recall[at]
        own = (flagged - recall) / table.positives, (recall - gaps[at] - flagged) / table.negatives
        influence = evaluation.weights * np.where(table.is_positive, *own)
        variance = evaluation.uncertainty.variance(influence, sensitivity=1)
        return Estimate.normal(float(abs(gaps[at])), variance, 0, 1)

    @cached_property
    def brier(self) -> Estimate:
        """The mean squared error of the probability; of many classes, summed over them."""
        evaluation = self.evaluation
        return mean(
            squared_errors(evaluation.labels, evaluation.probabilities), evaluation.uncertainty
        )

    @cached_property
    def calibrations(self) -> dict[int, Calibration]:
        """Of the positive class, or of each of many."""
        labels = [1] if self.is_binary else range(len(self.evaluation.totals))
        return {label: calibration(self.evaluation, label) for label in labels}

    @property
    def calibration_slope(self) -> float | None:
        """Of many classes, the mean over them."""
        slopes = [each.slope.value for each in self.calibrations.values() if each.slope]
        return float(np.mean(slopes)) if slopes else None

    @cached_property
    def miscalibrated(self) -> list[int]:
        """The classes whose level is off by more than chance and by a twentieth, worst first."""
        n, rows, gaps = len(self.calibrations), self.evaluation.uncertainty, {}
        for label, each in self.calibrations.items():
            errors = (self.evaluation.labels == label) - self.evaluation.probabilities[:, label]
            gap, variance = each.observed - each.expected, rows.variance(rows.weights * errors)
            rarer = min(each.expected, self.evaluation.totals.sum() - each.expected)
            if two_sided_p(gap, variance) < 0.05 / n and abs(gap) > 0.05 * rarer:
                gaps[label] = abs(gap)
        return sorted(gaps, key=lambda label: -gaps[label])

    def rates(self, label: int = 1) -> dict[str, Estimate | None]:
        """Sensitivity, specificity and both predictive values of one class, at the cut-off."""
        truly, called = self.evaluation.labels == label, self.decision.predicted == label
        among = {"sensitivity": truly, "specificity": ~truly, "ppv": called, "npv": ~called}
        rows = self.evaluation.uncertainty
        return {
            name: share(truly == called, replace(rows, weights=rows.weights * side))
            if side.any()
            else None
            for name, side in among.items()
        }

    @cached_property
    def deciles(self) -> list[Decile] | None:
        """Rows that tie across an edge are shared out between its two sides."""
        evaluation = self.evaluation
        if not self.is_binary or (table := evaluation.threshold_tables.get(1)) is None:
            return None
        total = table.flagged[-1]
        edges = np.unique(np.round(np.linspace(0, 1, 11) * evaluation.n)) * total / evaluation.n
        expected = np.r_[0, np.cumsum(table.cutoffs[1:] * np.diff(table.flagged))]
        hits, chances = (np.interp(edges, table.flagged, x) for x in (table.hits, expected))
        sizes, events = np.diff(edges), np.diff(hits)
        rates = events / sizes
        columns = (sizes, events, np.diff(chances) / sizes, rates, rates * total / table.positives)
        lines = np.column_stack([*columns, hits[1:] / table.positives])
        return [Decile(*line) for line in lines.tolist()]


def squared_errors(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Each row's Brier score."""
    if probabilities.shape[1] == 2:
        return np.square(probabilities[:, 1] - labels)
    return (
        np.square(probabilities).sum(axis=1) + 1 - 2 * probabilities[np.arange(len(labels)), labels]
    )
