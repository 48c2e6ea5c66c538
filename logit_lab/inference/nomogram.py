"""A nomogram's scales: each column's values, placed by the points that they add."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from logit_lab.columns.typed import in_words
from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import BLANK, Linear, MissingIndicator, OneHot, Spline
from logit_lab.inference.comparisons import turning_points
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.marginal_effects import usual_range
from logit_lab.modelling.banding import round_edges
from logit_lab.modelling.model import Model

MOST_COLUMNS = 12
MOST_LEVELS = 12
FULL_SCALE = 100
_MOST_TICKS = 12
# In points. A smaller turn is within the width of a label.
_LEAST_TURN = 2.5


@dataclass(frozen=True)
class Scale:
    """One line of ticks. A curve that turns has a line for each leg, and a blank has its own."""

    column: str
    labels: list[str]
    points: np.ndarray
    oddness: np.ndarray | None = None  # of a number's ticks: the roundest are the last to go


@dataclass(frozen=True)
class Nomogram:
    """The log-odds of a total are `intercept` + `unit` × total. No total passes `highest`."""

    scales: list[Scale]
    unit: float
    intercept: float
    highest: float


def has_nomogram(model: Model) -> bool:
    """True of two classes and a few columns, whose effects add up and fit on a line each."""
    terms = model.encoder.terms
    return (
        len(model.outcome.classes) == 2
        and 0 < sum(map(bool, model.active_terms.values())) <= MOST_COLUMNS
        and all(isinstance(term, Linear | Spline | MissingIndicator | OneHot) for term in terms)
        and all(term.width <= MOST_LEVELS for term in terms if isinstance(term, OneHot))
        and model.points is None
    )


def nomogram(fitted: Interpretation) -> Nomogram | None:
    """The widest column spans FULL_SCALE points, and each starts at 0."""
    model = fitted.model
    if not has_nomogram(model):
        return None
    case = EncodedRows.typical(model.encoder.inputs)
    # Until they are rescaled, the points are log-odds beyond the typical case's.
    columns = [_scales(fitted, case, name) for name, terms in model.active_terms.items() if terms]
    ends = [np.concatenate([scale.points for scale in own]) for own in columns]
    unit = max(map(np.ptp, ends)) / FULL_SCALE
    if not unit > 1e-12:
        return None
    scales = [
        leg
        for own, all_its in zip(columns, ends, strict=True)
        for scale in own
        for leg in _legs(replace(scale, points=(scale.points - all_its.min()) / unit))
    ]
    intercept = model.scores(case)[0, 0] + sum(own.min() for own in ends)
    return Nomogram(scales, float(unit), float(intercept), float(sum(map(np.ptp, ends)) / unit))


def _scales(fitted: Interpretation, case: EncodedRows, name: str) -> list[Scale]:
    model, input = fitted.model, fitted.encoder.inputs[name]

    def effect(values: np.ndarray) -> np.ndarray:
        return (model.scores_varying(case, {name: values}) - model.scores(case))[:, 0]

    if isinstance(input, CategoryEncoder):
        return [Scale(name, list(input.levels), effect(np.arange(len(input.levels))))]
    assert isinstance(input, NumberEncoder)
    ticks, oddness = _ticks(fitted, input)
    labels = [input.show(x) if input.kind == "date" else in_words(x, input.format) for x in ticks]
    scales = [Scale(name, labels, effect(ticks), oddness)]
    if marker := fitted.encoder.spans.get(MissingIndicator(name)):
        scales.append(Scale(name, [BLANK], model.coefficients[marker, 0]))
    return scales


def _legs(scale: Scale) -> list[Scale]:
    if scale.oddness is None:
        return [scale]
    legs = (slice(a, b + 1) for a, b in pairwise(turning_points(scale.points, _LEAST_TURN)))
    return [Scale(scale.column, scale.labels[x], scale.points[x], scale.oddness[x]) for x in legs]


def _ticks(fitted: Interpretation, input: NumberEncoder) -> tuple[np.ndarray, np.ndarray]:
    """Round values over the usual range, and their oddness. A curve gets more where rows crowd."""
    low, high = usual_range(fitted, input.name)
    usual = fitted.sample.encoded.values[input.name].clip(low, high)
    values = np.unique(np.r_[low, high, usual])
    if len(values) <= _MOST_TICKS:
        return values, np.zeros(len(values))
    step = round_step((high - low) / _MOST_TICKS)
    step = step if (values % 1).any() else max(step, 1)
    even = np.arange(math.floor(low / step), math.ceil(high / step) + 1) * step
    ticks = dict.fromkeys((float(f"{x:.12g}") for x in even.clip(input.low, input.high)), -1.0)
    if fitted.encoder.terms_of(Spline, input.name):
        ticks = dict(zip(*round_edges(usual), strict=True)) | ticks
    return np.array(sorted(ticks)), np.array([ticks[x] for x in sorted(ticks)])


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)
