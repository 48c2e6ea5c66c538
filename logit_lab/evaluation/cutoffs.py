"""Ways to set the probability from which a row is called positive."""

from dataclasses import dataclass

import numpy as np

from logit_lab.evaluation.thresholds import ThresholdTable
from logit_lab.findings import InputError, percent
from logit_lab.modelling.model import DEFAULT_CUTOFF


@dataclass(frozen=True)
class Fixed:
    cutoff: float = DEFAULT_CUTOFF

    def __post_init__(self) -> None:
        _require(0 <= self.cutoff <= 1, "The cut-off must be between 0 and 1.")

    def __str__(self) -> str:
        return "the usual one" if self.cutoff == DEFAULT_CUTOFF else "set by hand"


@dataclass(frozen=True)
class ErrorCosts:
    """The costs of a false alarm and of a miss. Value is what is saved against flagging nobody."""

    false_alarm: float
    miss: float

    def __post_init__(self) -> None:
        costs = (self.false_alarm, self.miss)
        _require(all(0 < cost < np.inf for cost in costs), "Both costs must be above 0.")

    @property
    def cutoff(self) -> float:
        return self.false_alarm / (self.false_alarm + self.miss)

    def value(self, hits: np.ndarray, false_alarms: np.ndarray) -> np.ndarray:
        return self.miss * hits - self.false_alarm * false_alarms

    def __str__(self) -> str:
        return f"cheapest when a false alarm costs {self.false_alarm:g} and a miss {self.miss:g}"


@dataclass(frozen=True)
class Action:
    """Acting on a flagged row costs `cost`, and on a positive one may succeed and earn `worth`."""

    cost: float
    success_rate: float
    worth: float

    def __post_init__(self) -> None:
        amounts = (self.cost, self.worth)
        _require(all(0 < x < np.inf for x in amounts), "The cost and the value must be above 0.")
        _require(0 < self.success_rate <= 1, "The success rate is a share: 0.3 for 30%.")

    @property
    def cutoff(self) -> float:
        return min(self.cost / (self.success_rate * self.worth), 1.0)

    def value(self, hits: np.ndarray, false_alarms: np.ndarray) -> np.ndarray:
        return self.success_rate * self.worth * hits - self.cost * (hits + false_alarms)

    def __str__(self) -> str:
        return (
            f"most valuable when acting costs {self.cost:g} and succeeds for "
            f"{percent(self.success_rate)} of true cases, each worth {self.worth:g}"
        )


@dataclass(frozen=True)
class Capacity:
    """Flag `cases` rows in every `out_of`."""

    cases: int
    out_of: int

    def __post_init__(self) -> None:
        _require(self.cases > 0 and self.out_of > 0, "The number of cases must be at least 1.")

    def entry(self, thresholds: ThresholdTable) -> int:
        room = self.cases / self.out_of * thresholds.flagged[-1]
        return int(np.searchsorted(thresholds.flagged, room * (1 + 1e-12), side="right")) - 1

    def __str__(self) -> str:
        return f"set to flag {self.cases:,} rows in {self.out_of:,}"


@dataclass(frozen=True)
class Recall:
    share: float

    def __post_init__(self) -> None:
        _require(0 < self.share <= 1, "The recall is a share: 0.8 for 80%.")

    def entry(self, thresholds: ThresholdTable) -> int:
        return int(np.argmax(thresholds.recall >= self.share))

    def __str__(self) -> str:
        return f"set to find {percent(self.share)} of true cases"


@dataclass(frozen=True)
class Precision:
    share: float

    def __post_init__(self) -> None:
        _require(0 < self.share <= 1, "The precision is a share: 0.8 for 80%.")

    def entry(self, thresholds: ThresholdTable) -> int:
        """The most rows that can be flagged so; none if the precision is out of reach."""
        return int(np.flatnonzero(thresholds.precision >= self.share).max(initial=0))

    def __str__(self) -> str:
        return f"set so that {percent(self.share)} of flagged rows are true cases"


@dataclass(frozen=True)
class Balanced:
    """The best F1 for the rarer class."""

    def entry(self, thresholds: ThresholdTable) -> int:
        right, called, total = thresholds.hits, thresholds.flagged, thresholds.positives
        if thresholds.negatives < thresholds.positives:
            total = thresholds.negatives
            right, called = total - thresholds.false_alarms, called[-1] - called
        return int(np.argmax(right / (called + total + 1e-300)))

    def __str__(self) -> str:
        return "set to balance misses and false alarms (best F1)"


CostRule = ErrorCosts | Action
TunedRule = Capacity | Recall | Precision | Balanced
CutoffRule = Fixed | CostRule | TunedRule


def tuned_cutoff(rule: TunedRule, thresholds: ThresholdTable) -> float:
    """Halfway between the last row flagged and the next, so that rounding cannot move a row."""
    entry = rule.entry(thresholds)
    if entry + 1 == len(thresholds.cutoffs):
        return 0.0
    last, following = thresholds.cutoffs[entry : entry + 2]
    return float(max((last + following) / 2, np.nextafter(following, 1)))


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)
