"""The held-out rows classified at a cut-off: the confusion matrix and what follows from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_lab.evaluation.cutoffs import (
    Capacity,
    CutoffRule,
    Fixed,
    Precision,
    TunedRule,
    tuned_cutoff,
)
from logit_lab.evaluation.held_out import N_FOLDS, Evaluation
from logit_lab.evaluation.metrics import Estimate, share
from logit_lab.findings import InputError, percent
from logit_lab.modelling.folds import assign_folds
from logit_lab.modelling.model import DEFAULT_CUTOFF, classify


@dataclass(frozen=True, eq=False)
class Decision:
    evaluation: Evaluation
    rule: CutoffRule
    cutoff: float
    predicted: np.ndarray

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows are true classes, columns predicted ones."""
        evaluation, k = self.evaluation, len(self.evaluation.totals)
        cells = np.bincount(evaluation.labels * k + self.predicted, evaluation.weights, k * k)
        return cells.reshape(k, k)

    @cached_property
    def accuracy(self) -> Estimate:
        evaluation = self.evaluation
        return share(self.predicted == evaluation.labels, evaluation.weights, evaluation.groups)

    @property
    def precision(self) -> np.ndarray:
        return self._right_of(self.confusion.sum(axis=0))

    @property
    def recall(self) -> np.ndarray:
        return self._right_of(self.confusion.sum(axis=1))

    @property
    def f1(self) -> np.ndarray:
        return self._right_of((self.confusion.sum(axis=0) + self.confusion.sum(axis=1)) / 2)

    def _right_of(self, totals: np.ndarray) -> np.ndarray:
        return self.confusion.diagonal() / np.where(totals > 0, totals, 1)


def decide(evaluation: Evaluation, rule: CutoffRule) -> Decision:
    if len(evaluation.totals) > 2 and rule != Fixed():
        raise InputError(
            "A cut-off needs two classes. With more, each row gets its likeliest class; to use a "
            "cut-off, set one class against the rest."
        )
    if not isinstance(rule, TunedRule):
        return Decision(
            evaluation, rule, rule.cutoff, classify(evaluation.probabilities, rule.cutoff)
        )
    if not evaluation.threshold_tables:
        raise InputError("The tested rows hold one class only, so no cut-off can be tuned on them.")
    ranked = evaluation.with_ties
    thresholds = ranked.threshold_tables[1]
    if isinstance(rule, Capacity) and not rule.entry(thresholds):
        raise InputError(
            f"No cut-off flags so few: the likeliest {thresholds.flagged[1]:,.0f} of the "
            f"{evaluation.n:,} tested rows all have one probability. Take the top of a ranked list."
        )
    if isinstance(rule, Precision) and not rule.entry(thresholds):
        raise InputError(
            f"No cut-off makes {percent(rule.share)} of the flagged rows true cases. The best "
            f"reaches {percent(thresholds.precision.max())}."
        )
    # Each row is judged at a cut-off that was tuned without it.
    folds = assign_folds(evaluation.labels, evaluation.groups, N_FOLDS, np.random.default_rng(0))
    others = (thresholds.weighted(evaluation.weights * (folds != fold)) for fold in range(N_FOLDS))
    cutoffs = np.array([tuned_cutoff(rule, rest) for rest in others])
    predicted = classify(ranked.probabilities, cutoffs[folds])
    return Decision(evaluation, rule, tuned_cutoff(rule, thresholds), predicted)


def overlooked_class(decision: Decision) -> int | None:
    """A rare class that the usual cut-off mostly misses, though the model can rank it."""
    evaluation = decision.evaluation
    if len(evaluation.totals) > 2 or decision.cutoff != DEFAULT_CUTOFF or evaluation.auc is None:
        return None
    rare = int(evaluation.totals.argmin())
    is_rare = evaluation.totals[rare] < 0.2 * evaluation.totals.sum()
    return rare if is_rare and decision.recall[rare] < 1 / 3 and evaluation.auc.low > 0.5 else None
