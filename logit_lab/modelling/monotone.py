"""Effects that may only rise or only fall, by an active set on the slopes of their pieces.

A piece that slopes the wrong way is held level, and the model is fitted again under the prior
given that, until none is left. With no smoothing this is the pooling of adjacent violators.
"""

from dataclasses import replace

import numpy as np

from logit_core import Penalty, Settings, fit
from logit_lab.features.encoder import Encoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.smooths import Smooth
from logit_lab.features.terms import Linear, Spline, Term
from logit_lab.findings import Fix, InputError, quoted
from logit_lab.modelling.canonical import merged
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.model import Model
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.tuning import Problem

_SETTINGS = Settings(tolerance=1e-8)


def directions(recipe: Recipe) -> dict[str, int]:
    """1 for each column whose effect may only rise, and -1 for each whose effect may only fall."""
    return dict.fromkeys(recipe.rising, 1) | dict.fromkeys(recipe.falling, -1)


def check_directions(recipe: Recipe, n_classes: int) -> None:
    """Refuse a direction that the model could not be held to."""
    for name in directions(recipe):
        if name in recipe.rising and name in recipe.falling:
            reason = "it is named as both"
        elif n_classes > 2:
            reason = f"that needs an outcome of two classes, and this one has {n_classes}"
        elif recipe.method == "none":
            reason = "that needs a penalty, and intervals would not hold for a fit so constrained"
        elif any(name in pair for pair in recipe.interactions):
            reason = "the interaction that you asked for could turn it round"
        else:
            continue
        freed = {
            field: tuple(other for other in getattr(recipe, field) if other != name)
            for field in ("rising", "falling")
        }
        raise InputError(
            f"The effect of {quoted(name)} cannot be held to only rise or only fall: {reason}.",
            Fix("Let it go either way", freed),
        )


def constrained(problem: Problem, encoded: EncodedRows, data: Dataset, recipe: Recipe) -> Problem:
    """The problem with each piece that would slope the wrong way held level."""
    while directions(recipe):
        found = fit(
            problem.design,
            data.labels,
            data.n_classes,
            weights=data.weights,
            penalty=problem.penalty,
            settings=_SETTINGS,
            warm_start=problem.start,
        )
        held: dict[Term, list[Term]] = {}
        for name, sign in directions(recipe).items():
            terms = [term for term in problem.encoder.terms if _is_trend(term, name)]
            if terms and (level := _levelled(problem, terms, sign * found.coefficients)):
                held[level] = terms
        if not held:
            return replace(problem, start=(found.coefficients, found.intercepts))
        problem = _with_terms_replaced(problem, held, encoded)
    return problem


def without_wrong_slopes(model: Model, recipe: Recipe) -> Model:
    """The model with any wrong slope that rounding, or an unfinished ascent, has left set to 0."""
    coefficients = model.coefficients.copy()
    for name, sign in directions(recipe).items():
        for term in model.encoder.terms:
            if _is_trend(term, name):
                own = coefficients[model.encoder.spans[term]]
                own[sign * own < 0] = 0.0
    return replace(model, coefficients=coefficients)


def _is_trend(term: Term, name: str) -> bool:
    return isinstance(term, Linear | Spline | Smooth) and term.sources == (name,)


def _strengths(problem: Problem) -> np.ndarray:
    """The ridge and the lasso (2, columns) of each design column."""
    penalty, width = problem.penalty, problem.encoder.width
    return np.array([np.broadcast_to(x, width) for x in (penalty.ridge, penalty.lasso)])


def _levelled(problem: Problem, terms: list[Term], rising: np.ndarray) -> Smooth | None:
    """One term of ridge 1 in place of a column's, level where they fall. None if they never do."""
    encoder = problem.encoder
    own = np.r_[tuple(encoder.spans[term] for term in terms)]
    expanded, slopes = _slopes(terms, encoder)
    wrong = slopes @ rising[own, 0] < 0
    if not wrong.any():
        return None
    wrong |= ~slopes.any(axis=1)
    # A lasso's Laplace prior has the variance of this ridge.
    ridge, lasso = _strengths(problem)[:, own]
    root = slopes / np.sqrt(ridge + lasso**2 / 2)
    lengths = np.linalg.norm(root[wrong], axis=1, keepdims=True)
    _, sizes, axes = np.linalg.svd(root[wrong] / np.where(lengths > 0, lengths, 1))
    basis = root @ axes[np.count_nonzero(sizes > 1e-9) :].T
    basis[wrong] = 0.0
    return Smooth(expanded, "monotone", basis if basis.size else np.zeros((len(basis), 1)))


def _slopes(terms: list[Term], encoder: Encoder) -> tuple[Linear | Spline, np.ndarray]:
    """A column's terms as one, and the slope of each of its pieces per unit of each coefficient."""
    parts: dict[Term, np.ndarray] = {}
    units = np.eye(sum(term.width for term in terms))
    for term in terms:
        own, units = np.split(units, [term.width])
        whole, own = (term.expanded, term.basis @ own) if isinstance(term, Smooth) else (term, own)
        parts[whole] = parts.get(whole, 0.0) + own
    straight = {term: own for term, own in parts.items() if isinstance(term, Linear)}
    if not (splines := {term: own for term, own in parts.items() if isinstance(term, Spline)}):
        return straight.popitem()
    spline, slopes = merged(splines, encoder.inputs)
    return spline, sum(straight.values(), slopes)


def _with_terms_replaced(
    problem: Problem, held: dict[Term, list[Term]], encoded: EncodedRows
) -> Problem:
    gone, old = {term for terms in held.values() for term in terms}, problem.encoder
    encoder = Encoder(old.inputs, [*held, *(term for term in old.terms if term not in gone)])
    strengths, known = np.zeros((2, encoder.width)), _strengths(problem)
    for term, span in encoder.spans.items():
        strengths[:, span] = [[1.0], [0.0]] if term in held else known[:, old.spans[term]]
    return Problem(encoder, encoder.design(encoded), Penalty(*strengths))
