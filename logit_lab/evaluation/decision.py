"""The held-out rows classified at a cut-off: the confusion matrix and what follows from it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logit_core import family_for
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.metrics import Estimate, share
from logit_lab.evaluation.splitters import N_FOLDS
from logit_lab.evaluation.thresholds import ThresholdTable
from logit_lab.findings import InputError, percent
from logit_lab.modelling import cutoff_rules as rules
from logit_lab.modelling.cutoff_rules import DEFAULT_CUTOFF
from logit_lab.modelling.folds import assign_folds


@dataclass(frozen=True, eq=False)
class Decision:
    """The class that each held-out row is given under a cut-off rule."""

    evaluation: Evaluation
    rule: rules.CutoffRule
    cutoff: float
    predicted: np.ndarray
    # For a rule that is tuned on the outcomes: each row at a cut-off that was tuned without it.
    cross_fitted: "Decision | None" = None

    def take(self, rows: np.ndarray) -> "Decision":
        """The lines at these positions."""
        return Decision(self.evaluation.take(rows), self.rule, self.cutoff, self.predicted[rows])

    @cached_property
    def rounded_cutoff(self) -> float:
        """To three digits, or as many more as it takes to flag the same rows."""
        is_tuned = isinstance(self.rule, rules.TunedRule)
        chances = (self.evaluation.with_ties if is_tuned else self.evaluation).probabilities[:, -1]
        near = (float(f"{self.cutoff:.{digits}g}") for digits in range(3, 18))
        return next(x for x in near if ((chances >= x) == (chances >= self.cutoff)).all())

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows are true classes, columns predicted ones."""
        evaluation, k = self.evaluation, len(self.evaluation.totals)
        cells = np.bincount(evaluation.labels * k + self.predicted, evaluation.weights, k * k)
        return cells.reshape(k, k)

    @cached_property
    def accuracy(self) -> Estimate:
        evaluation = self.evaluation
        return share(self.predicted == evaluation.labels, evaluation.uncertainty)

    @property
    def precision(self) -> np.ndarray:
        return self._right_of(self.confusion.sum(axis=0))

    @property
    def recall(self) -> np.ndarray:
        return self._right_of(self.confusion.sum(axis=1))

    @property
    def f1(self) -> np.ndarray:
        return self._right_of((self.confusion.sum(axis=0) + self.confusion.sum(axis=1)) / 2)

    @property
    def net_values(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Under a cost rule, rows flagged and their value: at the cut-off, 0.5, all and none."""
        if not isinstance(self.rule, rules.CostRule) or 1 not in self.evaluation.threshold_tables:
            return None
        table = self.evaluation.threshold_tables[1]
        at = np.r_[table.entry(self.cutoff), table.entry(DEFAULT_CUTOFF), -1, 0]
        return table.flagged[at], self.rule.value(table.hits[at], table.false_alarms[at])

    def _right_of(self, totals: np.ndarray) -> np.ndarray:
        return self.confusion.diagonal() / np.where(totals > 0, totals, 1)


def decide(evaluation: Evaluation, rule: rules.CutoffRule) -> Decision:
    """Apply a cut-off rule. Raises InputError if the rows cannot meet it."""
    classify = family_for(len(evaluation.totals)).classify
    if len(evaluation.totals) > 2 and rule != rules.Fixed():
        raise InputError(
            "A cut-off needs two classes. With more, each row gets its likeliest class; to use a "
            "cut-off, set one class against the rest."
        )
    if not isinstance(rule, rules.TunedRule):
        return Decision(
            evaluation, rule, rule.cutoff, classify(evaluation.probabilities, rule.cutoff)
        )
    if not evaluation.threshold_tables:
        raise InputError("The tested rows hold one class only, so no cut-off can be tuned on them.")
    if isinstance(rule, rules.Capacity):
        rule = replace(rule, out_of=rule.out_of or evaluation.n)
        if rule.cases > (out_of := rule.out_of or 0):
            raise InputError(
                f"{rule.cases:,} cases in {out_of:,} is more than all of them. Give the number of "
                "cases that you can handle, out of the number of rows that they come from."
            )
    ranked = evaluation.with_ties
    thresholds = ranked.threshold_tables[1]
    if isinstance(rule, rules.Capacity) and not _entry(rule, thresholds):
        raise InputError(
            f"No cut-off flags so few: the likeliest {thresholds.flagged[1]:,.0f} of the "
            f"{evaluation.n:,} tested rows all have one probability. Take the top of a ranked list."
        )
    if isinstance(rule, rules.Precision) and not _entry(rule, thresholds):
        raise InputError(
            f"No cut-off makes {percent(rule.share)} of the flagged rows true cases. The best "
            f"reaches {percent(thresholds.precision.max())}."
        )
    cutoff = tuned_cutoff(rule, thresholds)
    decision = Decision(evaluation, rule, cutoff, classify(ranked.probabilities, cutoff))
    if isinstance(rule, rules.Capacity):
        return decision
    folds = assign_folds(evaluation.labels, evaluation.groups, N_FOLDS, np.random.default_rng(0))
    others = (thresholds.weighted(evaluation.weights * (folds != fold)) for fold in range(N_FOLDS))
    cutoffs = np.array([tuned_cutoff(rule, rest) for rest in others])
    predicted = classify(ranked.probabilities, cutoffs[folds])
    return replace(decision, cross_fitted=replace(decision, predicted=predicted))


def tuned_cutoff(rule: rules.TunedRule, table: ThresholdTable) -> float:
    """Halfway between the last row flagged and the next, so that rounding cannot move a row."""
    entry = _entry(rule, table)
    if entry + 1 == len(table.cutoffs):
        return 0.0
    last, following = table.cutoffs[entry : entry + 2]
    return float(max((last + following) / 2, np.nextafter(following, 1)))


def _entry(rule: rules.TunedRule, table: ThresholdTable) -> int:
    match rule:
        case rules.Capacity(cases, out_of):
            room = cases / (out_of or len(table.steps)) * table.flagged[-1]
            return int(np.searchsorted(table.flagged, room * (1 + 1e-12), side="right")) - 1
        case rules.Recall(share):
            return int(np.argmax(table.recall >= share))
        case rules.Precision(share):
            return int(np.flatnonzero(table.precision >= share).max(initial=0))
    right, called, total = table.hits, table.flagged, table.positives
    if table.negatives < table.positives:
        total = table.negatives
        right, called = total - table.false_alarms, called[-1] - called
    return int(np.argmax(right / (called + total + 1e-300)))


def overlooked_class(decision: Decision) -> int | None:
    """A rare class that the usual cut-off mostly misses, though the model can rank it."""
    evaluation = decision.evaluation
    if len(evaluation.totals) > 2 or decision.cutoff != DEFAULT_CUTOFF or evaluation.auc is None:
        return None
    rare = int(evaluation.totals.argmin())
    is_rare = evaluation.totals[rare] < 0.2 * evaluation.totals.sum()
    return rare if is_rare and decision.recall[rare] < 1 / 3 and evaluation.auc.low > 0.5 else None
