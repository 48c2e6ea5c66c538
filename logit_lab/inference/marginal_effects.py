"""Predicted probabilities with one column set to each of some values, averaged over the rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from logit_lab.features.bands import StepFunction
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Seasonal, Spline
from logit_lab.inference.interpretation import Interpretation

MOST_LEVELS = 20
FEW_VALUES = 8
_POINTS = 31
_TAIL_ROWS = 5


@dataclass(frozen=True, eq=False)
class Profile:
    """A row for each value. `band` (values, 2) is a 95% interval, for two classes only."""

    values: np.ndarray
    probabilities: np.ndarray
    log_odds: np.ndarray
    band: np.ndarray | None = None


def values_to_show(fitted: Interpretation, column: str) -> np.ndarray:
    """The reference and the commonest levels, or points along a number's usual range."""
    input, terms = fitted.encoder.inputs[column], fitted.own_terms(column)
    if isinstance(input, CategoryEncoder):
        start = fitted.encoder.spans[terms[0]].start
        ranked = np.argsort(-np.r_[np.inf, input.shares[1:]], kind="stable")[:MOST_LEVELS]
        # The effect of a redundant level, or of another column's twin, is shown with that column.
        own = [
            x
            for x in ranked
            if not fitted.is_redundant(start + x) and (column, x) not in fitted.twins
        ]
        return np.sort(own or ranked)
    values, (low, high) = fitted.sample.encoded.values[column], usual_range(fitted, column)
    distinct = np.unique(np.r_[low, high, values.clip(low, high)])
    if len(distinct) <= FEW_VALUES:
        return distinct
    knots = [knot for term in terms if isinstance(term, Spline) for knot in term.knots]
    for steps in fitted.encoder.terms_of(StepFunction, column):
        knots += [*steps.edges, *np.nextafter(steps.edges, -np.inf)]
    return np.unique(np.r_[np.linspace(low, high, _POINTS), knots].clip(low, high))


def usual_range(fitted: Interpretation, column: str) -> tuple[float, float]:
    """A number's middle 98%, or less in a small table, where a few rows would shape each end.

    Where most rows hold one value, as 0 in a column of amounts, it covers most of the others too.
    """
    input, values = fitted.encoder.inputs[column], np.sort(fitted.sample.encoded.values[column])
    assert isinstance(input, NumberEncoder)
    tail = max(len(values) // 100, min(_TAIL_ROWS, len(values) // 20))
    low, high = values[tail], values[-1 - tail]
    others = values[values != input.typical]
    if 0 < len(others) < len(values) / 2:
        tail = len(others) // 10
        low, high = min(low, others[tail]), max(high, others[-1 - tail])
    return (low, high) if low < high else (input.low, input.high)


def profile(
    fitted: Interpretation, column: str, values: np.ndarray, banded: bool = False
) -> Profile:
    """Marginal standardisation. Only the column's own terms are worked out again for each value."""
    sample, weights, scores = fitted.sample
    twins = {twin: level for twin, (owner, level) in fitted.twins.items() if owner == column}
    moved_too = {column, *(name for name, _ in twins)}
    terms = [term for term in fitted.encoder.terms if moved_too.intersection(term.sources)]
    # Each row keeps its own month and weekday, so that a date's profile shows its trend.
    terms = [term for term in terms if not isinstance(term, Seasonal)]
    own, indices = Encoder(fitted.encoder.inputs, terms), fitted.indices_of(terms)
    coefficients = fitted.model.coefficients[indices]
    rest = scores - own.design(sample).times(coefficients)
    # With no interaction, every row's terms take the same values, so one row stands for all.
    encoded = sample if twins or fitted.partners(column) else EncodedRows(1, {})
    inference = fitted.inference
    banded = banded and inference is not None and len(fitted.classes) == 2
    means, log_odds, slopes, own_slopes = [], [], [], []
    for value in values:
        design = own.design(encoded.setting({column: value} | _following(fitted, twins, value)))
        moved = rest + design.times(coefficients)
        chances = fitted.model.family.probabilities(moved)
        means.append(weights @ chances)
        log_odds.append(weights @ fitted.model.family.contrasts(moved))
        if banded:
            slopes.append(slope := weights * chances[:, 0] * chances[:, 1])
            pooled = slope if encoded is sample else slope.sum(keepdims=True)
            own_slopes.append(design.transpose_times(pooled[:, None])[:, 0])
    mean = np.array(means)
    band = (
        _band(fitted, indices, mean, np.array(slopes).T, np.array(own_slopes).T) if banded else None
    )
    return Profile(values, mean, np.array(log_odds), band)


def _following(
    fitted: Interpretation, twins: dict[tuple[str, int], int], value: int
) -> dict[str, Any]:
    """Other columns go to their twin of this level, and leave their twins of the other levels."""
    changes: dict[str, Any] = {}
    for (name, own), level in sorted(twins.items(), key=lambda twin: twin[1] == value):
        values = changes.get(name, fitted.sample.encoded.values[name])
        rest = values[values != own]
        elsewhere = np.resize(rest, len(values)) if len(rest) else values
        changes[name] = own if level == value else np.where(values == own, elsewhere, values)
    return changes


def _band(
    fitted: Interpretation,
    indices: np.ndarray,
    means: np.ndarray,
    slopes: np.ndarray,
    own: np.ndarray,
) -> np.ndarray | None:
    """The delta method on the logit scale. It fails for a column that separates."""
    inference = fitted.inference
    assert inference is not None
    if inference.unbounded[inference.places(indices)].any() or not (means > 1e-12).all():
        return None
    gradients = fitted.encoder.design(fitted.sample.encoded).transpose_times(slopes)
    gradients[indices] = own
    gradients = np.vstack([slopes.sum(axis=0), gradients[inference.unpenalised.estimated]])
    gradients = inference.optimum.to_own.T @ gradients
    variances = ((inference.optimum.covariance @ gradients) * gradients).sum(axis=0).clip(0)
    half = inference.critical_value * np.sqrt(variances) / means.prod(axis=1)
    ends = np.log(means[:, 1] / means[:, 0])[:, None] + half[:, None] * [-1, 1]
    return (1 + np.tanh(ends / 2)) / 2
