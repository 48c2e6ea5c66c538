"""Ways to set the probability from which a row is called positive."""

from dataclasses import dataclass

import numpy as np

from logit_lab.findings import InputError

DEFAULT_CUTOFF = 0.5


@dataclass(frozen=True)
class Fixed:
    """A cut-off that is given outright."""

    cutoff: float = DEFAULT_CUTOFF

    def __post_init__(self) -> None:
        _require(0 <= self.cutoff <= 1, "The cut-off must be between 0 and 1.")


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


@dataclass(frozen=True)
class Capacity:
    """Flag `cases` rows in every `out_of`, or in all the tested rows."""

    cases: int
    out_of: int | None = None

    def __post_init__(self) -> None:
        is_sound = self.cases > 0 and (self.out_of is None or self.out_of > 0)
        _require(is_sound, "The number of cases must be at least 1.")


@dataclass(frozen=True)
class Recall:
    """The highest cut-off that finds this share of the positive rows."""

    share: float

    def __post_init__(self) -> None:
        _require(0 < self.share <= 1, "The recall is a share: 0.8 for 80%.")


@dataclass(frozen=True)
class Precision:
    """The lowest cut-off at which this share of the flagged rows is positive."""

    share: float

    def __post_init__(self) -> None:
        _require(0 < self.share <= 1, "The precision is a share: 0.8 for 80%.")


@dataclass(frozen=True)
class Balanced:
    """The best F1 for the rarer class."""


CostRule = ErrorCosts | Action
TunedRule = Capacity | Recall | Precision | Balanced
CutoffRule = Fixed | CostRule | TunedRule


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)
