"""The search for seasons, curves and interactions that clearly lower the held-out loss."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Literal

import numpy as np

from logit_lab.features.inputs import CategoryInput, NumberInput
from logit_lab.features.terms import Curve, Factor, Product, Season, Term
from logit_lab.modelling.asked_terms import curve_for
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.workbench import Draft, Workbench

MAX_CURVES = 12
MAX_INTERACTIONS = 6
_CYCLE_DAYS: dict[Literal["month", "weekday"], int] = {"month": 365, "weekday": 7}
_SHORTLIST = 24
_SMALL_LOSS = 3_000
_MOST_FACTORS = 80
_MIN_FACTOR_SHARE = 0.03
# The log of the odds against adding anything. The candidates share the remaining prior chance.
FIRST_BAR = 1.0
# That chance goes mostly to columns with large effects, which bend and interact most often. This
# part of it is spread evenly, for those, such as a U shape, that a straight term cannot see.
_EVEN_SHARE = 0.25
# The log Bayes factor for one more curve, once the table has proved not to be straight.
FURTHER_CURVE_BAR = 0.5


def search_shape(bench: Workbench, draft: Draft, recipe: Recipe, pieces: int) -> Draft:
    richer = _with_curves(bench, _with_seasons(bench, draft, recipe), recipe, pieces)
    richer = _with_interactions(bench, richer, recipe)
    if richer is draft:
        return draft
    richer = _with_curves(bench, richer, recipe, pieces, FURTHER_CURVE_BAR)
    # A needless term costs a few units of summed log-loss, which a small table can least afford.
    clearly = 2 * np.log1p(_SMALL_LOSS / (draft.evidence.left_out_losses.sum() + 1))
    return richer if richer.gain_over(draft) > clearly else draft


def _with_seasons(bench: Workbench, draft: Draft, recipe: Recipe) -> Draft:
    """Only with a penalty, which is what keeps a month of few rows in check."""
    seasons = [
        Season(name, cycle)
        for name, input in bench.inputs.items()
        if isinstance(input, NumberInput) and input.format.kind == "date"
        if recipe.method != "none" and name not in recipe.no_curves
        for cycle, days in _CYCLE_DAYS.items()
        # A cycle that is seen only once cannot be told from a trend.
        if input.high - input.low >= 1.5 * days
    ]
    bar = FIRST_BAR + np.log(max(len(seasons), 1))
    return _admit(bench, draft, dict.fromkeys(seasons, bar), len(seasons))


def _with_curves(
    bench: Workbench, draft: Draft, recipe: Recipe, pieces: int, bar: float | None = None
) -> Draft:
    closed = {*recipe.no_curves, *(t.column for t in draft.strengths if isinstance(t, Curve))}
    curves = [
        curve
        for name, input in bench.inputs.items()
        if isinstance(input, NumberInput) and name not in closed
        if (curve := curve_for(input, bench.cases, pieces))
    ]
    if not curves:
        return draft
    sizes = bench.effect_sizes(draft)
    bars = _bars(np.array([sizes[curve.column] for curve in curves]))
    candidates = dict(zip(curves, bars, strict=True)) if bar is None else dict.fromkeys(curves, bar)
    if len(curves) > MAX_CURVES:
        promise = {curve: draft.evidence.promise(bench.block(curve)) for curve in curves}
        hopeful = (curve for curve in curves if promise[curve] > 0)
        curves = sorted(hopeful, key=lambda curve: candidates[curve] - promise[curve])[:MAX_CURVES]
    return _admit(bench, draft, {curve: candidates[curve] for curve in curves}, MAX_CURVES)


def _bars(sizes: np.ndarray) -> np.ndarray:
    """The log Bayes factor that each candidate must reach."""
    return FIRST_BAR - np.log(_EVEN_SHARE / len(sizes) + (1 - _EVEN_SHARE) * sizes / sizes.sum())


def _with_interactions(bench: Workbench, draft: Draft, recipe: Recipe) -> Draft:
    sizes = bench.effect_sizes(draft)
    factors = _factors(bench, sorted(sizes, key=lambda name: -sizes[name]), recipe)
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
    shares = np.array([sizes[name] / np.count_nonzero(columns == name) for name in columns])
    bars = _bars(np.outer(shares, shares)[allowed])
    best = np.argsort(bars - np.asarray(statistics)[allowed] / 2)[:_SHORTLIST]
    sides = list(factors)
    products = (Product(sides[left], sides[right]) for left, right in np.argwhere(allowed)[best])
    return _admit(bench, draft, dict(zip(products, bars[best], strict=True)), MAX_INTERACTIONS)


def _factors(bench: Workbench, names: Sequence[str], recipe: Recipe) -> dict[Factor, np.ndarray]:
    """What may be multiplied, standardised: numbers short of their extremes, and common levels."""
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


def _admit(bench: Workbench, draft: Draft, bars: Mapping[Term, float], most: int) -> Draft:
    if not bars:
        return draft
    candidates = list(bars)
    passing = draft.evidence.admit(list(map(bench.block, bars)), np.array(list(bars.values())))
    added = {candidates[position]: ridge for position, ridge in islice(passing, most)}
    if not added:
        return draft
    richer = bench.tune({**draft.strengths, **added}, draft)
    # A score test can be carried by one stray row, which leaving rows out exposes.
    return richer if richer.gain_over(draft) > 1 else draft
