"""The search for seasons, splines and interactions that clearly lower the held-out loss."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.features.factors import Clip, Cycle, Indicator
from logit_lab.features.terms import Interaction, Seasonal, Spline, Term
from logit_lab.modelling.evidence_tuner import EvidenceTuner, TrialFit
from logit_lab.modelling.recipe import Recipe

# Each added term costs time in every fold, and room on the page.
MAX_SPLINES = 12
MAX_INTERACTIONS = 6
# A cycle that is seen only once cannot be told from a trend, so dates must span 1.5 of these.
_SEASON_DAYS: dict[Cycle, float] = {"month": 1.5 * 365, "weekday": 1.5 * 7}
# Interactions are screened pair by pair, and only this many get the full score test.
_SHORTLIST = 24
# Screening costs the square of the number of factors; the weakest columns' go first.
_MOST_FACTORS = 80
# A rarer level has too few rows to show an interaction.
_MIN_FACTOR_SHARE = 0.03
# Numbers in a product are clipped to these quantiles, so that no stray row carries it.
_CLIP_QUANTILES = (0.01, 0.99)
# The log of the odds against adding anything. The candidates share the remaining prior chance.
FIRST_BAR = 1.0
# That chance goes mostly to columns with large effects, which bend and interact most often. This
# part of it is spread evenly, for those, such as a U shape, that a straight term cannot see.
_EVEN_SHARE = 0.25
# The log Bayes factor for one more spline, once the table has proved not to be straight.
FURTHER_SPLINE_BAR = 0.5
# A score test can be carried by one stray row, so the summed leave-one-out loss must fall by this.
_LEAST_GAIN = 1.0
# A needless term costs a few units of summed log-loss. Tables whose whole loss is small beside
# this can least afford that, and must gain more.
_SMALL_LOSS = 3_000


def search_terms(tuner: EvidenceTuner, trial: TrialFit, recipe: Recipe, pieces: int) -> TrialFit:
    """Forward selection by Bayes factors, kept only if the leave-one-out loss clearly falls."""
    richer = _with_splines(tuner, _with_seasons(tuner, trial, recipe), recipe, pieces)
    richer = _with_interactions(tuner, richer, recipe)
    if richer is trial:
        return trial
    richer = _with_splines(tuner, richer, recipe, pieces, FURTHER_SPLINE_BAR)
    clearly = 2 * np.log1p(_SMALL_LOSS / (trial.evidence.loo_losses.sum() + 1))
    return richer if richer.gain_over(trial) > clearly else trial


def _with_seasons(tuner: EvidenceTuner, trial: TrialFit, recipe: Recipe) -> TrialFit:
    """Only with a penalty, which is what keeps a month of few rows in check."""
    seasons = [
        Seasonal(name, cycle)
        for name, input in tuner.inputs.items()
        if isinstance(input, NumberEncoder) and input.kind == "date"
        if recipe.method != "none" and name not in recipe.no_curves
        for cycle, days in _SEASON_DAYS.items()
        if input.high - input.low >= days
    ]
    bar = FIRST_BAR + np.log(max(len(seasons), 1))
    return _forward_select(tuner, trial, dict.fromkeys(seasons, bar), len(seasons))


def _with_splines(
    tuner: EvidenceTuner, trial: TrialFit, recipe: Recipe, pieces: int, bar: float | None = None
) -> TrialFit:
    closed = {*recipe.no_curves, *(t.column for t in trial.strengths if isinstance(t, Spline))}
    splines = [
        spline
        for name, input in tuner.inputs.items()
        if isinstance(input, NumberEncoder) and name not in closed
        if (spline := input.spline(tuner.encoded.values[name], pieces))
    ]
    if not splines:
        return trial
    sizes = tuner.effect_sizes(trial)
    bars = _bars(np.array([sizes[spline.column] for spline in splines]))
    candidates = (
        dict(zip(splines, bars, strict=True)) if bar is None else dict.fromkeys(splines, bar)
    )
    if len(splines) > MAX_SPLINES:
        screening_score = {
            spline: trial.evidence.screening_score(tuner.block(spline)) for spline in splines
        }
        hopeful = (spline for spline in splines if screening_score[spline] > 0)
        splines = sorted(hopeful, key=lambda spline: candidates[spline] - screening_score[spline])[
            :MAX_SPLINES
        ]
    return _forward_select(
        tuner, trial, {spline: candidates[spline] for spline in splines}, MAX_SPLINES
    )


def _bars(sizes: np.ndarray) -> np.ndarray:
    """The log Bayes factor that each candidate must reach."""
    return FIRST_BAR - np.log(_EVEN_SHARE / len(sizes) + (1 - _EVEN_SHARE) * sizes / sizes.sum())


def _with_interactions(tuner: EvidenceTuner, trial: TrialFit, recipe: Recipe) -> TrialFit:
    sizes = tuner.effect_sizes(trial)
    factors = _factors(tuner, sorted(sizes, key=lambda name: -sizes[name]), recipe)
    columns = np.array([factor.column for factor in factors])
    allowed = np.triu(columns[:, None] != columns)
    for first, second in recipe.interactions:
        asked = np.outer(columns == first, columns == second)
        allowed &= ~(asked | asked.T)
    if not allowed.any():
        return trial
    values = np.array(list(factors.values()))
    statistics = sum(
        ((values * residuals) @ values.T) ** 2 / ((values**2 * curvature) @ (values**2).T + 1)
        for residuals, curvature in zip(
            trial.evidence.residuals, trial.evidence.curvature, strict=True
        )
    )
    shares = np.array([sizes[name] / np.count_nonzero(columns == name) for name in columns])
    bars = _bars(np.outer(shares, shares)[allowed])
    best = np.argsort(bars - np.asarray(statistics)[allowed] / 2)[:_SHORTLIST]
    sides = list(factors)
    products = (
        Interaction(sides[left], sides[right]) for left, right in np.argwhere(allowed)[best]
    )
    return _forward_select(
        tuner, trial, dict(zip(products, bars[best], strict=True)), MAX_INTERACTIONS
    )


def _factors(
    tuner: EvidenceTuner, names: Sequence[str], recipe: Recipe
) -> dict[Indicator | Clip, np.ndarray]:
    """What may be multiplied, standardised: numbers short of their extremes, and common levels."""
    candidates: list[Indicator | Clip] = []
    for name in (name for name in names if name not in recipe.no_interactions):
        input = tuner.inputs[name]
        if isinstance(input, NumberEncoder):
            low, high = np.quantile(tuner.encoded.values[name], _CLIP_QUANTILES, method="nearest")
            candidates.append(Clip(name, input.typical, (float(low), float(high))))
        elif isinstance(input, CategoryEncoder):
            common = np.flatnonzero(np.array(input.shares) >= _MIN_FACTOR_SHARE).tolist()
            candidates += [
                Indicator(name, level) for level in common if level or len(input.levels) > 2
            ]
    distinct: dict[bytes, tuple[Indicator | Clip, np.ndarray]] = {}
    for factor in candidates[:_MOST_FACTORS]:
        values = factor.values(tuner.encoded)
        if size := values.std():
            standard = ((values - values.mean()) / size).astype(np.float32)
            distinct.setdefault(values.tobytes(), (factor, standard))
    return dict(distinct.values())


def _forward_select(
    tuner: EvidenceTuner, trial: TrialFit, bars: Mapping[Term, float], most: int
) -> TrialFit:
    if not bars:
        return trial
    candidates = list(bars)
    passing = trial.evidence.forward_select(
        list(map(tuner.block, bars)), np.array(list(bars.values()))
    )
    added = {candidates[position]: ridge for position, ridge in islice(passing, most)}
    if not added:
        return trial
    richer = tuner.tune({**trial.strengths, **added}, trial)
    return richer if richer.gain_over(trial) > _LEAST_GAIN else trial
