"""The search for seasons, curves and interactions that clearly lower the held-out loss."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Literal

import numpy as np

from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.features.terms import Factor, Interaction, Seasonal, Spline, Term
from logit_lab.modelling.base_terms import spline_for
from logit_lab.modelling.evidence_tuner import EvidenceTuner, TrialFit
from logit_lab.modelling.recipe import Recipe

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


def search_terms(tuner: EvidenceTuner, draft: TrialFit, recipe: Recipe, pieces: int) -> TrialFit:
    richer = _with_curves(tuner, _with_seasons(tuner, draft, recipe), recipe, pieces)
    richer = _with_interactions(tuner, richer, recipe)
    if richer is draft:
        return draft
    richer = _with_curves(tuner, richer, recipe, pieces, FURTHER_CURVE_BAR)
    # A needless term costs a few units of summed log-loss, which a small table can least afford.
    clearly = 2 * np.log1p(_SMALL_LOSS / (draft.evidence.loo_losses.sum() + 1))
    return richer if richer.gain_over(draft) > clearly else draft


def _with_seasons(tuner: EvidenceTuner, draft: TrialFit, recipe: Recipe) -> TrialFit:
    """Only with a penalty, which is what keeps a month of few rows in check."""
    seasons = [
        Seasonal(name, cycle)
        for name, input in tuner.inputs.items()
        if isinstance(input, NumberEncoder) and input.format.kind == "date"
        if recipe.method != "none" and name not in recipe.no_curves
        for cycle, days in _CYCLE_DAYS.items()
        # A cycle that is seen only once cannot be told from a trend.
        if input.high - input.low >= 1.5 * days
    ]
    bar = FIRST_BAR + np.log(max(len(seasons), 1))
    return _admit(tuner, draft, dict.fromkeys(seasons, bar), len(seasons))


def _with_curves(
    tuner: EvidenceTuner, draft: TrialFit, recipe: Recipe, pieces: int, bar: float | None = None
) -> TrialFit:
    closed = {*recipe.no_curves, *(t.column for t in draft.strengths if isinstance(t, Spline))}
    curves = [
        curve
        for name, input in tuner.inputs.items()
        if isinstance(input, NumberEncoder) and name not in closed
        if (curve := spline_for(input, tuner.encoded, pieces))
    ]
    if not curves:
        return draft
    sizes = tuner.effect_sizes(draft)
    bars = _bars(np.array([sizes[curve.column] for curve in curves]))
    candidates = dict(zip(curves, bars, strict=True)) if bar is None else dict.fromkeys(curves, bar)
    if len(curves) > MAX_CURVES:
        screening_score = {
            curve: draft.evidence.screening_score(tuner.block(curve)) for curve in curves
        }
        hopeful = (curve for curve in curves if screening_score[curve] > 0)
        curves = sorted(hopeful, key=lambda curve: candidates[curve] - screening_score[curve])[
            :MAX_CURVES
        ]
    return _admit(tuner, draft, {curve: candidates[curve] for curve in curves}, MAX_CURVES)


def _bars(sizes: np.ndarray) -> np.ndarray:
    """The log Bayes factor that each candidate must reach."""
    return FIRST_BAR - np.log(_EVEN_SHARE / len(sizes) + (1 - _EVEN_SHARE) * sizes / sizes.sum())


def _with_interactions(tuner: EvidenceTuner, draft: TrialFit, recipe: Recipe) -> TrialFit:
    sizes = tuner.effect_sizes(draft)
    factors = _factors(tuner, sorted(sizes, key=lambda name: -sizes[name]), recipe)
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
    products = (
        Interaction(sides[left], sides[right]) for left, right in np.argwhere(allowed)[best]
    )
    return _admit(tuner, draft, dict(zip(products, bars[best], strict=True)), MAX_INTERACTIONS)


def _factors(
    tuner: EvidenceTuner, names: Sequence[str], recipe: Recipe
) -> dict[Factor, np.ndarray]:
    """What may be multiplied, standardised: numbers short of their extremes, and common levels."""
    candidates = []
    for name in (name for name in names if name not in recipe.no_interactions):
        input = tuner.inputs[name]
        if isinstance(input, NumberEncoder):
            low, high = np.quantile(tuner.encoded.values[name], [0.01, 0.99], method="nearest")
            candidates.append(Factor(name, None, input.typical, (float(low), float(high))))
        elif isinstance(input, CategoryEncoder):
            common = np.flatnonzero(np.array(input.shares) >= _MIN_FACTOR_SHARE).tolist()
            candidates += [
                Factor(name, level) for level in common if level or len(input.levels) > 2
            ]
    distinct: dict[bytes, tuple[Factor, np.ndarray]] = {}
    for factor in candidates[:_MOST_FACTORS]:
        values = factor.values(tuner.encoded)
        if size := values.std():
            standard = ((values - values.mean()) / size).astype(np.float32)
            distinct.setdefault(values.tobytes(), (factor, standard))
    return dict(distinct.values())


def _admit(
    tuner: EvidenceTuner, draft: TrialFit, bars: Mapping[Term, float], most: int
) -> TrialFit:
    if not bars:
        return draft
    candidates = list(bars)
    passing = draft.evidence.forward_select(
        list(map(tuner.block, bars)), np.array(list(bars.values()))
    )
    added = {candidates[position]: ridge for position, ridge in islice(passing, most)}
    if not added:
        return draft
    richer = tuner.tune({**draft.strengths, **added}, draft)
    # A score test can be carried by one stray row, which leaving rows out exposes.
    return richer if richer.gain_over(draft) > 1 else draft
