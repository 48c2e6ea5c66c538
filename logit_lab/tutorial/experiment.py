"""Everything that can be chosen on the Learn page, and its form as a link's parameters."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from logit_core import Gradient, Scaling, Solver, Start
from logit_lab.tutorial.points import BUILT_IN, UPLOAD

Loss = Literal["log-loss", "log-likelihood", "squared-error"]
PenaltyKind = Literal["none", "ridge", "lasso"]

SOLVERS: tuple[Solver, ...] = ("batch", "stochastic", "mini-batch", "auto")
CHOICES = {
    "data": (*BUILT_IN, UPLOAD),
    "start": get_args(Start),
    "scaling": get_args(Scaling),
    "gradient": get_args(Gradient),
    "penalty": get_args(PenaltyKind),
    "loss": get_args(Loss),
}
RANGES: dict[str, tuple[Any, Any]] = {
    "rate": (1e-5, 1000.0),
    "epochs": (1, 5_000_000),
    "batch_size": (1, 1000),
    "strength": (0.001, 1000.0),
    "seed": (0, 9999),
}


@dataclass(frozen=True)
class Experiment:
    """The page's settings. They go in the link, so they hold nothing of an upload."""

    data: str = "overlapping"
    solvers: tuple[Solver, ...] = ("batch",)
    rate: float = 0.5
    epochs: int = 300
    batch_size: int = 16
    start: Start = "random"
    scaling: Scaling = "standard"
    gradient: Gradient = "mean"
    penalty: PenaltyKind = "none"
    strength: float = 1.0
    curves: bool = False
    shuffle: bool = True
    seed: int = 0
    loss: Loss = "log-loss"

    def to_query(self) -> dict[str, str]:
        """The data, and what differs from the defaults."""
        query = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if value != field.default or field.name == "data":
                query[field.name] = ",".join(value) if field.name == "solvers" else str(value)
        return {name: text.lower() for name, text in query.items()}

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> "Experiment":
        """The experiment in a link. Anyone can write one, so a bad value takes its default."""
        values = {}
        for field in fields(cls):
            with suppress(KeyError, ValueError):
                values[field.name] = _parse(field.name, query[field.name])
        return cls(**values)


def _parse(name: str, text: str) -> Any:
    if name in CHOICES:
        return CHOICES[name][CHOICES[name].index(text)]
    if name in RANGES:
        low, high = RANGES[name]
        if low <= (number := type(low)(text)) <= high:
            return number
    elif name == "solvers":
        if solvers := tuple(solver for solver in SOLVERS if solver in text.split(",")):
            return solvers
    else:
        return {"true": True, "false": False}[text]
    raise ValueError(name)
