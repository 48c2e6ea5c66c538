"""A trained logistic equation: all that it takes to classify new rows, and no training row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from logit_core import Status, probabilities
from logit_lab.features.cases import Cases
from logit_lab.features.encoder import Encoder
from logit_lab.features.terms import Term, columns_of
from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.recipe import Recipe

Method = Literal["maximum-likelihood", "firth", "ridge", "lasso", "elastic-net"]
DEFAULT_CUTOFF = 0.5


@dataclass(frozen=True, eq=False)
class Model:
    """`coefficients` (slots, k) are in the columns' own units; k is 1 for two classes.

    `means` are the training averages of the design's columns.
    """

    outcome: Outcome
    encoder: Encoder
    coefficients: np.ndarray
    intercepts: np.ndarray
    means: np.ndarray
    method: Method
    status: Status
    class_counts: tuple[int, ...]
    recipe: Recipe
    cutoff: float = DEFAULT_CUTOFF

    def scores(self, cases: Cases) -> np.ndarray:
        return self.encoder.design(cases).times(self.coefficients) + self.intercepts

    def probabilities(self, cases: Cases) -> np.ndarray:
        """One column for each of the outcome's classes."""
        return probabilities(self.scores(cases))

    @property
    def average_score(self) -> np.ndarray:
        return self.intercepts + self.means @ self.coefficients

    def contributions(self, cases: Cases) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
        """For each column or interacting pair, how far it moves each score from `average_score`."""
        sources: dict[tuple[str, ...], list[Term]] = {(name,): [] for name in self.encoder.inputs}
        for term in self.encoder.terms:
            sources.setdefault(columns_of(term), []).append(term)
        for columns, terms in sources.items():
            slots = np.r_[tuple(self.encoder.spans[term] for term in terms)]
            design, own = (
                Encoder(self.encoder.inputs, terms).design(cases),
                self.coefficients[slots],
            )
            yield columns, design.times(own) - self.means[slots] @ own


def classify(probabilities: np.ndarray, cutoff: float | np.ndarray) -> np.ndarray:
    """Class numbers: the positive class from the cut-off up, or the likeliest of three or more."""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] >= cutoff).astype(np.intp)
    return probabilities.argmax(axis=1)
