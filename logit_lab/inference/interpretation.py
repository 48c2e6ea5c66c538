"""A trained model as its explanation reads it: coefficients against the reference class."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from logit_core import Settings, Status
from logit_core.inference.information import CentredDesign, redundant_columns
from logit_core.inference.separation import find_separation
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import sample_rows
from logit_lab.features.terms import Linear, OneHot, Term
from logit_lab.inference.coefficients import INTERCEPT, Coefficient, Inference
from logit_lab.inference.importance import importance
from logit_lab.inference.ordinal import inference_for
from logit_lab.inference.pooling import PooledInference
from logit_lab.inference.proportional_odds import ProportionalOdds, check_proportional_odds
from logit_lab.modelling.base_terms import base_terms
from logit_lab.modelling.model import Model
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.training import TrainingRun
from logit_lab.modelling.unpenalised import fit_unpenalised, is_too_wide

# Rows times classes over which probabilities are averaged.
_SAMPLE_CELLS = 10_000
Obstacle = Literal[
    "penalised", "unfinished", "searched", "selected", "no-single-optimum", "singular"
]


@dataclass(frozen=True, eq=False)
class TermGroup:
    """The terms of one column or interacting pair, or one item, and their design columns."""

    columns: tuple[str, ...]
    terms: list[Term]
    indices: np.ndarray

    @property
    def is_category(self) -> bool:
        return isinstance(self.terms[0], OneHot)


class Sample(NamedTuple):
    """Some of the training rows, their weights as shares, and the model's scores for them."""

    encoded: EncodedRows
    weights: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True, eq=False)
