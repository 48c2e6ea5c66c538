"""The user's choices of how to climb. None of them moves the optimum."""

from dataclasses import dataclass
from typing import Literal

Solver = Literal["auto", "batch", "stochastic", "mini-batch"]
Gradient = Literal["mean", "sum"]
Start = Literal["zeros", "ones", "random"]
Scaling = Literal["standard", "max", "none"]


@dataclass(frozen=True)
class Settings:
    solver: Solver = "auto"
    learning_rate: float | None = None
    epochs: int | None = None
    batch_size: int = 32
    gradient: Gradient = "mean"
    start: Start = "zeros"
    scaling: Scaling = "standard"
    shuffle: bool = True
    seed: int = 0
    tolerance: float = 1e-14
