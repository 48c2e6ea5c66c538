"""Held-out scores that respect the order of the classes."""

from dataclasses import dataclass

import numpy as np

from logit_core.inference.information import Z_95
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.metrics import Estimate, share


@dataclass(frozen=True)
class OrderScores:
    """`steps_off` and `within_one` are of the likeliest class.

    The ranked probability score (Epstein, 1969) is the mean Brier score over the cuts, and
    `baseline` is that of giving every row the overall shares.
    """

    within_one: Estimate
    steps_off: Estimate
    ranked_probability: Estimate
    baseline: float

    @classmethod
    def of(cls, evaluation: Evaluation) -> "OrderScores":
        labels, rows = evaluation.labels, evaluation.uncertainty
        shares = rows.weights / rows.weights.sum()

        def mean(losses: np.ndarray) -> Estimate:
            value = float(shares @ losses)
            half = Z_95 * float(rows.variance(shares * (losses - value))) ** 0.5
            return Estimate(value, max(value - half, 0.0), value + half)

        steps = np.abs(evaluation.probabilities.argmax(axis=1) - labels)
        below = evaluation.probabilities.cumsum(axis=1)[:, :-1]
        is_below = labels[:, None] <= np.arange(below.shape[1])
        overall = shares @ is_below
        return cls(
            share(steps <= 1, rows),
            mean(steps),
            mean(np.square(below - is_below).mean(axis=1)),
            float((overall * (1 - overall)).mean()),
        )
