"""Linear combinations of coefficients: the log odds ratio between two values of a column."""

from collections.abc import Mapping

import numpy as np

from logit_lab.features.encoder import Encoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Interaction, Linear, Seasonal, Spline, Surface
from logit_lab.inference.coefficients import Coefficient, Inference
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


def is_straight(fitted: Interpretation, column: str) -> bool:
    """Whether a number has one slope, once the columns that it interacts with are fixed."""
    return not any(fitted.encoder.terms_of(kind, column) for kind in (Spline, Surface))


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
    rows, vector = (
        [inference.positions[index] for index in contrast],
        vector_of(inference, contrast),
    )
    if inference.profiled.intersection(rows):
        return inference.profile_of(vector)
    found = inference.wald(vector, k)
    return Coefficient(found.value) if inference.unbounded[rows].any() else found


def vector_of(inference: Inference, contrast: Contrast) -> np.ndarray:
    """A contrast as weights on the rows of the fit's `theta`."""
    rows = [inference.positions[index] for index in contrast]
    return np.array(list(contrast.values())) @ inference.optimum.to_own[rows]
