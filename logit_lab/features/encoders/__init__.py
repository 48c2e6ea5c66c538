"""What a model learns about each column: how to fill, pool and code it, and its usual values."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from logit_lab.columns import ColumnFormat, Labels, Numbers
from logit_lab.columns.parsed import Items, tally
from logit_lab.features.sample import sampled
from logit_lab.limits import MAX_MAGNITUDE

OTHER = "(other)"
BLANK = "(blank)"
# Fewer rows than this say too little for a level, or a blank, to get its own coefficient.
MIN_LEVEL_ROWS = 5
MIN_REFERENCE_SHARE = 0.02
MAX_WORDS = 50_000
# A column of more levels than this is likely to bring new ones.
MANY_LEVELS = 10
# A value is far outside when it passes the training range by this share of the range.
FAR_OUTSIDE = 0.5


class Pooling(Enum):
    """Levels with fewer rows than the value are pooled. A penalty can look after small ones."""

    NONE = 0
    SINGLES = 2
    RARE = MIN_LEVEL_ROWS


@dataclass(frozen=True)
class NumberEncoder:
    """A number or date. `shares` are those of the values in the bins that `edges` close."""

    format: ColumnFormat
    typical: float
    low: float
    high: float
    edges: tuple[float, ...]
    shares: tuple[float, ...]
    blank_share: float

    @classmethod
    def learn(cls, format: ColumnFormat, numbers: Numbers) -> "NumberEncoder":
        blank = np.isnan(numbers.values)
        known = np.zeros(1) if blank.all() else numbers.values[~blank]
        ordered = np.sort(sampled(known))
        edges = np.unique(ordered[np.arange(1, 10) * len(ordered) // 10])
        counts = np.diff([0, *np.searchsorted(ordered, edges, side="right"), len(ordered)])
        return cls(
            format,
            typical=float(ordered[(len(ordered) - 1) // 2]),
            low=float(known.min()),
            high=float(known.max()),
            edges=tuple(edges.tolist()),
            shares=tuple((counts / len(ordered)).tolist()),
            blank_share=float(blank.mean()),
        )

    @property
    def plausible(self) -> tuple[float, float]:
        """The ends beyond which a new value is far outside the training range."""
        margin = FAR_OUTSIDE * (self.high - self.low)
        return self.low - margin, self.high + margin

    def prepare(self, numbers: Numbers) -> np.ndarray:
        if (np.abs(numbers.values) <= MAX_MAGNITUDE).all():
            return numbers.values
        return np.nan_to_num(numbers.values, nan=self.typical).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)


@dataclass(frozen=True)
class CategoryEncoder:
    """A category. Level 0 is the reference. Levels past `keys` are OTHER and BLANK, if present."""

    format: ColumnFormat
    levels: tuple[str, ...]
    keys: tuple[str, ...]
    shares: tuple[float, ...]

    @classmethod
    def learn(
        cls,
        format: ColumnFormat,
        labels: Labels,
        reference: str | None,
        pooling: Pooling,
        is_group: bool = False,
    ) -> "CategoryEncoder":
        """`reference` is a label key. See `Pooling` for the levels that share one coefficient."""
        counts, n = tally(labels.codes, len(labels.keys)), len(labels.codes)
        kept = counts > 0
        rare = kept & (counts < pooling.value)
        # In a tiny table most levels are rare, and pooling them would erase the column.
        if rare.sum() > 1 and kept.sum() > MIN_LEVEL_ROWS:
            kept &= ~rare
        order = np.flatnonzero(kept).tolist()
        if order:
            first = _reference_level(order, labels.keys, counts, reference)
            order = [first, *(level for level in order if level != first)]
        extra = {OTHER: int(counts[~kept].sum()), BLANK: n - int(counts.sum())}
        # With no rows of its own, OTHER is left by the penalty at the average level.
        spare = (
            OTHER if pooling is Pooling.SINGLES and (is_group or len(order) > MANY_LEVELS) else None
        )
        extra = {name: count for name, count in extra.items() if count or name == spare}
        return cls(
            format,
            levels=(*(labels.labels[level] for level in order), *extra),
            keys=tuple(labels.keys[level] for level in order),
            shares=tuple((np.r_[counts[order], list(extra.values())] / n).tolist()),
        )

    @property
    def typical(self) -> int:
        return int(np.argmax(self.shares))

    @property
    def unknown_word(self) -> str:
        """What notes call a label that has no level of its own."""
        return "new or rare" if OTHER in self.levels else "new"

    def unknown(self, labels: Labels) -> np.ndarray:
        """Which rows hold such a label."""
        known = set(self.keys)
        return np.array([*(key not in known for key in labels.keys), False])[labels.codes]

    def stand_in(self, name: str) -> int:
        """The level that scores unknown labels (OTHER) or blanks (BLANK): else the commonest."""
        extra = self.levels[len(self.keys) :]
        return len(self.keys) + extra.index(name) if name in extra else self.typical

    def prepare(self, labels: Labels) -> np.ndarray:
        position, other = {key: i for i, key in enumerate(self.keys)}, self.stand_in(OTHER)
        lookup = [*(position.get(key, other) for key in labels.keys), self.stand_in(BLANK)]
        return np.array(lookup, np.min_scalar_type(-len(self.levels) - 1)).take(labels.codes)


def _reference_level(
    order: list[int], keys: tuple[str, ...], counts: np.ndarray, asked: str | None
) -> int:
    """The level asked for; else the first, as in R, unless it is too rare to compare against."""
    for level in order:
        if keys[level] == asked:
            return level
    if counts[order[0]] >= MIN_REFERENCE_SHARE * counts.sum():
        return order[0]
    return max(order, key=lambda level: counts[level])


@dataclass(frozen=True)
class ItemsEncoder:
    """Words or svmlight features. Words are weighted by rarity, and rows scaled to length 1."""

    format: ColumnFormat
    keys: tuple[Any, ...]
    idf: tuple[float, ...]

    @classmethod
    def learn(cls, format: ColumnFormat, items: Items) -> "ItemsEncoder":
        counts = np.bincount(items.matrix.indices, minlength=len(items.keys))
        if format.kind != "text":
            return cls(format, tuple(items.keys[counts > 0].tolist()), ())
        commonest = np.sort(np.argsort(-counts, kind="stable")[:MAX_WORDS])
        # A word of one row alone teaches nothing, and would copy that row into the model file.
        kept = commonest[counts[commonest] > 1]
        idf = 1 + np.log((1 + items.matrix.shape[0]) / (1 + counts[kept]))
        return cls(format, tuple(items.keys[kept].tolist()), tuple(idf.tolist()))

    @property
    def is_text(self) -> bool:
        return self.format.kind == "text"

    def name_of(self, item: int) -> str:
        """A word or feature as it stands in a sentence."""
        key = self.keys[item]
        if not self.is_text:
            return f"feature_{key}"
        return f"a number of {len(key)} digits" if key.startswith("#") else f"“{key}”"

    def prepare(self, items: Items) -> Any:
        from scipy import sparse

        _, source, target = np.intersect1d(
            items.keys, np.array(self.keys), assume_unique=True, return_indices=True
        )
        weights = np.array(self.idf)[target] if self.idf else np.ones(len(target))
        shape = (len(items.keys), len(self.keys))
        matrix = sparse.csr_array(
            items.matrix @ sparse.csr_array((weights, (source, target)), shape)
        )
        if self.idf:
            lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
            matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix


ColumnEncoder = NumberEncoder | CategoryEncoder | ItemsEncoder
