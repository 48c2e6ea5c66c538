"""Logistic regression in NumPy alone. `fit` is the way in."""

from logit_core.ascent import fit
from logit_core.design import Design
from logit_core.indicators import Categories
from logit_core.likelihood import log_probabilities, probabilities
from logit_core.penalty import Penalty
from logit_core.results import Fit, History, Progress, Status
from logit_core.settings import Gradient, Scaling, Settings, Solver, Start

__all__ = [
    "Categories",
    "Design",
    "Fit",
    "Gradient",
    "History",
    "Penalty",
    "Progress",
    "Scaling",
    "Settings",
    "Solver",
    "Start",
    "Status",
    "fit",
    "log_probabilities",
    "probabilities",
]
