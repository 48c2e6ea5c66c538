"""What each column goes with: predicted probabilities over its values, and a sentence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_lab.features.encoders import CategoryEncoder, ColumnEncoder, ItemsEncoder
from logit_lab.features.factors import CYCLES
from logit_lab.features.terms import OneHot, Seasonal, Spline
from logit_lab.findings import counted, listed, percent, quoted
from logit_lab.inference.coefficients import Coefficient
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.items import Item
from logit_lab.inference.marginal_effects import Profile, profile, values_to_show
from logit_lab.reporting.explanation.blocks import linear_index, unit_of
from logit_lab.reporting.explanation.wording import number_text, ratio_texts


@dataclass(frozen=True, eq=False)
class Effect:
    """`size` is how far the column moves a row's log-odds on average. `items` are its words."""

    fitted: Interpretation
    column: str
    size: float
    items: list[Item]

    @property
    def input(self) -> ColumnEncoder:
        return self.fitted.encoder.inputs[self.column]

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
        ends = profile(self.fitted, self.column, self._compared())
        change = ends.probabilities[1] - ends.probabilities[0]
        label = 1 + int(np.abs(change[1:]).argmax())
        before, after = ends.probabilities[:, label]
        first, second = (self._value_text(value) for value in ends.values)
        lead = "Other columns being equal, the" if len(self.fitted.encoder.inputs) > 1 else "The"
        outcome, event = quoted(self.fitted.model.outcome.name), quoted(self.fitted.classes[label])
        chances, gap = _chances(before, after)
        sentences = [
            f"{lead} chance that {outcome} is {event} is {chances[0]} where {name} is {first},",
            f"and {chances[1]} where it is {second}: {gap}.",
            self._odds_sentence(ends, label),
        ]
        if self.fitted.encoder.terms_of(Spline, self.column):
            sentences.append("The link is a curve, so equal steps do not give equal changes.")
        for term in self.fitted.encoder.terms_of(Seasonal, self.column):
            own = self.fitted.values[self.fitted.encoder.spans[term], label - 1]
            high, low = (CYCLES[term.cycle][i] for i in (own.argmax(), own.argmin()))
            sentences.append(f"By {term.cycle}, it is highest for {high} and lowest for {low}.")
        if others := listed([quoted(name) for name in self.fitted.partners(self.column)]):
            sentences.append(f"That is an average: it varies with {others}.")
        return " ".join(sentences)

    def _compared(self) -> np.ndarray:
        """The reference and the level furthest from it, or a low and a high value of the rows."""
        fitted, column = self.fitted, self.column
        if isinstance(self.input, CategoryEncoder):
            levels = profile(fitted, column, values_to_show(fitted, column))
            gaps = np.abs(levels.probabilities - levels.probabilities[0]).sum(axis=1)
            merits = gaps * np.sqrt(np.array(self.input.shares)[levels.values])
            return levels.values[[0, int(merits.argmax())]]
        values = np.sort(fitted.sample.encoded.values[column])
        if fitted.encoder.terms_of(Spline, column):
            usual = np.unique(values[np.arange(1, 20) * len(values) // 20])
            chances = profile(fitted, column, usual).probabilities[:, 1:]
            chance = chances[:, np.ptp(chances, axis=0).argmax()]
            if np.ptp(chance):
                return usual[sorted([chance.argmin(), chance.argmax()])]
        for tail in (len(values) // 10, len(values) // 40):
            if values[tail] < values[-1 - tail]:
                return values[[tail, -1 - tail]]
        everything = fitted.training.encoded.values[column]
        typical = values[len(values) // 2]
        others = everything[everything != typical]
        return np.sort(
            [typical, np.quantile(others, 0.5, method="lower") if len(others) else typical]
        )

    def _value_text(self, value: float) -> str:
        if isinstance(self.input, CategoryEncoder):
            return quoted(self.input.show(value))
        if self.input.kind == "date":
            return self.input.show(value)
        # As many digits as it takes to tell the column's values apart.
        step = unit_of(self.fitted, self.column)[0]
        digits = max(int(np.log10(abs(value) / step + 1)) + 3, 3)
        return number_text(value, digits)

    def _odds_sentence(self, ends: Profile, label: int) -> str:
        fitted, index, step, per = self.fitted, linear_index(self.fitted, self.column), 1.0, ""
        term = fitted.own_terms(self.column)[0]
        has_twin = any((self.column, level) in fitted.twins.values() for level in ends.values)
        if index is not None:
            step, unit = unit_of(fitted, self.column)
            later = self.input.kind == "date"
            per = f" for each {unit} later" if later else f" for each rise of {unit}"
            if np.ptp(ends.values) == step:
                per = ""
        elif (
            isinstance(term, OneHot)
            and not fitted.partners(self.column)
            and (fitted.inference or not has_twin)
        ):
            index = fitted.encoder.spans[term].start + int(ends.values[1])
        found, inference = None, fitted.inference
        if index is not None and inference and inference.is_slow(index):
            per += " (its interval is in the table of odds ratios)"
        elif index is not None:
            found = fitted.coefficient(index, label - 1)
            if inference and found and found.low is None:
                return "Because of separation, the data cannot say how large its odds ratio is."
        if found is None:
            rise = (ends.log_odds[1] - ends.log_odds[0])[label - 1]
            found = Coefficient(rise if index is None else fitted.values[index, label - 1])
        found = found.per(step)
        classes = fitted.classes
        odds = f" of {quoted(classes[label])} rather than {quoted(classes[0])}" * (len(classes) > 2)
        ratio, interval = (
            text.replace(">", "more than ").replace("<", "less than ")
            for text in ratio_texts(found)
        )
        sentence = f"The odds{odds} are multiplied by {ratio}{per}"
        if found.low is None or found.high is None:
            return f"{sentence}."
        doubt = " This is uncertain: the data also allow no difference at all."
        return f"{sentence} (95% interval {interval}).{doubt * (found.low <= 0 <= found.high)}"

    def _items_sentence(self, input: ItemsEncoder) -> str:
        fitted, items = self.fitted, self.items
        if not items:
            return f"Nothing in {quoted(self.column)} stands out."
        by_class: dict[int, list[str]] = {}
        for item in items:
            by_class.setdefault(item.label, []).append(item.name)
        kind = f"words of {quoted(self.column)}" if input.kind == "text" else "features"
        sentences = [
            f"Pointing most to {quoted(fitted.classes[label])}: {listed(names[:4])}."
            for label, names in list(by_class.items())[:4]
        ]
        best, labels = items[0], fitted.training.data.labels
        own = best.index - fitted.indices_of(fitted.own_terms(self.column))[0]
        has = fitted.training.encoded.values[self.column][:, [own]].toarray()[:, 0] != 0
        if not has.all():
            inside, outside = (percent(np.mean(labels[rows] == best.label)) for rows in (has, ~has))
            sentences.append(
                f"Of the {counted(int(has.sum()), 'row')} with {best.name}, {inside} are "
                f"{quoted(fitted.classes[best.label])}, against {outside} of the rest."
            )
        return " ".join([f"The model weighs {len(input.keys):,} {kind}.", *sentences])


def _chances(before: float, after: float) -> tuple[list[str], str]:
    """Both as percentages, and the gap between them as they are printed."""
    near_edge = min(before, after, 1 - before, 1 - after)
    digits = 1 if near_edge < 0.02 or max(before, after) < 0.1 or abs(after - before) < 0.02 else 0
    further_from_edge = min(max(before, after), 1 - min(before, after))
    if further_from_edge < 0.01:
        digits = 2 if further_from_edge >= 0.001 else 3
    low, high = (round(100 * float(chance), digits) for chance in (before, after))
    least = 10.0**-digits

    def text(x: float) -> str:
        if x <= 0:
            return f"under {least:g}%"
        return f"over {100 - least:g}%" if x >= 100 else f"{x:.{digits}f}%"

    gap = f"{abs(high - low):.{digits}f}"
    points = f"{gap} percentage point{'s' * (gap != '1')} {'higher' if high > low else 'lower'}"
    return [text(low), text(high)], points if high != low else "next to no difference"
