"""The values of a column that its effect is told at, and the turning points between them."""

from dataclasses import dataclass

import numpy as np

from logit_lab.features.bands import StepFunction
from logit_lab.features.encoders import CategoryEncoder
from logit_lab.features.terms import Spline
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.marginal_effects import Profile, profile, usual_range, values_to_show

# A swing is a turn when it is this share of the curve's whole height.
LEAST_SWING = 0.2
_STEPS = 17


@dataclass(frozen=True)
class Course:
    """How one class's probability runs along a profile.

    `stops` are positions in the profile: its first, each turning point, and its last.
    """

    label: int
    stops: list[int]


def compared_values(fitted: Interpretation, column: str) -> np.ndarray:
    """The reference and the level furthest from it; or a number's values, from low to high."""
    input = fitted.encoder.inputs[column]
    if isinstance(input, CategoryEncoder):
        levels = profile(fitted, column, values_to_show(fitted, column))
        gaps = np.abs(levels.probabilities - levels.probabilities[0]).sum(axis=1)
        merits = gaps * np.sqrt(np.array(input.shares)[levels.values])
        return levels.values[[0, int(merits.argmax())]]
    splines = fitted.encoder.terms_of(Spline, column)
    may_turn = bool(splines) or bool(fitted.encoder.terms_of(StepFunction, column))
    low, high = usual_range(fitted, column) if may_turn else tail_values(fitted, column)
    if not may_turn and len(fitted.logits) == 1 and not fitted.partners(column):
        return np.array([low, high])
    # A straight term can turn too: that of a middle class, or an average over an interaction.
    values = np.unique(fitted.sample.encoded.values[column].clip(low, high))
    between = values[np.linspace(0, len(values) - 1, _STEPS).astype(int)]
    knots = [knot for spline in splines for knot in spline.knots]
    return np.unique(np.r_[low, between, knots, high].clip(low, high))


def clearest_levels(fitted: Interpretation, column: str) -> np.ndarray:
    """The compared levels, unless others differ far more clearly, as beside a rare reference."""
    input, usual = fitted.encoder.inputs[column], compared_values(fitted, column)
    assert isinstance(input, CategoryEncoder)
    levels = profile(fitted, column, values_to_show(fitted, column))
    shares = np.array(input.shares)[levels.values] + 1e-12
    gaps = np.abs(levels.probabilities[:, None] - levels.probabilities).sum(axis=2)
    merits = gaps / np.sqrt(1 / shares[:, None] + 1 / shares)
    if 2 * merits[0, levels.values == usual[1]].max() >= merits.max():
        return usual
    return levels.values[list(np.unravel_index(merits.argmax(), merits.shape))]


def tail_values(fitted: Interpretation, column: str) -> tuple[float, float]:
    """A number's 10th and 90th percentiles, or values further out if those are equal."""
    values = np.sort(fitted.sample.encoded.values[column])
    for tail in (len(values) // 10, len(values) // 40):
        if values[tail] < values[-1 - tail]:
            return values[tail], values[-1 - tail]
    everything, typical = fitted.encoded.values[column], values[len(values) // 2]
    others = everything[everything != typical]
    other = np.quantile(others, 0.5, method="lower") if len(others) else typical
    return min(typical, other), max(typical, other)


def courses(found: Profile, is_ordinal: bool = False) -> list[Course]:
    """The classes to tell of, by the size of their change. Of two classes, only the event.

    They are the reference and the other class that changes most, and the next if it changes much.
    Of an ordinal model's, they are the two ends.
    """
    heights = np.ptp(found.probabilities, axis=0)
    first, *rest = (1 + np.argsort(-heights[1:], kind="stable")).tolist()
    labels = [first, *[0] * bool(rest), *(x for x in rest[:1] if heights[x] > heights.max() / 2)]
    if is_ordinal:
        labels = [len(heights) - 1, 0]
    ranked = sorted(labels, key=lambda label: -heights[label])
    return [Course(label, turning_points(found.probabilities[:, label])) for label in ranked]


def turning_points(curve: np.ndarray, least: float | None = None) -> list[int]:
    """The ends, and each peak or trough that the curve comes to and leaves by `least` or more."""
    least, stops = least or LEAST_SWING * np.ptp(curve), [0]
    direction, extreme = 0.0, 0
    for i, height in enumerate(curve if least > 1e-12 else []):
        if not direction:
            rise, fall = height - curve[: i + 1].min(), curve[: i + 1].max() - height
            if max(rise, fall) >= least:
                direction, extreme = np.sign(rise - fall), i
        elif direction * (height - curve[extreme]) > 0:
            extreme = i
        elif direction * (curve[extreme] - height) >= least:
            stops.append(extreme)
            direction, extreme = -direction, i
    return [*stops, len(curve) - 1]
