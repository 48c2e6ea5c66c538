"""Linear combinations of coefficients: the log odds ratio between two values of a column."""

import math
from collections.abc import Mapping

import numpy as np

from logit_core.inference.information import Z_95
from logit_lab.features.encoder import Encoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Interaction, Linear, Seasonal
from logit_lab.inference.coefficients import Coefficient, Inference, Test
from logit_lab.inference.interpretation import Interpretation

# The weight of each design column, by its index.
Contrast = Mapping[int, float]


def contrast_between(fitted: Interpretation, column: str, start: float, end: float) -> Contrast:
    """The change in the design when `column` moves and the columns it interacts with are typical.

    A date keeps its month and weekday.
    """
    encoder = fitted.encoder
    terms = [t for t in encoder.terms if column in t.sources and not isinstance(t, Seasonal)]
    typical = {name: encoder.inputs[name].typical_row()[0] for name in fitted.partners(column)}
    rows = EncodedRows(2, {}).setting(typical | {column: np.array([start, end])})
    change = Encoder(encoder.inputs, terms).design(rows).transpose_times(np.array([[-1.0], [1.0]]))
    pairs = zip(fitted.indices_of(terms).tolist(), change[:, 0].tolist(), strict=True)
    return {index: weight for index, weight in pairs if weight and not encoder.references[index]}


def slope_contrast(fitted: Interpretation, column: str) -> Contrast:
    """A straight column's slope, where the columns that it interacts with are typical."""
    encoder = fitted.encoder
    contrast = {encoder.spans[Linear(column)].start: 1.0}
    typical = EncodedRows.typical({name: encoder.inputs[name] for name in fitted.partners(column)})
    for term in encoder.terms_of(Interaction, column):
        other = term.right if term.left.column == column else term.left
        if weight := float(other.values(typical)[0]):
            contrast[encoder.spans[term].start] = weight
    return contrast


def estimate(fitted: Interpretation, contrast: Contrast, k: int = 0) -> Coefficient | None:
    """A contrast's estimate for the class after the k-th. None if it needs a redundant term."""
    if fitted.inference is not None:
        return combination(fitted.inference, contrast, k)
    if any(map(fitted.is_redundant, contrast)):
        return None
    return Coefficient(float(sum(w * fitted.values[index, k] for index, w in contrast.items())))


def combination(inference: Inference, contrast: Contrast, k: int = 0) -> Coefficient | None:
    """A contrast with its interval and p-value, by the same method as its coefficients'."""
    if not contrast or not contrast.keys() <= inference.positions.keys():
        return None
    if len(contrast) == 1:
        ((index, weight),) = contrast.items()
        if weight > 0:
            return inference.coefficient(index, k).per(weight)
    optimum, rows = inference.optimum, [inference.positions[index] for index in contrast]
    vector = np.array(list(contrast.values())) @ optimum.to_own[rows]
    own = slice(k * inference.width, (k + 1) * inference.width)
    value = float(vector @ optimum.theta[:, k])
    error = math.sqrt(max(vector @ optimum.covariance[own, own] @ vector, 0))
    if inference.profiled.intersection(rows):
        likelihood, best = inference._maximum
        low, high = (likelihood.profile_bound(best, vector, z) for z in (-Z_95, Z_95))
        statistic = likelihood.ratio_statistic(best, vector[None])
        p = None if statistic is None else Test("penalised likelihood-ratio", statistic, 1).p
        if low is None or high is None:
            return Coefficient(value, error, p=p)
        return Coefficient(value, error, low, high, p)
    if inference.unbounded[rows].any() or not error:
        return Coefficient(value)
    half, test = (
        inference.critical_value * error,
        Test("Wald", (value / error) ** 2, 1, inference.df),
    )
    return Coefficient(value, error, value - half, value + half, test.p)
