"""A points score, distilled from a smooth additive model of the same columns.

Bands are cut and fitted to a blend of the outcomes and that model's probabilities. Its share keeps
chance out of the card, and the outcomes' share keeps a real step sharp.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from logit_lab.features.bands import StepFunction
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import CategoryEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import MissingIndicator, OneHot, Term
from logit_lab.modelling.banding import best_cuts, direction_of, isotonic, round_edges
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.model import Model
from logit_lab.modelling.point_scale import PointScale
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.whole_points import Cells

MOST_BANDS = {"small": 6, "lender": 10}
_OUTCOME_SHARE = 0.2
# Added to a bin's information, so that a few rows do not move its effect far from the smooth one.
_PRIOR_INFORMATION = 1.0


@dataclass(frozen=True, eq=False)
class _Banded:
    """One column's bands. A row's `code` is its band or level; a marked blank has the last.

    `steps` (codes, steps) says which of the column's steps each code has climbed.
    """

    term: StepFunction | OneHot
    codes: np.ndarray
    steps: np.ndarray
    signs: np.ndarray


@dataclass(frozen=True, eq=False)
class _Teacher:
    """The smooth model on its training rows: the blended outcomes, and their derivatives."""

    model: Model
    encoded: EncodedRows
    weights: np.ndarray
    chances: np.ndarray
    targets: np.ndarray

    def bins(self, effect: np.ndarray, codes: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
        """By code: the smooth effect, that effect after a Newton step, its information and rows."""
        curvature = self.weights * self.chances * (1 - self.chances) + 1e-12

        def total(values: np.ndarray | None) -> np.ndarray:
            return np.bincount(codes, values, size + 1)[:size]

        information = total(curvature) + 1e-12
        smooth = total(curvature * effect) / information
        step = total(self.weights * (self.targets - self.chances))
        return smooth, smooth + step / (information + _PRIOR_INFORMATION), information, total(None)


def points_model(smooth: Model, encoded: EncodedRows, data: Dataset, recipe: Recipe) -> Model:
    """The model whose coefficients are whole points. Columns that earn none are dropped."""
    chances = smooth.probabilities(encoded)[:, 1].clip(1e-9, 1 - 1e-9)
    targets = chances + _OUTCOME_SHARE * (data.labels - chances)
    teacher, inputs = (
        _Teacher(smooth, encoded, data.row_weights, chances, targets),
        smooth.encoder.inputs,
    )
    columns = [
        (_grouped if isinstance(inputs[name], CategoryEncoder) else _banded)(
            teacher, name, effect[:, 0], recipe
        )
        for name, effect in smooth.contributions(encoded)
    ]
    cells = _cells(columns, teacher)

    def heights(steps: np.ndarray) -> list[np.ndarray]:
        return [column.steps @ steps[cells.owners == i] for i, column in enumerate(columns)]

    is_lenders = recipe.points_scale == "lender"
    unit = _dyadic(math.log(2) / recipe.double_odds)
    if not len(cells.signs):
        whole = np.zeros(0)
    elif is_lenders:
        whole = cells.rounded(unit)
    else:
        whole = cells.small_points(lambda steps: max(map(np.ptp, heights(steps))))
        if whole.any():
            unit = _dyadic(cells.fitted((cells.steps @ whole)[:, None], 1e-6)[0][0])
    intercept, scale = cells.intercept_for(unit * cells.steps @ whole), PointScale(unit, 0, None)
    if is_lenders:
        # The riskiest case has the starting points, which must be whole too.
        riskiest = unit * sum(own.max() for own in heights(whole))
        above_base = round((intercept + riskiest + math.log(recipe.base_odds)) / unit)
        intercept = above_base * unit - riskiest - math.log(recipe.base_odds)
        scale = PointScale(-unit, recipe.base_score - above_base, recipe.base_score)

    kept = [pair for pair in zip(columns, heights(whole), strict=True) if np.ptp(pair[1])]
    points: dict[Term, np.ndarray] = {}
    for column, own in kept or [(columns[0], heights(whole)[0])]:
        intercept += unit * own[0]
        points |= _terms(column.term, own - own[0], smooth, recipe)
    encoder = Encoder({term.column: inputs[term.column] for term in points}, points)
    shares = teacher.weights[:, None] / teacher.weights.sum()
    return replace(
        smooth,
        encoder=encoder,
        coefficients=unit * np.concatenate([points[term] for term in encoder.terms])[:, None],
        intercepts=np.array([_dyadic(intercept)]),
        means=encoder.design(encoded).transpose_times(shares)[:, 0],
        points=scale,
    )


def _dyadic(number: float) -> float:
    """Rounded to 38 binary places, so that sums are exact and equal totals tie to the last bit."""
    return round(float(number) * 2**38) / 2**38


def _banded(teacher: _Teacher, name: str, effect: np.ndarray, recipe: Recipe) -> _Banded:
    values = teacher.encoded.values[name]
    is_marked = MissingIndicator(name) in teacher.model.encoder.spans
    blank = teacher.encoded.blanks[name] & is_marked
    sign = (name in recipe.rising) - (name in recipe.falling)
    edges = dict(recipe.band_edges).get(name)
    if edges is None:
        fine, oddness = round_edges(values[~blank])
        codes = np.where(blank, len(fine) + 1, np.searchsorted(fine, values, side="right"))
        smooth, effects, information, rows = teacher.bins(effect, codes, len(fine) + 1)
        sign = sign or direction_of(smooth, information)
        effects = sign * isotonic(sign * effects, information) if sign else effects
        edges = ()
        if len(fine):
            cuts = best_cuts(effects, information, rows, oddness, MOST_BANDS[recipe.points_scale])
            edges = tuple(float(fine[cut - 1]) for cut in cuts)
    term = StepFunction(name, tuple(sorted(set(map(float, edges)))))
    codes = np.where(blank, term.width, term.band_of(values))
    # A band of the user's that holds no row takes the points of its neighbour.
    filled = np.flatnonzero(np.bincount(codes, minlength=term.width)[: term.width])
    steps = (np.arange(term.width)[:, None] >= filled[1:]).astype(float)
    signs = np.full(steps.shape[1], sign)
    if is_marked:
        steps, signs = np.pad(steps, (0, 1)), np.r_[signs, 0]
        steps[-1, -1] = 1
    return _Banded(term, codes, steps, signs)


def _grouped(teacher: _Teacher, name: str, effect: np.ndarray, recipe: Recipe) -> _Banded:
    """A category's levels, in the order of their smooth effects, are banded like a number."""
    (term,) = teacher.model.encoder.terms_of(OneHot, name)
    codes = teacher.encoded.values[name].astype(np.intp)
    smooth = teacher.model.coefficients[teacher.model.encoder.spans[term], 0]
    order = np.argsort(smooth, kind="stable")
    _, _, information, rows = teacher.bins(effect, codes, term.width)
    # A level is a fact on a form, however rare, so its band needs no least size.
    sizes, most = np.where(rows[order] > 0, teacher.encoded.n, 0), MOST_BANDS[recipe.points_scale]
    cuts = best_cuts(smooth[order], information[order], sizes, np.zeros(term.width - 1), most)
    steps = (np.argsort(order)[:, None] >= np.array(cuts, int)).astype(float)
    return _Banded(term, codes, steps, np.ones(len(cuts)))


