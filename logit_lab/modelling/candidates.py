"""The curves and interactions that the search may add, each with the bar that it must pass."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.features.factors import Clip, Cycle, Indicator
from logit_lab.features.smooths import (
    Margin,
    Smooth,
    category_margin,
    jump,
    number_margin,
    smooth_surface,
)
from logit_lab.features.terms import Interaction, Linear, Seasonal, Spline, Term
from logit_lab.modelling.base_terms import curve_for
from logit_lab.modelling.evidence_tuner import EvidenceTuner, TrialFit
from logit_lab.modelling.jumps import JumpScan, best_corner
from logit_lab.modelling.recipe import Recipe

# The log Bayes factor that each candidate must reach.
Bars = dict[Term, float]

# Each added term costs time in every fold, and room on the page.
MAX_CURVES = 12
# A cycle that is seen only once cannot be told from a trend, so dates must span 1.5 of these.
_SEASON_DAYS: dict[Cycle, float] = {"month": 1.5 * 365, "weekday": 1.5 * 7}
# Interactions are screened pair by pair, and only this many get the full score test.
_PRODUCT_SHORTLIST = 24
_SURFACE_SHORTLIST = 8
# Screening costs the square of the number of factors; the weakest columns' go first.
_MOST_FACTORS = 80
_MOST_MARGINS = 20
_SCREENED_COMPONENTS = 4
# A rarer level has too few rows to show an interaction.
_MIN_FACTOR_SHARE = 0.03
# More curves than this, one for each level, cannot be read in one picture.
_MOST_CURVE_LEVELS = 8
_MARGIN_PIECES = 6
# What more a surface must show in a table that has so far looked straight, as few such have one.
_LONE_SURFACE_BAR = 2.5
# Even a table's only pair is tried in two ways, as a product and as a surface.
_LEAST_PAIR_BAR = 1.7
# Numbers in an interaction lose this share at each end, so that no stray row carries it.
_CLIPPED_SHARE = 0.01
# The log of the odds against adding anything. The candidates share the remaining prior chance.
FIRST_BAR = 1.0
# That chance goes mostly to columns with large effects, which bend and interact most often. This
# part of it is spread evenly, for those, such as a U shape, that a straight term cannot see.
_EVEN_SHARE = 0.25
# The log Bayes factor for one more curve, once the table has proved not to be straight.
FURTHER_CURVE_BAR = 1.5
# What a curve with no smoothing must show, beyond the smooth one.
_ROUGH_BAR = 4.0
# A surface gets the full test only if screening finds this share of what it must show.
_HOPEFUL_SHARE = 0.1


class Candidates:
    """The terms on offer for one sample of rows. With no penalty, none is a `Smooth`."""

    def __init__(self, tuner: EvidenceTuner, recipe: Recipe, pieces: int) -> None:
        self.tuner, self.recipe, self.pieces = tuner, recipe, pieces
        self.is_penalised = recipe.method != "none"
        # The terms that enter with a candidate: a sharp interaction's steps in each column.
        self.companions: dict[Term, list[Smooth]] = {}
        self._ends: dict[str, tuple[float, float]] = {}
        self._scans: dict[str, JumpScan] = {}
        self._margins: dict[str, tuple[Margin, np.ndarray] | None] = {}

    def seasons(self) -> Bars:
        """Only with a penalty, which is what keeps a month of few rows in check."""
        seasons = [
            Seasonal(name, cycle)
            for name, input in self.tuner.inputs.items()
            if isinstance(input, NumberEncoder) and input.kind == "date"
            if self.is_penalised and name not in self.recipe.no_curves
            for cycle, days in _SEASON_DAYS.items()
            if input.high - input.low >= days
        ]
        return dict.fromkeys(seasons, FIRST_BAR + np.log(max(len(seasons), 1)))

    def curves(self, trial: TrialFit, further: bool = False) -> Bars:
        """Smooth curves, steps and spikes; and a rough curve where there is a smooth one."""
        curves, sizes = self._curves, self.tuner.effect_sizes(trial)
        if not curves:
            return {}
        first = dict(zip(curves, _bars(np.array([sizes[name] for name in curves])), strict=True))
        bars = {
            curve: FURTHER_CURVE_BAR if further else first[name]
            for name, curve in curves.items()
            if curve not in trial.strengths
        }
        if len(bars) > MAX_CURVES:
            scores = {term: trial.evidence.screening_score(self.tuner.block(term)) for term in bars}
            hopeful = sorted((t for t in bars if scores[t] > 0), key=lambda t: bars[t] - scores[t])
            bars = {term: bars[term] for term in hopeful[:MAX_CURVES]}
        for name, curve in curves.items():
            if isinstance(curve, Smooth) and (curve in bars or curve in trial.strengths):
                bars |= self._jumps(
                    trial, curve, FIRST_BAR if curve in trial.strengths else first[name]
                )
                if curve in trial.strengths:
                    bars[curve.expanded] = _ROUGH_BAR
        return {term: bar for term, bar in bars.items() if term not in trial.strengths}

    @cached_property
    def _curves(self) -> dict[str, Term]:
        return {
            name: curve
            for name, input in self.tuner.inputs.items()
            if isinstance(input, NumberEncoder) and name not in self.recipe.no_curves
            if (curve := curve_for(input, self.tuner.encoded, self.pieces, self.recipe))
        }

    def _scan(self, name: str) -> JumpScan:
        if name not in self._scans:
            self._scans[name] = JumpScan(name, self.tuner.encoded.values[name])
        return self._scans[name]

    def _jumps(self, trial: TrialFit, curve: Smooth, bar: float) -> Bars:
        (name,) = curve.sources
        scan = self._scan(name)
        own = (t for t in trial.strengths if isinstance(t, Smooth | Spline | Linear))
        known = dict.fromkeys([curve, *(term for term in own if term.sources == (name,))])
        if len(scan.places) < 3:
            return {}
        bar += np.log(scan.n_jumps)
        return dict.fromkeys(scan.best(trial.evidence, list(known), bar / 2), bar)

    def interactions(self, trial: TrialFit, n_surfaces: int, further: bool) -> Bars:
        """The most hopeful products of two factors, and up to `n_surfaces` smooth surfaces."""
        sizes, recipe = self.tuner.effect_sizes(trial), self.recipe
        # An interaction could turn an effect round that must only rise, or only fall.
        closed = {*recipe.no_interactions, *recipe.rising, *recipe.falling}
        sizes = {
            name: sizes[name]
            for name in sorted(sizes.keys() - closed, key=lambda x: (-sizes[x], x))
        }
        bars = self._products(trial, sizes)
        if n_surfaces and self.is_penalised:
            surfaces = self._surfaces(trial, sizes, min(n_surfaces, _SURFACE_SHORTLIST))
            bars |= {
                term: bar + _LONE_SURFACE_BAR * (not further) for term, bar in surfaces.items()
            }
        return {
            term: max(bar, _LEAST_PAIR_BAR)
            for term, bar in bars.items()
            if term not in trial.strengths
        }

    def _products(self, trial: TrialFit, sizes: Mapping[str, float]) -> Bars:
        factors = self._factors(list(sizes))
        columns = np.array([factor.column for factor in factors])
        allowed = self._allowed(columns)
        if not allowed.any():
            return {}
        gradients, information = _pair_scores(trial, np.array(list(factors.values())))
        statistics = (gradients**2 / (information + 1)).sum(axis=0)
        shares = np.array([sizes[name] / np.count_nonzero(columns == name) for name in columns])
        bars = _bars(np.outer(shares, shares)[allowed])
        best = np.argsort(bars - statistics[allowed] / 2)[:_PRODUCT_SHORTLIST]
        sides = list(factors)
        products = (Interaction(sides[a], sides[b]) for a, b in np.argwhere(allowed)[best])
        return dict(zip(products, bars[best], strict=True))

    def _allowed(self, columns: np.ndarray) -> np.ndarray:
        """Each pair of different columns once, the first in the table first, unless asked for."""
        places = {name: place for place, name in enumerate(self.tuner.inputs)}
        order = np.array([places[name] for name in columns])
        allowed = order[:, None] < order
        for first, second in self.recipe.interactions:
            asked = np.outer(columns == first, columns == second)
            allowed &= ~(asked | asked.T)
        return allowed

    def _factors(self, names: list[str]) -> dict[Indicator | Clip, np.ndarray]:
        """What may be multiplied, standardised: numbers short of extremes, and common levels."""
        candidates: list[Indicator | Clip] = []
        for name in names:
            input = self.tuner.inputs[name]
            if isinstance(input, NumberEncoder) and len(candidates) < _MOST_FACTORS:
                candidates.append(Clip(name, input.typical, self._bounds(name)))
            elif isinstance(input, CategoryEncoder):
                common = np.flatnonzero(np.array(input.shares) >= _MIN_FACTOR_SHARE).tolist()
                candidates += [Indicator(name, x) for x in common if x or len(input.levels) > 2]
        distinct: dict[bytes, tuple[Indicator | Clip, np.ndarray]] = {}
        for factor in candidates[:_MOST_FACTORS]:
            values = factor.values(self.tuner.encoded)
            if (key := values.tobytes()) not in distinct and values.min() < values.max():
                centred = values - values.mean()
                distinct[key] = (
                    factor,
                    (centred / np.sqrt(centred @ centred / len(centred))).astype(np.float32),
                )
        return dict(distinct.values())

    def _bounds(self, name: str) -> tuple[float, float]:
        if name not in self._ends:
            ordered = np.sort(self.tuner.encoded.values[name])
            tail = round(_CLIPPED_SHARE * (len(ordered) - 1))
            self._ends[name] = float(ordered[tail]), float(ordered[-1 - tail])
        return self._ends[name]

    def _surfaces(self, trial: TrialFit, sizes: Mapping[str, float], most: int) -> Bars:
        # Screening costs the square of the columns, once for each score.
        n_columns = max(round(_MOST_MARGINS / np.sqrt(len(trial.intercepts))), 4)
        found = {name: m for name in list(sizes)[:n_columns] if (m := self._margin(name))}
        margins = [margin for margin, _ in found.values()]
        bends = np.array([m.is_number and len(m.factors) > 1 for m in margins])
        allowed = (
            self._allowed(np.array(list(found))) & (bends[:, None] | bends)
            if bends.any()
            else bends
        )
        if not allowed.any():
            return {}
        blocks = [block for _, block in found.values()]
        gradients, information = _pair_scores(trial, np.vstack(blocks))
        variances = np.array([0.01, 0.1, 1.0])[:, None, None, None]
        growth = 1 + variances * information
        gains = (gradients**2 * variances / growth - np.log(growth)).sum(axis=1) / 2
        starts = np.cumsum([0, *map(len, blocks[:-1])])
        scores = np.add.reduceat(np.add.reduceat(gains, starts, 1), starts, 2).max(axis=0)[allowed]
        shares = np.array([sizes[name] for name in found])
        bars = _bars(np.outer(shares, shares)[allowed])
        pairs = np.argwhere(allowed)
        offered: Bars = {}
        for i in np.argsort(bars - scores)[:most]:
            if scores[i] > _HOPEFUL_SHARE * bars[i]:
                left, right = (margins[side] for side in pairs[i])
                offered[smooth_surface(left, right)] = bars[i]
                if not {left.column, right.column} & {*self.recipe.no_curves}:
                    offered |= self._corner(trial, [left, right], bars[i])
        return offered

    def _corner(self, trial: TrialFit, margins: list[Margin], bar: float) -> Bars:
        """A pair's best sharp interaction, such as a rule with thresholds makes."""
        values, steps = self.tuner.encoded.values, []
        sides = [self._scan(m.column) if m.is_number else values[m.column] for m in margins]
        for side, place in enumerate(best_corner(trial.evidence, sides)):
            if isinstance(scan := sides[side], JumpScan):
                knots = tuple(scan.places[place : place + 2].tolist())
                margins[side] = number_margin(Spline(scan.column, knots), values[scan.column])
                steps += [jump(scan.column, knots)] * (len(scan.places) > 2)
                bar += np.log(len(scan.places) - 1)
        corner = smooth_surface(*margins)
        self.companions[corner] = steps
        return {corner: bar}

    def _margin(self, name: str) -> tuple[Margin, np.ndarray] | None:
        """A column as a side of a surface, with the values of its leading components."""
        if name not in self._margins:
            input, rows, margin = self.tuner.inputs[name], self.tuner.encoded, None
            if isinstance(input, CategoryEncoder):
                if len(input.levels) <= _MOST_CURVE_LEVELS and max(input.shares) < 1:
                    margin = category_margin(input)
            elif isinstance(input, NumberEncoder) and (ends := self._bounds(name))[0] < ends[1]:
                values = rows.values[name].clip(*ends)
                spline = replace(input, low=ends[0], high=ends[1]).spline(values, _MARGIN_PIECES)
                if not spline or name in self.recipe.no_curves:
                    spline = Spline(name, ends)
                margin = number_margin(spline, values)
            self._margins[name] = (
                None
                if margin is None
                else (margin, margin.components(rows, _SCREENED_COMPONENTS).astype(np.float32))
            )
        return self._margins[name]


def _pair_scores(trial: TrialFit, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The score and information (scores, rows, rows) of the product of each two rows of values."""
    evidence, squares = trial.evidence, values**2
    return (
        np.array([(values * residuals) @ values.T for residuals in evidence.residuals]),
        np.array([(squares * curvature) @ squares.T for curvature in evidence.curvature]),
    )


def _bars(sizes: np.ndarray) -> np.ndarray:
    """The log Bayes factor that each candidate must reach."""
    return FIRST_BAR - np.log(_EVEN_SHARE / len(sizes) + (1 - _EVEN_SHARE) * sizes / sizes.sum())
