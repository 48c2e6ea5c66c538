"""Logistic regression in NumPy alone. `fit` is the way in."""

from logit_core.ascent import fit
from logit_core.design import Design
from logit_core.design.indicators import Categories
from logit_core.families import family_for, log_probabilities, probabilities
from logit_core.families.base import Family
from logit_core.families.binary import Binary
from logit_core.families.multinomial import Multinomial
from logit_core.families.ordinal import Ordinal
from logit_core.ordinal import fit_ordinal
from logit_core.penalty import Penalty
from logit_core.results import Fit, History, Progress, Status
from logit_core.settings import Gradient, Scaling, Settings, Solver, Start

__all__ = [
    "Binary",
    "Categories",
    "Design",
    "Family",
    "Fit",
    "Gradient",
    "History",
    "Multinomial",
    "Ordinal",
    "Penalty",
    "Progress",
    "Scaling",
    "Settings",
    "Solver",
    "Start",
    "Status",
    "family_for",
    "fit",
    "fit_ordinal",
    "log_probabilities",
    "probabilities",
]