def _cells(columns: list[_Banded], teacher: _Teacher) -> Cells:
    cell = np.zeros(teacher.encoded.n, np.int64)
    for column in columns:
        if cell.max() > 2**50:
            cell = np.unique(cell, return_inverse=True)[1]
        cell = cell * len(column.steps) + column.codes
    _, first, cell = np.unique(cell, return_index=True, return_inverse=True)
    return Cells(
        np.hstack([column.steps[column.codes[first]] for column in columns]),
        np.bincount(cell, teacher.weights),
        np.bincount(cell, teacher.weights * teacher.targets),
        np.concatenate([column.signs for column in columns]),
        np.repeat(np.arange(len(columns)), [len(column.signs) for column in columns]),
    )


def _terms(
    term: StepFunction | OneHot, points: np.ndarray, smooth: Model, recipe: Recipe
) -> dict[Term, np.ndarray]:
    """A column's terms and their points. An edge of our own that changes nothing is dropped."""
    if isinstance(term, OneHot):
        return {term: points}
    name, (own, blank) = term.column, np.split(points, [term.width])
    if name not in dict(recipe.band_edges):
        changes = np.flatnonzero(np.diff(own))
        term, own = (
            StepFunction(name, tuple(term.edges[i] for i in changes)),
            own[np.r_[0, changes + 1]],
        )
    # A blank is read as the median, so its marker holds what it has beyond the median's band.
    extra = blank - own[term.band_of(smooth.encoder.inputs[name].typical_row())]
    return {term: own, MissingIndicator(name): extra} if extra.any() else {term: own}
