"""A trained logistic equation: all that it takes to classify new rows, and no training row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from logit_core import Design, Status, probabilities
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import DenseTerm, Factor, Interaction, Term, columns_of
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

    def scores(self, encoded: EncodedRows) -> np.ndarray:
        return self.encoder.design(encoded).times(self.coefficients) + self.intercepts

    def probabilities(self, encoded: EncodedRows) -> np.ndarray:
        """One column for each of the outcome's classes."""
        return probabilities(self.scores(encoded))

    @property
    def average_score(self) -> np.ndarray:
        means = self.means.copy()
        for term, span in self.encoder.spans.items():
            if isinstance(term, Interaction):
                means[span] = self._usual(term.left) * self._usual(term.right)
        return self.intercepts + means @ self.coefficients

    def contributions(self, encoded: EncodedRows) -> Iterator[tuple[str, np.ndarray]]:
        """For each column, how far it moves each score (n, k) from `average_score`."""
        terms_of: dict[str, list[Term]] = {name: [] for name in self.encoder.inputs}
        for term in self.encoder.terms:
            for name in columns_of(term):
                terms_of[name].append(term)
        for name, terms in terms_of.items():
            yield name, sum((self._move(term, name, encoded) for term in terms), np.zeros(1))

    def scores_varying(self, case: EncodedRows, varied: Mapping[str, np.ndarray]) -> np.ndarray:
        """The scores of one case with some columns varied. Only their terms are worked out anew."""
        rows = replace(case, n=len(next(iter(varied.values())))).setting(varied)
        touched = (term for term in self.encoder.terms if varied.keys() & columns_of(term))
        changes = (self._part(term, rows) - self._part(term, case) for term in touched)
        return sum(changes, self.scores(case))

    def _part(self, term: Term, encoded: EncodedRows) -> np.ndarray:
        coefficients = self.coefficients[self.encoder.spans[term]]
        if not isinstance(term, DenseTerm):
            return Design(term.block(encoded)).times(coefficients)
        columns = np.empty((encoded.n, term.width), order="F")
        term.fill(encoded, columns)
        return columns @ coefficients

    def _move(self, term: Term, name: str, encoded: EncodedRows) -> np.ndarray:
        span = self.encoder.spans[term]
        coefficients = self.coefficients[span]
        if not isinstance(term, Interaction):
            return self._part(term, encoded) - self.means[span] @ coefficients
        # An interaction is shared between its two columns by their Shapley values.
        own, other = (
            (term.left, term.right) if term.left.column == name else (term.right, term.left)
        )
        change = own.values(encoded) - self._usual(own)
        return np.outer(change * (other.values(encoded) + self._usual(other)) / 2, coefficients)

    def _usual(self, factor: Factor) -> float:
        input = self.encoder.inputs[factor.column]
        if isinstance(input, CategoryEncoder):
            return input.shares[factor.level or 0]
        assert isinstance(input, NumberEncoder)
        return input.typical - factor.centre


def classify(probabilities: np.ndarray, cutoff: float | np.ndarray) -> np.ndarray:
    """Class numbers: the positive class from the cut-off up, or the likeliest of three or more."""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] >= cutoff).astype(np.intp)
    return probabilities.argmax(axis=1)
