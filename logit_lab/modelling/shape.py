"""The search for curves and interactions that clearly lower the held-out loss."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from logit_lab.features.inputs import CategoryInput, NumberInput
from logit_lab.features.terms import Curve, Factor, Product, Term, columns_of
from logit_lab.modelling.asked_terms import curve_for
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.workbench import Draft, Workbench

MAX_CURVES = 12
MAX_INTERACTIONS = 6
_SHORTLIST = 24
_MOST_FACTORS = 80
_MIN_FACTOR_SHARE = 0.03
# The log Bayes factor that a term must reach, plus the log of the number of terms tried.
CURVE_BAR = 1.0
INTERACTION_BAR = 1.0


def search_shape(bench: Workbench, draft: Draft, recipe: Recipe, pieces: int) -> Draft:
    draft = _with_curves(bench, draft, recipe, pieces)
    return _with_interactions(bench, draft, recipe)


def _with_curves(bench: Workbench, draft: Draft, recipe: Recipe, pieces: int) -> Draft:
    closed = {*recipe.no_curves, *(t.column for t in draft.strengths if isinstance(t, Curve))}
    curves = [
        curve
        for name, input in bench.inputs.items()
        if isinstance(input, NumberInput) and name not in closed
        if (curve := curve_for(input, bench.cases, pieces))
    ]
    bar = CURVE_BAR + np.log(max(len(curves), 1))
    if len(curves) > MAX_CURVES:
        curves.sort(key=lambda curve: -draft.evidence.promise(bench.block(curve)))
    return _admit(bench, draft, curves[:MAX_CURVES], bar, MAX_CURVES)


def _with_interactions(bench: Workbench, draft: Draft, recipe: Recipe) -> Draft:
    factors = _factors(bench, draft.strengths, recipe)
    columns = np.array([factor.column for factor in factors])
    allowed = np.triu(columns[:, None] != columns)
    for first, second in recipe.interactions:
        asked = np.outer(columns == first, columns == second)
        allowed &= ~(asked | asked.T)
    if not allowed.any():
        return draft
    values = np.array(list(factors.values()))
    statistics = sum(
        ((values * residuals) @ values.T) ** 2 / ((values**2 * curvature) @ (values**2).T + 1)
        for residuals, curvature in zip(
            draft.evidence.residuals, draft.evidence.curvature, strict=True
        )
    )
    pairs = np.argwhere(allowed)[np.argsort(-np.asarray(statistics)[allowed])[:_SHORTLIST]]
    sides = list(factors)
    products = [Product(sides[left], sides[right]) for left, right in pairs]
    return _admit(bench, draft, products, INTERACTION_BAR + np.log(allowed.sum()), MAX_INTERACTIONS)


def _factors(
    bench: Workbench, strengths: Mapping[Term, float], recipe: Recipe
) -> dict[Factor, np.ndarray]:
    """What may be multiplied, standardised: numbers short of their extremes, and common levels."""
    by_effect = sorted(strengths, key=strengths.__getitem__)
    names = dict.fromkeys(name for term in by_effect for name in columns_of(term))
    candidates = []
    for name in (name for name in names if name not in recipe.no_interactions):
        input = bench.inputs[name]
        if isinstance(input, NumberInput):
            low, high = np.quantile(bench.cases.values[name], [0.01, 0.99], method="nearest")
            candidates.append(Factor(name, None, input.typical, (float(low), float(high))))
        elif isinstance(input, CategoryInput):
            common = np.flatnonzero(np.array(input.shares) >= _MIN_FACTOR_SHARE).tolist()
            candidates += [
                Factor(name, level) for level in common if level or len(input.levels) > 2
            ]
    distinct: dict[bytes, tuple[Factor, np.ndarray]] = {}
    for factor in candidates[:_MOST_FACTORS]:
        values = factor.values(bench.cases)
        if size := values.std():
            standard = ((values - values.mean()) / size).astype(np.float32)
            distinct.setdefault(values.tobytes(), (factor, standard))
    return dict(distinct.values())


def _admit(
    bench: Workbench, draft: Draft, candidates: Sequence[Term], bar: float, most: int
) -> Draft:
    if not candidates:
        return draft
    passing = draft.evidence.admit([bench.block(term) for term in candidates], bar)
    added = {candidates[position]: ridge for position, ridge in islice(passing, most)}
    if not added:
        return draft
    richer = bench.tune({**draft.strengths, **added}, draft)
    # A score test can be carried by one stray row, which leaving rows out exposes.
    gain = draft.evidence.left_out_losses.sum() - richer.evidence.left_out_losses.sum()
    return richer if gain > 1 else draft