class Interpretation:
    """A training run with what its effects and tests share, each worked out when first needed."""

    training: TrainingRun

    @property
    def model(self) -> Model:
        return self.training.model

    @property
    def encoder(self) -> Encoder:
        return self.training.model.encoder

    @property
    def recipe(self) -> Recipe:
        return self.training.plan.recipe

    @property
    def classes(self) -> tuple[str, ...]:
        return self.training.model.outcome.classes

    @property
    def is_ordinal(self) -> bool:
        return self.model.is_ordinal

    @property
    def logits(self) -> list[tuple[int, str | None]]:
        """Each set of slopes: its number and, if there are several, its class."""
        is_one = self.is_ordinal or len(self.classes) == 2
        return [(0, None)] if is_one else list(enumerate(self.classes[1:]))

    @cached_property
    def encoded(self) -> EncodedRows:
        """The training rows; under imputation, as the first imputation completes them."""
        pooled = self.training.pooled
        return self.training.encoded if pooled is None else pooled.encoded(0)

    @cached_property
    def values(self) -> np.ndarray:
        """The coefficients that predict (indices + 1, classes − 1), with the intercept last."""
        return self.model.family.contrasts(
            np.vstack([self.model.coefficients, self.model.intercepts])
        )

    @cached_property
    def importance(self) -> dict[str, float]:
        return importance(self.model, self.encoded)

    @cached_property
    def terms_by_columns(self) -> dict[tuple[str, ...], list[Term]]:
        """In the table's order, with interacting pairs last."""
        found: dict[tuple[str, ...], list[Term]] = {(name,): [] for name in self.encoder.inputs}
        for term in self.encoder.terms:
            found.setdefault(term.sources, []).append(term)
        return found

    def own_terms(self, column: str) -> list[Term]:
        """The column's terms, without its interactions."""
        return self.terms_by_columns[column,]

    def level_counts(self, column: str) -> np.ndarray:
        """A category's training rows, by level and class. Imputed cells are not counted."""
        input, data = self.encoder.inputs[column], self.training.data
        assert isinstance(input, CategoryEncoder)
        cells = self.encoded.values[column].astype(np.intp) * data.n_classes + data.labels
        if self.is_imputed(column):
            cells = cells[~data.missing[column]]
        counts = np.bincount(cells, minlength=len(input.levels) * data.n_classes)
        return counts.reshape(-1, data.n_classes)

    def is_imputed(self, column: str) -> bool:
        return self.training.pooled is not None and column in self.training.data.missing

    def indices_of(self, terms: list[Term]) -> np.ndarray:
        return np.r_[tuple(self.encoder.spans[term] for term in terms)]

    def partners(self, column: str) -> list[str]:
        """The columns that this one interacts with."""
        pairs = (pair for pair in self._pairs if column in pair)
        return list(dict.fromkeys(name for pair in pairs for name in pair if name != column))

    @cached_property
    def _pairs(self) -> list[tuple[str, ...]]:
        return [columns for columns in self.terms_by_columns if len(columns) > 1]

    @cached_property
    def twins(self) -> dict[tuple[str, int], tuple[str, int]]:
        """Levels that hold the very rows of an earlier column's level, as "no internet" can."""
        first: dict[bytes, tuple[str, int]] = {}
        twins, sample = {}, self.sample.encoded
        for name, input in self.encoder.inputs.items():
            if isinstance(input, CategoryEncoder) and len(input.levels) > 1:
                for level in np.flatnonzero(np.array(input.shares) * sample.n >= 20).tolist():
                    owner = first.setdefault(
                        (sample.values[name] == level).tobytes(), (name, level)
                    )
                    if owner[0] != name and len(input.levels) > 2:
                        twins[name, level] = owner
        return twins

    def is_redundant(self, index: int) -> bool:
        return (
            self.training.unpenalised is not None and index in self.training.unpenalised.redundant
        )

    @cached_property
    def sample(self) -> Sample:
        data = self.training.data
        rows = sample_rows(data.n, max(_SAMPLE_CELLS // data.n_classes, 500))
        encoded, weights = self.encoded.sample(len(rows)), data.row_weights[rows]
        return Sample(encoded, weights / weights.sum(), self.model.scores(encoded))

    @cached_property
    def why_no_intervals(self) -> Obstacle | None:
        training = self.training
        if training.unpenalised is None:
            return "penalised"
        if len(self.encoder.inputs) < len(training.data.columns):
            return "selected"
        if self.model.status is not Status.CONVERGED:
            return "unfinished"
        if self.recipe.searches_terms:
            asked = base_terms(self.encoder.inputs, training.encoded, self.recipe)
            if not set(asked).issuperset(self.encoder.terms):
                return "searched"
        if self.recipe.ascent.solver != "auto" and not self._has_one_optimum():
            return "no-single-optimum"
        try:
            _ = self._inference.optimum
        except np.linalg.LinAlgError:
            return "singular"
        return None

    def _has_one_optimum(self) -> bool:
        inference, data = self._inference, self.training.data
        if is_too_wide(inference.width - 1, data.n_classes):
            return False
        X = inference.regressors()
        theta = X.centred(
            self.model.coefficients[inference.unpenalised.estimated], self.model.intercepts
        )
        order = np.arange(X.width - 1)
        return not redundant_columns(X, order) and not find_separation(X, data.labels, theta)

    @property
    def inference(self) -> Inference | None:
        return None if self.why_no_intervals else self._inference

    @property
    def has_intervals(self) -> bool:
        """False too when separation leaves no term with one."""
        inference = self.inference
        return inference is not None and bool(inference.profiled or not inference.unbounded.all())

    @cached_property
    def _inference(self) -> Inference:
        training, data = self.training, self.training.data
        assert training.unpenalised is not None
        data = replace(data, groups=training.clusters)
        robust = data.groups is not None or data.weights is not None
        if (pooled := training.pooled) is None:
            build = partial(self.encoder.design, training.encoded)
            return inference_for(build, data, training.unpenalised, robust)
        fits = enumerate(pooled.fits)
        return PooledInference.of(
            [inference_for(partial(pooled.design, i), data, fit, robust) for i, fit in fits]
        )

    @cached_property
    def is_extreme(self) -> np.ndarray:
        """Which rows hold a number so far out that it drowns the rest of its column."""
        inputs = self.encoder.inputs
        names = [name for name, input in inputs.items() if isinstance(input, NumberEncoder)]
        if not names:
            return np.zeros(self.encoded.n, bool)
        numbers = Encoder(inputs, map(Linear, names)).design(self.encoded)
        return np.asarray(CentredDesign.of(numbers).row_sizes > 1)

    @cached_property
    def complete_rows(self) -> Inference | None:
        """Under imputation, the same terms fitted to the rows with no blank, if they can be."""
        if self.training.pooled is None or (pooled := self.inference) is None:
            return None
        rows = np.flatnonzero(~self.training.data.incomplete)
        data, encoded = pooled.data.take(rows), self.encoded.take(rows)
        if not np.bincount(data.labels, minlength=data.n_classes).all():
            return None
        build, estimated = partial(self.encoder.design, encoded), pooled.unpenalised.estimated
        order = np.array([i for i in self.encoder.reading_order if i in pooled.positions], int)
        fit = fit_unpenalised(build(), data, order, Settings(), ordinal=self.is_ordinal)
        # Where a term drops out, as when a level has no complete row, the others change meaning.
        if fit.fit.status is not Status.CONVERGED or len(fit.estimated) < len(estimated):
            return None
        found = inference_for(build, data, fit, pooled.robust)
        try:
            _ = found.optimum
        except np.linalg.LinAlgError:
            return None
        return found

    @cached_property
    def proportional_odds(self) -> ProportionalOdds | None:
        """Brant's test, for an ordinal fit with intervals."""
        if not self.is_ordinal or self.inference is None:
            return None
        return check_proportional_odds(self.inference, self.encoder)

    def coefficient(self, index: int, k: int = 0) -> Coefficient | None:
        """None for a index that was not estimated. The intercept of a Firth fit is Firth's own."""
        if self.inference is not None:
            known = index in self.inference.positions
            return self.inference.coefficient(index, k) if known else None
        unpenalised = self.training.unpenalised
        shift = unpenalised.intercept_shift if unpenalised and index == INTERCEPT else 0.0
        return (
            None if self.is_redundant(index) else Coefficient(float(self.values[index, k] - shift))
        )
