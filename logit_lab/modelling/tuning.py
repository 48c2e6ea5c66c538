"""From the terms that were asked for to the terms and the penalty that are fitted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from logit_core import Design, Penalty, Progress
from logit_lab.features.cases import Cases
from logit_lab.features.encoder import Encoder
from logit_lab.features.inputs import Input
from logit_lab.features.terms import Bag, Curve, Straight, Term
from logit_lab.modelling.asked_terms import asked_terms, curve_pieces
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.penalty_path import best_strength
from logit_lab.modelling.priors import by_slot, prior_scale, prior_scales
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.shape import search_shape
from logit_lab.modelling.workbench import Workbench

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
    inputs: Mapping[str, Input],
    cases: Cases,
    data: Dataset,
    recipe: Recipe,
    on_progress: Callable[[Progress], bool],
) -> Tuned:
    terms = list(asked_terms(inputs, cases, recipe))
    narrow = [term for term in terms if not isinstance(term, Bag) and term.width <= _WIDEST_TERM]
    width = sum(term.width for term in narrow)
    strengths: dict[Term, float] = {}
    draft = None
    if 0 < width <= _WIDEST_BENCH and (recipe.searches_shape or recipe.method == "ridge"):
        bench = Workbench(inputs, cases, data, width, recipe.seed)
        draft = bench.tune(dict.fromkeys(narrow, 1.0))
        if recipe.searches_shape:
            draft = search_shape(bench, draft, recipe, curve_pieces(inputs, cases.n, recipe))
        strengths = {term: strength * bench.echo for term, strength in draft.strengths.items()}
        terms = list(dict.fromkeys([*terms, *strengths]))

    if recipe.method == "none":
        # A curve's pieces add up to the straight term, and only a penalty can tell them apart.
        spanned = {Straight(term.column) for term in terms if isinstance(term, Curve)}
        encoder = Encoder(inputs, (term for term in terms if term not in spanned))
        return Tuned(encoder, encoder.design(cases), Penalty())

    encoder = Encoder(inputs, terms)
    design, scales = encoder.design(cases), prior_scales(encoder, cases)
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
    ridge = sum(_values_in_a_row(term, cases) for term in unknown) / 10
    first = ridge if recipe.method == "ridge" else 0.05 * np.sqrt(data.n)
    strength, near = best_strength(design, data, penalty_at, first, recipe.seed, on_progress)
    return Tuned(encoder, design, penalty_at(strength), (near.coefficients, near.intercepts))


def _values_in_a_row(term: Term, cases: Cases) -> float:
    """The term's mean sum of squares in a row, on the prior's scale."""
    if not isinstance(term, Bag):
        return 1.0
    matrix = cases.values[term.column]
    scaled = matrix.data / prior_scale(term, cases)[matrix.indices]
    return float(scaled @ scaled) / cases.n or 1.0
