"""How two columns change each other's effect: chances over both, and a sentence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_lab.features.encoders import CategoryEncoder
from logit_lab.features.factors import Indicator
from logit_lab.features.terms import Term
from logit_lab.findings import quoted
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.joint_effects import (
    Grids,
    Pair,
    interaction_scores,
    joint_profile,
    rows_near,
)
from logit_lab.inference.marginal_effects import FEW_VALUES, values_to_show
from logit_lab.reporting.explanation.blocks import value_text
from logit_lab.reporting.explanation.effects import chance_digits, chance_text
from logit_lab.reporting.explanation.ratio_sentences import p_of_terms
from logit_lab.reporting.explanation.wording import p_text

# A sentence compares values at these quantiles, where at least a few rows hold them together.
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_LEAST_ROWS = 3


def pair_effects(fitted: Interpretation) -> list["PairEffect"]:
    """Each pair of columns that interact, those that move the log-odds most first."""
    pairs = {frozenset(columns): columns for columns in fitted.terms_by_columns if len(columns) > 1}
    effects = (PairEffect.of(fitted, (first, second)) for first, second in pairs.values())
    return sorted((effect for effect in effects if effect.size), key=lambda effect: -effect.size)


@dataclass(frozen=True, eq=False)
class PairEffect:
    """An interaction, read as the effect of the first of `columns` at values of the second.

    `grids` are the values to draw. The second column is the one with fewer of them.
    """

    fitted: Interpretation
    columns: Pair
    grids: Grids

    @classmethod
    def of(cls, fitted: Interpretation, pair: Pair) -> "PairEffect":
        grids = {name: _values(fitted, name, pair) for name in pair}

        def fit_for_an_axis(name: str) -> tuple[bool, int, float]:
            is_number = not isinstance(fitted.encoder.inputs[name], CategoryEncoder)
            many = min(len(grids[name]), FEW_VALUES + 1)
            return is_number, many, fitted.importance[name]

        second, first = sorted(pair, key=fit_for_an_axis)
        return cls(fitted, (first, second), (grids[first], grids[second]))

    @cached_property
    def size(self) -> float:
        """The interaction's root mean square in the scores, less what each column does alone."""
        shares = rows_near(self.fitted, self.columns, self.grids) + 1e-9
        scores = interaction_scores(self.fitted, self.columns, self.grids)
        for axis in (0, 1):
            scores = scores - np.average(scores, axis, shares.sum(axis=1 - axis), keepdims=True)
        return float(np.sqrt(np.average((scores**2).mean(axis=2), weights=shares)).round(9))

    @cached_property
    def chances(self) -> np.ndarray:
        """The chance of the class at `label` over the grids."""
        return joint_profile(self.fitted, self.columns, self.grids)[:, :, self.label]

    @property
    def label(self) -> int:
        """The class that is told of: the positive one, or the one that the pair moves most."""
        return self._corners[0]

    @property
    def event(self) -> str:
        """What the chance is of, to follow "the chance that"."""
        fitted = self.fitted
        return f"{quoted(fitted.model.outcome.name)} is {quoted(fitted.classes[self.label])}"

    @cached_property
    def sentence(self) -> str:
        first, second = self.columns
        _, (along, at), chances = self._corners
        digits = max(map(chance_digits, chances.T))
        (a, b), (c, d) = ([chance_text(x, digits) for x in ends] for ends in chances.T)
        start, end = (self.value_text(first, value) for value in along)
        here, there = (self.value_text(second, value) for value in at)
        doubt = ""
        if (p := p_of_terms(self.fitted, _joint_terms(self.fitted, self.columns))) and p >= 0.05:
            doubt = f" This is uncertain: the data also allow no interaction ({p_text(p)})."
        verb = "may depend" if doubt else "depends"
        return (
            f"The effect of {quoted(first)} {verb} on {quoted(second)}. As {quoted(first)} goes "
            f"from {start} to {end}, the chance that {self.event} goes from {a} to {b} where "
            f"{quoted(second)} is {here}, and from {c} to {d} where it is {there}.{doubt}"
        )

    def value_text(self, column: str, value: float) -> str:
        """A number, or a level in quotation marks."""
        text = value_text(self.fitted, column, value)
        is_level = isinstance(self.fitted.encoder.inputs[column], CategoryEncoder)
        return quoted(text) if is_level else text

    @cached_property
    def _corners(self) -> tuple[int, Grids, np.ndarray]:
        """The class, two values of each column and the four chances that show the pair best."""
        fitted, pair = self.fitted, self.columns
        first, second = map(self._compared, pair, self.grids)
        chances = joint_profile(fitted, pair, (first, second))
        log_odds = np.log(chances.clip(1e-12)) - np.log((1 - chances).clip(1e-12))
        # A floor or a ceiling bends chances with no interaction, so the log-odds must show it too.
        gaps, log_gaps = _double_differences(chances), _double_differences(log_odds)
        shown = np.minimum(np.abs(gaps), np.abs(log_gaps) / 4) * np.sign(gaps * log_gaps)
        if len(fitted.classes) == 2:
            shown[..., 0] = -np.inf
        seen = rows_near(fitted, pair, (first, second)) >= _LEAST_ROWS
        both = seen[:, None] & seen
        ordered = np.multiply.outer(*(np.less.outer(x, x) for x in (first, second)))
        # Corners that rows really have come before any others.
        merit = np.where(ordered, 2.0 * (both[..., None] & both[:, :, None]), -9)[..., None] + shown
        a, b, c, d, label = np.unravel_index(merit.argmax(), merit.shape)
        corners = chances[np.ix_([a, b], [c, d])][..., label]
        return int(label), (first[[a, b]], second[[c, d]]), corners

    def _compared(self, column: str, grid: np.ndarray) -> np.ndarray:
        if len(grid) <= FEW_VALUES:
            return grid
        values = self.fitted.sample.encoded.values[column]
        found = np.unique(np.quantile(values, _QUANTILES, method="nearest").clip(grid[0], grid[-1]))
        return found if len(found) > 2 else np.unique(np.r_[grid[0], found, grid[-1]])


def _joint_terms(fitted: Interpretation, pair: Pair) -> list[Term]:
    return [term for term in fitted.encoder.terms if {*term.sources} == {*pair}]


def _double_differences(values: np.ndarray) -> np.ndarray:
    """For each two rows and each two columns, the difference of the differences."""
    along = values[None] - values[:, None]
    return along[:, :, None] - along[:, :, :, None]


def _values(fitted: Interpretation, column: str, pair: Pair) -> np.ndarray:
    """Points along a number; or the commonest levels, with first those that the terms name."""
    input = fitted.encoder.inputs[column]
    if not isinstance(input, CategoryEncoder):
        return values_to_show(fitted, column)
    terms = _joint_terms(fitted, pair)
    factors = (f for term in terms for i in range(term.width) for f in term.factors(i))
    named = {f.level for f in factors if isinstance(f, Indicator) and f.column == column}
    held = np.flatnonzero(input.shares).tolist()
    ranked = sorted(held, key=lambda x: (x not in {*named, input.typical}, -input.shares[x]))
    return np.sort(ranked[:FEW_VALUES])
