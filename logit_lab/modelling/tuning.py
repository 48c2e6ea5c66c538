"""From the terms that were asked for to the terms and the penalty that are fitted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from logit_core import Design, Penalty, Progress
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import NumberEncoder, TextEncoder
from logit_lab.features.meaning import Meaning
from logit_lab.features.rows import EncodedRows, Inputs
from logit_lab.features.sample import spread
from logit_lab.features.terms import Linear, SparseBlock, Spline, Term
from logit_lab.modelling.base_terms import base_terms, spline_pieces
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.evidence_tuner import EvidenceTuner
from logit_lab.modelling.forward_tuning import forward_multiplier, without_idle_trends
from logit_lab.modelling.leading_axes import tuned_on_leading_axes
from logit_lab.modelling.penalty_path import best_strength
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.term_search import search_terms

# The evidence inverts a matrix as wide as its terms, so wider ones are tuned by validation.
_WIDEST_TERM = 100
_WIDEST_DESIGN = 300
_PINNED = 1e12
# Single precision takes a third off the peak memory here, and moves probabilities by about 1e-8.
_LONG_DESIGN, _SINGLE_WIDTH = 100_000, 40


@dataclass(frozen=True)
class Problem:
    """The terms, design and penalty to fit, and a warm start if tuning left one."""

    encoder: Encoder
    design: Design
    penalty: Penalty
    start: tuple[np.ndarray, np.ndarray] | None = None
    loss: float = np.inf  # on the inner folds, if there were any


def tune(
    inputs: Inputs,
    encoded: EncodedRows,
    data: Dataset,
    plan: Plan,
    on_progress: Callable[[Progress], bool],
) -> Problem:
    """The terms and the penalty. An embedding stays only if it beats words on the inner folds."""
    texts = {name: input for name, input in inputs.items() if isinstance(input, TextEncoder)}
    by_words = {name: replace(own, embedding=None) for name, own in texts.items() if own.embedding}
    tuned = partial(_tuned, data=data, plan=plan, on_progress=on_progress)
    words = tuned({**inputs, **by_words}, encoded)
    if not by_words:
        return words
    # Only a ridge is the same under a rotation of the columns.
    is_ridge = plan.recipe.method == "ridge"
    meaning = tuned_on_leading_axes(tuned, inputs, encoded) if is_ridge else tuned(inputs, encoded)
    return meaning if meaning.loss < words.loss else words


def _tuned(
    inputs: Inputs,
    encoded: EncodedRows,
    data: Dataset,
    plan: Plan,
    on_progress: Callable[[Progress], bool],
) -> Problem:
    """Search for terms, and set the penalty by the evidence or by inner validation."""
    recipe = plan.recipe
    terms = list(base_terms(inputs, encoded, recipe))
    narrow = {
        t: 1.0
        for t in terms
        if not isinstance(t, SparseBlock | Meaning) and t.width <= _WIDEST_TERM
    }
    width = sum(term.width for term in narrow)
    strengths: dict[Term, float] = {}
    trial = None
    if 0 < width <= _WIDEST_DESIGN and (recipe.searches_terms or recipe.method == "ridge"):
        tuner = EvidenceTuner(inputs, encoded, data, width, recipe.seed)
        trial = tuner.tune(narrow)
        if recipe.searches_terms:
            trial = search_terms(tuner, trial, recipe, spline_pieces(inputs, encoded.n, recipe))
        times, asked = tuner.design_effect, {*recipe.curves, *chain(*recipe.interactions)}
        if recipe.method != "none":
            dates = [name for name in plan.clocks if name in inputs and name not in asked]
            trial = without_idle_trends(tuner, trial, dates)
            if tuner.days is not None:
                times *= forward_multiplier(tuner, trial, recipe.time or "", tuner.days)
        strengths = {term: strength * times for term, strength in trial.strengths.items()}
        kept = (term for term in terms if term in strengths or term not in narrow)
        terms = list(dict.fromkeys([*kept, *strengths]))
        trial = replace(trial, intercepts=trial.intercepts + tuner.prior_correction)
        del tuner  # its candidates' columns can be as large as the design

    if recipe.method == "none":
        # A curve's pieces add up to the straight term, and only a penalty can tell them apart.
        spanned = {Linear(term.column) for term in terms if isinstance(term, Spline)}
        encoder = Encoder(inputs, (term for term in terms if term not in spanned))
        return Problem(encoder, encoder.design(encoded), Penalty())

    encoder = Encoder(inputs, terms)
    design = encoder.design(encoded, single=_suits_single_precision(encoder, encoded))
    scales = np.concatenate([np.empty(0), *(term.prior_scale(encoded) for term in encoder.terms)])
    known = encoder.by_column({term: strengths.get(term, np.nan) for term in terms})
    if recipe.method == "ridge" and trial and not np.isnan(known).any():
        return Problem(encoder, design, Penalty(ridge=known * scales**2), trial.start(encoder))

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
    if recipe.method == "ridge" and any(input.kind == "text" for input in inputs.values()):
        # Among many classes a word must move the log-odds further, so the walk would end there.
        first /= 9 if data.n_classes >= 27 else 3 if data.n_classes >= 9 else 1
    strength, near, loss = best_strength(design, data, penalty_at, first, recipe.seed, on_progress)
    return Problem(
        encoder, design, penalty_at(strength), (near.coefficients, near.intercepts), loss
    )


def _suits_single_precision(encoder: Encoder, encoded: EncodedRows) -> bool:
    """Whether a design is large enough to halve, with rounding that its rows will average out."""
    width = sum(term.width for term in encoder.terms if term.is_dense)
    return (
        encoded.n >= _LONG_DESIGN
        and width >= _SINGLE_WIDTH
        and all(
            max(abs(input.typical) / 10, 1e-9) < spread(encoded.values[name])
            and max(-input.low, input.high) < 1e15
            for name, input in encoder.inputs.items()
            if isinstance(input, NumberEncoder)
        )
    )


def _values_in_a_row(term: Term, encoded: EncodedRows) -> float:
    """The term's mean sum of squares in a row, on the prior's scale."""
    if not isinstance(term, SparseBlock):
        return 1.0
    matrix = encoded.values[term.column]
    scaled = matrix.data / term.prior_scale(encoded)[matrix.indices]
    return float(scaled @ scaled) / encoded.n or 1.0
