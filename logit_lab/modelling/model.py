"""A trained logistic equation: all that it takes to classify new rows, and no training row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from logit_core import Family, Ordinal, Status, family_for
from logit_lab.features.encoder import Encoder
from logit_lab.features.factors import Clip, Indicator
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Interaction, Linear, Spline, Surface, Term
from logit_lab.modelling.baseline import Baseline, Recalibration
from logit_lab.modelling.cutoff_rules import DEFAULT_CUTOFF
from logit_lab.modelling.fingerprint import Fingerprint
from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.plan import Sampling
from logit_lab.modelling.point_scale import PointScale
from logit_lab.modelling.preparation import Preparation
from logit_lab.modelling.recipe import Recipe

Method = Literal["maximum-likelihood", "firth", "ridge", "lasso", "elastic-net"]


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted equation. `coefficients` (design columns, scores) are in the columns' own units.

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
    recipe: Recipe  # as the user chose it, with no proposal filled in
    sampling: Sampling
    cutoff: float = DEFAULT_CUTOFF
    fingerprint: Fingerprint | None = None
    baseline: Baseline | None = None
    recalibrations: tuple[Recalibration, ...] = ()
    points: PointScale | None = None
    preparation: Preparation = field(
        default_factory=Preparation
    )  # what `score` does to a table first
    is_ordinal: bool = False  # proportional odds: the scores are cumulative, with equal slopes

    @property
    def family(self) -> Family:
        return (Ordinal if self.is_ordinal else family_for)(len(self.outcome.classes))

    def scores(self, encoded: EncodedRows) -> np.ndarray:
        return self.encoder.times(encoded, self.coefficients) + self.intercepts

    def probabilities(self, encoded: EncodedRows) -> np.ndarray:
        """One column for each of the outcome's classes."""
        return self.family.probabilities(self.scores(encoded))

    @cached_property
    def active_terms(self) -> dict[str, list[Term]]:
        """By column, its terms that have a coefficient other than 0."""
        found: dict[str, list[Term]] = {name: [] for name in self.encoder.inputs}
        for term, span in self.encoder.spans.items():
            for name in term.sources if self.coefficients[span].any() else ():
                found[name].append(term)
        return found

    @property
    def average_score(self) -> np.ndarray:
        """The score of a row that is average in every column."""
        means = self.means.copy()
        for term, span in self.encoder.spans.items():
            if isinstance(term, Interaction):
                means[span] = self._usual(term.left) * self._usual(term.right)
            elif isinstance(term, Surface):
                means[span] = 0.0
        return self.intercepts + means @ self.coefficients

    def contributions(self, encoded: EncodedRows) -> Iterator[tuple[str, np.ndarray]]:
        """For each column, how far it moves each score (n, k) from `average_score`."""
        terms_of: dict[str, list[Term]] = {name: [] for name in self.encoder.inputs}
        for term in self.encoder.terms:
            for name in term.sources:
                terms_of[name].append(term)
        for name, terms in terms_of.items():
            yield name, sum((self._move(term, name, encoded) for term in terms), np.zeros(1))

    def scores_varying(self, case: EncodedRows, varied: Mapping[str, np.ndarray]) -> np.ndarray:
        """The scores of one case with some columns varied. Only their terms are worked out anew."""
        touched = [term for term in self.encoder.terms if varied.keys() & term.sources]
        # A term may be worked out a chunk at a time, so its other column needs every row too.
        held = {name: case.values[name] for term in touched for name in term.sources}
        rows = replace(case, n=len(next(iter(varied.values())))).setting({**held, **varied})
        changes = (self._part(term, rows) - self._part(term, case) for term in touched)
        return sum(changes, self.scores(case))

    def _part(self, term: Term, encoded: EncodedRows) -> np.ndarray:
        return term.times(encoded, self.coefficients[self.encoder.spans[term]])

    def _move(self, term: Term, name: str, encoded: EncodedRows) -> np.ndarray:
        span = self.encoder.spans[term]
        coefficients = self.coefficients[span]
        if isinstance(term, Surface):
            # It is 0 with either column at its average, so each has half as its Shapley value.
            return self._part(term, encoded) / 2
        if not isinstance(term, Interaction):
            return self._part(term, encoded) - self.means[span] @ coefficients
        # An interaction is shared between its two columns by their Shapley values.
        own, other = (
            (term.left, term.right) if term.left.column == name else (term.right, term.left)
        )
        change = own.values(encoded) - self._usual(own)
        return np.outer(change * (other.values(encoded) + self._usual(other)) / 2, coefficients)

    def _usual(self, factor: Indicator | Clip) -> float:
        """A level's share of the training rows, or a number's factor at the column's mean."""
        name, spans = factor.column, self.encoder.spans
        input: Any = self.encoder.inputs[name]
        if isinstance(factor, Indicator):
            return input.shares[factor.level]
        mean = self.means[spans[Linear(name)].start] if Linear(name) in spans else input.typical
        for spline in self.encoder.terms_of(Spline, name):
            mean = spline.knots[0] + self.means[spans[spline]].sum()
        return float(factor.values(EncodedRows(1, {name: np.array([mean])}))[0])
