"""What each column goes with: predicted probabilities over its values, and a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from logit_lab.features.encoders import CategoryEncoder, ColumnEncoder, ItemsEncoder, TextEncoder
from logit_lab.features.factors import CYCLES
from logit_lab.features.terms import Seasonal, Spline
from logit_lab.findings import counted, listed, percent, quoted
from logit_lab.inference.comparisons import Course, compared_values, courses
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.items import Item
from logit_lab.inference.marginal_effects import Profile, profile, values_to_show
from logit_lab.reporting.explanation.blocks import value_text
from logit_lab.reporting.explanation.ratio_sentences import ratio_sentences

# A curve with more turns than this is told by its ends and its extremes.
_MOST_TURNS = 2


@dataclass(frozen=True, eq=False)
class Effect:
    """`size` is how far the column moves a row's log-odds on average. `items` are its words."""

    fitted: Interpretation
    column: str
    size: float
    items: list[Item]
    title: str  # the variable label, or else the name

    @property
    def input(self) -> ColumnEncoder:
        return self.fitted.encoder.inputs[self.column]

    @property
    def items_name(self) -> str:
        """What the items are, in the plural."""
        noun = {"text": "words", "choices": "options"}.get(self.input.kind)
        return f"{noun} of {quoted(self.column)}" if noun else "features"

    @cached_property
    def profile(self) -> Profile | None:
        """None for words and sparse features."""
        if isinstance(self.input, ItemsEncoder):
            return None
        return profile(self.fitted, self.column, values_to_show(self.fitted, self.column), True)

    @cached_property
    def sentence(self) -> str:
        name = quoted(self.column)
        if not self.size > 1e-12:
            return f"{name} adds nothing to this model beyond the other columns."
        if isinstance(self.input, ItemsEncoder):
            return self._items_sentence(self.input)
        fitted = self.fitted
        found = profile(fitted, self.column, compared_values(fitted, self.column))
        told = courses(found, fitted.is_ordinal)
        label = next(course.label for course in told if course.label)
        if np.ptp(found.probabilities, axis=0).max() > 1e-12:
            lead = "Other columns being equal, the" if len(fitted.encoder.inputs) > 1 else "The"
            lead += f" chance that {quoted(fitted.model.outcome.name)} is"
            sentences = [
                f"{'The chance of' if place else lead} {quoted(fitted.classes[course.label])} is "
                + self._course_text(found, course)
                for place, course in enumerate(told)
            ]
            if fitted.encoder.terms_of(Spline, self.column):
                turns = any(len(course.stops) > 2 for course in told)
                shape = " that turns" if turns else ", so equal steps do not give equal changes"
                sentences.append(f"The link is a curve{shape}.")
            if others := listed([quoted(name) for name in fitted.partners(self.column)]):
                sentences.append(f"That is an average: it varies with {others}.")
            sentences += ratio_sentences(fitted, self.column, found, label)
        else:
            sentences = [f"The model has no trend over the usual values of {name}."]
        return " ".join([*sentences, *self._season_sentences(label)])

    def _course_text(self, found: Profile, course: Course) -> str:
        chances, stops = found.probabilities[:, course.label], course.stops
        name, digits = quoted(self.column), chance_digits(chances[stops])

        def at(stop: int) -> str:
            value = value_text(self.fitted, self.column, found.values[stop])
            where = "it" if stop else name
            value = quoted(value) if isinstance(self.input, CategoryEncoder) else value
            return f"{chance_text(chances[stop], digits)} where {where} is {value}"

        if 2 < len(stops) <= 2 + _MOST_TURNS:
            *legs, last = (
                f"{'rises' if chances[end] > chances[start] else 'falls'} to {at(end)}"
                for start, end in pairwise(stops)
            )
            return f"{at(0)}, {', '.join(legs)}, then {last}."
        text = f"{at(0)}, and {at(stops[-1])}: {_gap_text(chances[0], chances[-1], digits)}."
        if len(stops) > 2:
            low, high = (extreme(stops[1:-1], key=chances.item) for extreme in (min, max))
            text += f" On the way it turns several times, down to {at(low)} and up to {at(high)}."
        return text

    def _season_sentences(self, label: int) -> Iterator[str]:
        fitted = self.fitted
        subject = "the chance is"
        if fitted.is_ordinal:
            subject = f"the odds of a higher {quoted(fitted.model.outcome.name)} are"
        elif len(fitted.classes) > 2:
            pair = quoted(fitted.classes[label]), quoted(fitted.classes[0])
            subject = "the odds of {} rather than {} are".format(*pair)
        for term in fitted.encoder.terms_of(Seasonal, self.column):
            own = fitted.values[fitted.encoder.spans[term], label - 1]
            high, low = (CYCLES[term.cycle][i] for i in (own.argmax(), own.argmin()))
            yield f"By {term.cycle}, {subject} highest for {high} and lowest for {low}."

    def _items_sentence(self, input: ItemsEncoder) -> str:
        fitted, items = self.fitted, self.items
        if not items:
            return f"Nothing in {quoted(self.column)} stands out."
        by_class: dict[int, list[str]] = {}
        for item in items:
            by_class.setdefault(item.label, []).append(item.name)
        commonest = sorted(by_class, key=lambda label: -fitted.model.class_counts[label])[:4]
        sentences = [
            f"Pointing most to {quoted(fitted.classes[label])}: {listed(names[:4])}."
            for label, names in by_class.items()
            if label in commonest
        ]
        best = next(item for item in items if item.label in commonest)
        labels = fitted.training.data.labels
        own = best.index - fitted.indices_of(fitted.own_terms(self.column))[0]
        has = fitted.encoded.values[self.column][:, [own]].toarray()[:, 0] != 0
        if not has.all():
            inside, outside = (percent(np.mean(labels[rows] == best.label)) for rows in (has, ~has))
            sentences.append(
                f"Of the {counted(int(has.sum()), 'row')} with {best.name}, {inside} are "
                f"{quoted(fitted.classes[best.label])}, against {outside} of the rest."
            )
        count = int((~input.is_gram).sum()) if isinstance(input, TextEncoder) else len(input.keys)
        if isinstance(input, TextEncoder) and input.embedding:
            sentences.append("It also weighs each text's meaning, which no single word shows.")
        return " ".join([f"The model weighs {count:,} {self.items_name}.", *sentences])


def chance_digits(chances: np.ndarray) -> int:
    """The decimals of a percentage that tell these chances from each other, and from 0 and 1."""
    further_from_edge = min(chances.max(), 1 - chances.min())
    if further_from_edge < 0.01:
        return 2 if further_from_edge >= 0.001 else 3
    near_edge = min(chances.min(), 1 - chances.max())
    return int(near_edge < 0.02 or chances.max() < 0.1 or np.abs(np.diff(chances)).min() < 0.02)


def chance_text(chance: float, digits: int) -> str:
    """A percentage that never rounds to a certainty."""
    shown, least = round(100 * float(chance), digits), 10.0**-digits
    if shown <= 0:
        return f"under {least:g}%"
    return f"over {100 - least:g}%" if shown >= 100 else f"{shown:.{digits}f}%"


def _gap_text(before: float, after: float, digits: int) -> str:
    """The gap between two chances as they are printed."""
    start, end = (round(100 * float(chance), digits) for chance in (before, after))
    gap = f"{abs(end - start):.{digits}f}"
    points = f"{gap} percentage point{'s' * (gap != '1')} {'higher' if end > start else 'lower'}"
    return points if end != start else "next to no difference"
