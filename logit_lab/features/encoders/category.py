"""Categories: a level for each label, with rare ones pooled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from logit_lab.columns import ColumnFormat, Labels, find_label, match_labels
from logit_lab.columns.parsed import tally
from logit_lab.features.encoders.base import MIN_LEVEL_ROWS, ColumnEncoder, LevelOptions, Notes
from logit_lab.features.factors import Clip, Indicator
from logit_lab.features.terms import BLANK, OneHot, Term
from logit_lab.findings import quoted

OTHER = "(other)"
MIN_REFERENCE_SHARE = 0.02
# A column of more levels than this is likely to bring new ones.
MANY_LEVELS = 10


@dataclass(frozen=True)
class CategoryEncoder(ColumnEncoder):
    """A category. Level 0 is the reference. Levels past `keys` are OTHER and BLANK, if present."""

    levels: tuple[str, ...]
    keys: tuple[str, ...]
    shares: tuple[float, ...]

    @classmethod
    def learn(cls, format: ColumnFormat, column: Labels, options: LevelOptions) -> Self:
        counts, n = tally(column.codes, len(column.keys)), len(column.codes)
        kept = counts > 0
        rare = kept & (counts < options.min_rows)
        # In a tiny table most levels are rare, and pooling them would erase the column.
        if rare.sum() > 1 and kept.sum() > MIN_LEVEL_ROWS:
            kept &= ~rare
        order = np.flatnonzero(kept).tolist()
        if order:
            asked = None if options.reference is None else find_label(column, options.reference)
            first = _reference_level(order, counts, asked)
            order = [first, *(level for level in order if level != first)]
        extra = {OTHER: int(counts[~kept].sum()), BLANK: n - int(counts.sum())}
        # With no rows of its own, OTHER is left by the penalty at the average level.
        spare = options.is_penalised and (options.is_group or len(order) > MANY_LEVELS)
        extra = {name: count for name, count in extra.items() if count or (spare and name == OTHER)}
        return cls(
            format,
            levels=(*(column.labels[level] for level in order), *extra),
            keys=tuple(column.keys[level] for level in order),
            shares=tuple((np.r_[counts[order], list(extra.values())] / n).tolist()),
        )

    @property
    def typical(self) -> int:
        return int(np.argmax(self.shares))

    @property
    def unknown_word(self) -> str:
        """What notes call a label that has no level of its own."""
        return "new or rare" if OTHER in self.levels else "new"

    def unknown(self, column: Labels) -> np.ndarray:
        """Which rows hold such a label."""
        return (np.array([*match_labels(column, self.keys), 0]) < 0)[column.codes]

    def stand_in(self, name: str) -> int:
        """The level that scores unknown labels (OTHER) or blanks (BLANK): else the commonest."""
        extra = self.levels[len(self.keys) :]
        return len(self.keys) + extra.index(name) if name in extra else self.typical

    def is_sound(self) -> bool:
        return (
            self.kind == "category" and len(self.keys) <= len(self.levels) == len(self.shares) > 0
        )

    def transform(self, column: Labels) -> np.ndarray:
        found, other = match_labels(column, self.keys), self.stand_in(OTHER)
        lookup = [*(other if level < 0 else level for level in found), self.stand_in(BLANK)]
        return np.array(lookup, np.min_scalar_type(-len(self.levels) - 1)).take(column.codes)

    def typical_row(self) -> np.ndarray:
        return np.array([self.typical])

    def show(self, value: float) -> str:
        return self.levels[int(value)]

    def main_terms(self, n_rows: int) -> list[Term]:
        return [OneHot(self.name, len(self.levels))]

    def interaction_factors(self) -> list[Indicator | Clip]:
        return [Indicator(self.name, level) for level in range(1, len(self.levels))]

    def drift_bins(self, column: Labels, encoded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        unknown = self.unknown(column) & (OTHER not in self.levels)
        unknown |= (column.codes < 0) & (BLANK not in self.levels)
        return np.r_[self.shares, 0.0], np.where(unknown, len(self.shares), encoded)

    def notes(self, column: Labels, encoded: np.ndarray, terms: list[Term]) -> Notes:
        yield np.flatnonzero(column.codes < 0), f"blank, scored {self._rule(BLANK)}"
        rows, rule = np.flatnonzero(self.unknown(column)), self._rule(OTHER)
        texts = [f"{quoted(x)} is {self.unknown_word}, scored {rule}" for x in column.labels]
        yield rows, np.array(texts, dtype=object)[column.codes[rows]]

    def _rule(self, name: str) -> str:
        level, has_rare = self.show(self.stand_in(name)), self.shares[self.stand_in(name)] > 0
        other = "like the rare categories in training" if has_rare else "as an average category"
        named = {OTHER: other, BLANK: "like the blanks in training"}
        return named.get(level, f"as the commonest category, {quoted(level)}")


def _reference_level(order: list[int], counts: np.ndarray, asked: int | None) -> int:
    """The level asked for; else the first, as in R, unless it is too rare to compare against."""
    if asked is not None and asked in order:
        return asked
    if counts[order[0]] >= MIN_REFERENCE_SHARE * counts.sum():
        return order[0]
    return max(order, key=lambda level: counts[level])
