"""What a fit reports, while it runs and when it ends."""

from dataclasses import dataclass
from enum import Enum

import numpy as np


class Status(Enum):
    """How a fit ended."""

    CONVERGED = "converged"
    OUT_OF_EPOCHS = "out of epochs"
    DIVERGED = "diverged"
    STOPPED = "stopped"

    @property
    def message(self) -> str:
        """The status as a sentence for users."""
        return {
            Status.CONVERGED: "Training reached the best fit.",
            Status.OUT_OF_EPOCHS: "Training ran out of epochs before it reached the best fit.",
            Status.DIVERGED: "The learning rate is too large: the loss grew or kept bouncing.",
            Status.STOPPED: "Training was stopped before it reached the best fit.",
        }[self]


@dataclass(frozen=True)
class Progress:
    """How far a running fit has come."""

    epoch: int
    max_epochs: int
    log_loss: float


@dataclass(frozen=True, eq=False)
class History:
    """A fit's path: entry i is after `epoch[i]` epochs, in the columns' own units."""

    epoch: np.ndarray  # (m,)
    log_loss: np.ndarray  # (m,)
    squared_error: np.ndarray  # (m,)
    coefficients: np.ndarray | None  # (m, p, k); None for a very wide design
    intercepts: np.ndarray  # (m, k)


@dataclass(frozen=True, eq=False)
class Fit:
    """The result of `fit`: the coefficients, and how they were reached."""

    coefficients: np.ndarray  # (p, k), in the columns' own units
    intercepts: np.ndarray  # (k,)
    status: Status
    epochs: int
    passes: float  # over the rows; work on a subsample counts as its share
    learning_rate: float | None  # None for the auto solver
    log_loss: float  # weighted mean over the training rows, without the penalty
    history: History
