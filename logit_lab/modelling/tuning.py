"""From the terms that were asked for to the terms and the penalty that are fitted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from logit_core import Design, Penalty, Progress
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import ColumnEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Linear, SparseBlock, Spline, Term
from logit_lab.modelling.base_terms import base_terms, spline_pieces
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.evidence_tuner import EvidenceTuner
from logit_lab.modelling.penalty_path import best_strength
from logit_lab.modelling.priors import by_slot, prior_scale, prior_scales
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.term_search import search_terms

# The evidence inverts a matrix as wide as its terms, so wider ones are tuned by validation.
_WIDEST_TERM = 100
_WIDEST_BENCH = 300
_PINNED = 1e12


@dataclass(frozen=True)
class Tuned:
    encoder: Encoder
    design: Design
    penalty: Penalty
    start: tuple[np.ndarray, np.ndarray] | None = None


def tune(
    inputs: Mapping[str, ColumnEncoder],
    encoded: EncodedRows,
    data: Dataset,
    recipe: Recipe,
    on_progress: Callable[[Progress], bool],
) -> Tuned:
    terms = list(base_terms(inputs, encoded, recipe))
    narrow = [
        term for term in terms if not isinstance(term, SparseBlock) and term.width <= _WIDEST_TERM
    ]
    width = sum(term.width for term in narrow)
    strengths: dict[Term, float] = {}
    draft = None
    if 0 < width <= _WIDEST_BENCH and (recipe.searches_terms or recipe.method == "ridge"):
        tuner = EvidenceTuner(inputs, encoded, data, width, recipe.seed)
        draft = tuner.tune(dict.fromkeys(narrow, 1.0))
        if recipe.searches_terms:
            draft = search_terms(tuner, draft, recipe, spline_pieces(inputs, encoded.n, recipe))
        strengths = {
            term: strength * tuner.design_effect for term, strength in draft.strengths.items()
        }
        terms = list(dict.fromkeys([*terms, *strengths]))

    if recipe.method == "none":
        # A curve's pieces add up to the straight term, and only a penalty can tell them apart.
        spanned = {Linear(term.column) for term in terms if isinstance(term, Spline)}
        encoder = Encoder(inputs, (term for term in terms if term not in spanned))
        return Tuned(encoder, encoder.design(encoded), Penalty())

    encoder = Encoder(inputs, terms)
    design, scales = encoder.design(encoded), prior_scales(encoder, encoded)
    known = by_slot(encoder, {term: strengths.get(term, np.nan) for term in terms})
    if recipe.method == "ridge" and draft and not np.isnan(known).any():
        return Tuned(encoder, design, Penalty(ridge=known * scales**2), draft.start(encoder))

    def penalty_at(strength: float) -> Penalty:
        if recipe.method == "ridge":
            return Penalty(ridge=np.where(np.isnan(known), strength, known) * scales**2)
        share = 1.0 if recipe.method == "lasso" else 0.5
        # Reference levels stay at 0, so that a zero coefficient means "like the reference".
        lasso = np.where(encoder.references, _PINNED, share * strength * scales)
        return Penalty(ridge=(1 - share) * strength * scales**2, lasso=lasso)

    # Where the search starts: a ridge that expects log-odds of about ±3, a lasso that mutes noise.
    unknown = [term for term in terms if term not in strengths]
    ridge = sum(_values_in_a_row(term, encoded) for term in unknown) / 10
    first = ridge if recipe.method == "ridge" else 0.05 * np.sqrt(data.n)
    strength, near = best_strength(design, data, penalty_at, first, recipe.seed, on_progress)
    return Tuned(encoder, design, penalty_at(strength), (near.coefficients, near.intercepts))


def _values_in_a_row(term: Term, encoded: EncodedRows) -> float:
    """The term's mean sum of squares in a row, on the prior's scale."""
    if not isinstance(term, SparseBlock):
        return 1.0
    matrix = encoded.values[term.column]
    scaled = matrix.data / prior_scale(term, encoded)[matrix.indices]
    return float(scaled @ scaled) / encoded.n or 1.0
