"""The held-out rows classified at a cut-off: the confusion matrix and what follows from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_lab.assessment.cutoffs import Capacity, Fixed, Precision, Rule, Tuned, tuned_cutoff
from logit_lab.assessment.held_out import N_FOLDS, HeldOut
from logit_lab.assessment.metrics import Estimate, share
from logit_lab.findings import InputError
from logit_lab.grid import percent
from logit_lab.modelling.folds import assign_folds
from logit_lab.modelling.model import DEFAULT_CUTOFF, classify


@dataclass(frozen=True, eq=False)
class Decision:
    held_out: HeldOut
    rule: Rule
    cutoff: float
    predicted: np.ndarray

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows are true classes, columns predicted ones."""
        held_out, k = self.held_out, len(self.held_out.totals)
        cells = np.bincount(held_out.labels * k + self.predicted, held_out.weights, k * k)
        return cells.reshape(k, k)

    @cached_property
    def accuracy(self) -> Estimate:
        held_out = self.held_out
        return share(self.predicted == held_out.labels, held_out.weights, held_out.groups)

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


def decide(held_out: HeldOut, rule: Rule) -> Decision:
    if len(held_out.totals) > 2 and rule != Fixed():
        raise InputError(
            "A cut-off needs two classes. With more, each row gets its likeliest class; to use a "
            "cut-off, set one class against the rest."
        )
    if not isinstance(rule, Tuned):
        return Decision(held_out, rule, rule.cutoff, classify(held_out.probabilities, rule.cutoff))
    if not held_out.sweeps:
        raise InputError("The tested rows hold one class only, so no cut-off can be tuned on them.")
    ranked = held_out.with_ties
    sweep = ranked.sweeps[1]
    if isinstance(rule, Capacity) and not rule.entry(sweep):
        raise InputError(
            f"No cut-off flags so few: the likeliest {sweep.flagged[1]:,.0f} of the "
            f"{held_out.n:,} tested rows all have one probability. Take the top of a ranked list."
        )
    if isinstance(rule, Precision) and not rule.entry(sweep):
        raise InputError(
            f"No cut-off makes {percent(rule.share)} of the flagged rows true cases. The best "
            f"reaches {percent(sweep.precision.max())}."
        )
    # Each row is judged at a cut-off that was tuned without it.
    folds = assign_folds(held_out.labels, held_out.groups, N_FOLDS, np.random.default_rng(0))
    others = (sweep.weighted(held_out.weights * (folds != fold)) for fold in range(N_FOLDS))
    cutoffs = np.array([tuned_cutoff(rule, rest) for rest in others])
    predicted = classify(ranked.probabilities, cutoffs[folds])
    return Decision(held_out, rule, tuned_cutoff(rule, sweep), predicted)


def overlooked_class(decision: Decision) -> int | None:
    """A rare class that the usual cut-off mostly misses, though the model can rank it."""
    held_out = decision.held_out
    if len(held_out.totals) > 2 or decision.cutoff != DEFAULT_CUTOFF or held_out.auc is None:
        return None
    rare = int(held_out.totals.argmin())
    is_rare = held_out.totals[rare] < 0.2 * held_out.totals.sum()
    return rare if is_rare and decision.recall[rare] < 1 / 3 and held_out.auc.low > 0.5 else None
