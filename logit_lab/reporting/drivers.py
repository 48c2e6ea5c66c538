"""The leading columns and their directions, in a few words each, from Explain's own profiles."""

import numpy as np

from logit_lab.analysis import Analysis
from logit_lab.features.encoders import CategoryEncoder, ItemsEncoder
from logit_lab.features.terms import MissingIndicator
from logit_lab.findings import listed, quoted
from logit_lab.inference.comparisons import clearest_levels, compared_values, turning_points
from logit_lab.inference.marginal_effects import Profile, profile
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.explanation.blocks import value_text
from logit_lab.reporting.explanation.effects import Effect
from logit_lab.storage.results_schema import Statement

_QUESTION = "What matters most?"
_MOST = 3
# As shares of the first column's importance.
_NEGLIGIBLE, _SLIGHT = 0.1, 0.25


def drivers(analysis: Analysis) -> Statement:
    """Up to three columns, each with the values that make the event, or some class, likelier."""
    effects, auc = Explanation(analysis).effects[:_MOST], analysis.decision.evaluation.auc
    effects = [effect for effect in effects if effect.size > _NEGLIGIBLE * effects[0].size]
    if not effects or (auc and auc.low <= 0.5):
        detail = "Together, the columns do not predict clearly better than chance."
        return Statement(_QUESTION, "Nothing stands out", detail, [])
    first, positive = effects[0], analysis.model.outcome.positive
    points = [_phrase(e) + " (slightly)" * (e.size < _SLIGHT * first.size) for e in effects]
    lead = "Other columns being equal, " * (len(analysis.model.encoder.inputs) > 1)
    if analysis.model.is_ordinal:
        lead += f"a higher {quoted(analysis.model.outcome.name)} is likelier with:"
    else:
        lead += f"{quoted(positive)} is likelier with:" if positive else "the model finds that:"
    is_sparse = isinstance(first.input, ItemsEncoder) and first.items_name == "features"
    answer = "A few of the features" if is_sparse else quoted(first.column)
    return Statement(_QUESTION, answer, lead[0].upper() + lead[1:], points)


def _phrase(effect: Effect) -> str:
    if isinstance(effect.input, ItemsEncoder):
        return _items_phrase(effect)
    fitted, name = effect.fitted, quoted(effect.column)
    if phrase := _blank_phrase(effect):
        return phrase
    choose = clearest_levels if isinstance(effect.input, CategoryEncoder) else compared_values
    found = profile(fitted, effect.column, choose(fitted, effect.column))
    if np.ptp(found.probabilities, axis=0).max() <= 1e-12:
        return f"some values of {name}, with no trend"
    return (_event_phrase if len(fitted.logits) == 1 else _classes_phrase)(effect, found)


def _blank_phrase(effect: Effect) -> str:
    """For a number that matters mostly by whether it is blank, which its profile cannot show."""
    fitted, name = effect.fitted, quoted(effect.column)
    for term in fitted.encoder.terms_of(MissingIndicator, effect.column):
        model, index = fitted.model, fitted.encoder.spans[term].start
        share, shift = model.means[index], model.coefficients[index]
        # The mean absolute deviation of a 0/1 column is 2p(1 - p).
        if 2 * share * (1 - share) * np.ptp(np.r_[0, fitted.values[index]]) <= effect.size / 2:
            continue
        scores = fitted.sample.scores.mean(axis=0) + np.outer([-share, 1 - share], shift)
        change = np.diff(model.family.probabilities(scores), axis=0)[0]
        if len(fitted.logits) == 1:
            return f"{name} being {'blank' if change[-1] > 0 else 'filled in'}"
        return f"{name} being blank points to {quoted(fitted.classes[change.argmax()])}"
    return ""


def _event_phrase(effect: Effect, found: Profile) -> str:
    # The mean class: the chance of the event, or the mean place on a scale.
    name, chances = (
        quoted(effect.column),
        found.probabilities @ np.arange(len(effect.fitted.classes)),
    )
    peak, trough = (_value(effect, found, at) for at in (chances.argmax(), chances.argmin()))
    if isinstance(effect.input, CategoryEncoder):
        return f"{name} being {peak} rather than {trough}"
    stops, (up, down) = turning_points(chances), _directions(effect)
    if len(stops) == 2:
        return f"{up if chances[-1] > chances[0] else down} {name}"
    if len(stops) == 3 and chances[stops[1]] < chances[0]:
        return f"{name} far from {trough}, on either side"
    return f"{name} near {peak}" + " (it rises and falls more than once)" * (len(stops) > 3)


def _classes_phrase(effect: Effect, found: Profile) -> str:
    name, chances = quoted(effect.column), found.probabilities
    classes = [*map(quoted, effect.fitted.classes)]
    ends = _favoured(found, 1), _favoured(found, -1)
    gains, loses = (classes[label] for label in ends)
    if isinstance(effect.input, CategoryEncoder):
        first, last = _value(effect, found, 0), _value(effect, found, -1)
        return f"{name} being {last} rather than {first} points to {gains}"
    if any(len(turning_points(chances[:, k])) > 2 for k in ends):
        label = np.ptp(chances, axis=0).argmax()
        peak = _value(effect, found, chances[:, label].argmax())
        return f"{name} near {peak} points to {classes[label]}"
    up, down = _directions(effect)
    return f"{up} {name} points to {gains}, and {down} to {loses}"


def _favoured(found: Profile, sign: int) -> int:
    """Of the classes that gain much towards the last value (or the first), the most extreme one."""
    gains = sign * (found.probabilities[-1] - found.probabilities[0])
    pushes = sign * np.r_[0, found.log_odds[-1] - found.log_odds[0]]
    return int(np.where(gains >= gains.max() / 4, pushes, -np.inf).argmax())


def _items_phrase(effect: Effect) -> str:
    classes, what = effect.fitted.classes, effect.items_name
    if len(effect.fitted.logits) == 1:
        names = [item.name for item in effect.items if item.label][:_MOST]
        against = [item.name for item in effect.items if item.label == 0][:_MOST]
        if names:
            return f"{what} such as {listed(names)}"
        return f"the absence of {what} such as {listed(against)}" if against else f"some {what}"
    if not effect.items:
        return f"the {what} matter together"
    best = max(effect.items, key=lambda item: item.push)
    return f"among the {what}, {best.name} points to {quoted(classes[best.label])}"


def _directions(effect: Effect) -> tuple[str, str]:
    return ("later", "earlier") if effect.input.kind == "date" else ("higher", "lower")


def _value(effect: Effect, found: Profile, at: int | np.integer) -> str:
    text = value_text(effect.fitted, effect.column, found.values[at])
    return quoted(text) if isinstance(effect.input, CategoryEncoder) else text
