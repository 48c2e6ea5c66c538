"""Selective classification: how right the surest rows are, and which labels the model disputes."""

from dataclasses import dataclass

import numpy as np

from logit_lab.evaluation.decision import Decision
from logit_lab.evaluation.metrics import Estimate, share

_FEWEST_ROWS = 20


@dataclass(frozen=True)
class ConfidenceLevel:
    """The held-out rows of at least this `confidence`: their share of all, and their accuracy."""

    confidence: float
    coverage: float
    accuracy: Estimate


def confidence_of(probabilities: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Each row's probability for the class that it was given."""
    return probabilities[np.arange(len(predicted)), predicted]


def confidence_for(decision: Decision, accuracy: float) -> ConfidenceLevel | None:
    """The lowest confidence above which held-out rows reach an accuracy; None if there is none.

    One more miss is counted than was seen, as in conformal risk control: the level is chosen on
    these very rows, so new ones would otherwise fall short.
    """
    evaluation = decision.evaluation
    sure = confidence_of(evaluation.probabilities, decision.predicted)
    order = np.argsort(-sure, kind="stable")
    weights = evaluation.weights[order] / evaluation.weights.mean()
    totals = np.cumsum(weights)
    right = np.cumsum(weights * (decision.predicted == evaluation.labels)[order])
    ends_a_tie = np.r_[np.diff(sure[order]) < 0, True]
    enough = np.arange(1, evaluation.n + 1) >= _FEWEST_ROWS
    reached = np.flatnonzero((right >= accuracy * (totals + 1)) & ends_a_tie & enough)
    if not len(reached):
        return None
    last = reached[-1]
    kept = decision.take(np.sort(order[: last + 1]))
    found = share(kept.predicted == kept.evaluation.labels, kept.evaluation.uncertainty)
    return ConfidenceLevel(float(sure[order[last]]), float(totals[last] / totals[-1]), found)


def disputed_lines(decision: Decision) -> np.ndarray:
    """A line for each held-out row whose label is not its likeliest class, the surest first."""
    evaluation = decision.evaluation
    chances = evaluation.probabilities
    first = np.unique(evaluation.rows, return_index=True)[1]
    wrong = first[chances[first].argmax(axis=1) != evaluation.labels[first]]
    return wrong[np.argsort(-chances[wrong].max(axis=1), kind="stable")]
