"""The solvers' settings."""

from dataclasses import dataclass
from math import inf
from typing import Literal, get_args

Solver = Literal["auto", "batch", "stochastic", "mini-batch"]
Gradient = Literal["mean", "sum"]
Start = Literal["zeros", "ones", "random"]
Scaling = Literal["standard", "max", "none"]

_CHOICES = {"solver": Solver, "gradient": Gradient, "start": Start, "scaling": Scaling}


@dataclass(frozen=True)
class Settings:
    """The choice of solver and of how it steps. None of them moves the optimum."""

    solver: Solver = "auto"
    learning_rate: float | None = None  # None: chosen, and adjusted on the way
    epochs: int | None = None  # the most to run
    batch_size: int = 32
    gradient: Gradient = "mean"
    start: Start = "zeros"  # in scaled units; "random" is standard normal, with the bias at 1
    scaling: Scaling = "standard"
    shuffle: bool = True
    seed: int = 0
    # A fit has converged once its mean penalised log-loss seems this near to the lowest.
    tolerance: float = 1e-14
    threads: int = 1  # the most that may share a pass over the rows

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in get_args(choices):
                raise ValueError(f"The {name} must be one of: {', '.join(get_args(choices))}.")
        if self.learning_rate is not None and not 0 < self.learning_rate < inf:
            raise ValueError("The learning rate must be a number above 0.")
        if self.epochs is not None and self.epochs < 1:
            raise ValueError("The number of epochs must be at least 1.")
        if self.batch_size < 1:
            raise ValueError("The batch size must be at least 1.")
        if self.threads < 1:
            raise ValueError("The number of threads must be at least 1.")
        if not self.tolerance >= 0:
            raise ValueError("The tolerance must not be negative.")

    def max_epochs(self, n_rows: int) -> int:
        """The most epochs to run on so many rows."""
        if self.epochs is not None:
            return self.epochs
        if self.solver in ("auto", "batch"):
            return 10_000
        # An epoch makes more updates the more rows there are, so fewer epochs are needed.
        return min(max(10**7 // n_rows, 50), 10_000)
