"""Tick-all-that-apply columns: a 0/1 design column for each option."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from logit_lab.columns import ColumnFormat
from logit_lab.columns.parsed import Items
from logit_lab.features.encoders.base import MIN_LEVEL_ROWS, Notes
from logit_lab.features.encoders.items import ItemsEncoder
from logit_lab.features.terms import Term
from logit_lab.findings import listed, quoted


@dataclass(frozen=True)
class ChoicesEncoder(ItemsEncoder):
    """The options, with the share of rows that ticked each. A blank cell ticks none."""

    labels: tuple[str, ...]
    shares: tuple[float, ...]
    noun = "option"

    @classmethod
    def learn(cls, format: ColumnFormat, column: Items) -> Self:
        n = column.matrix.shape[0]
        counts = np.bincount(column.matrix.indices, minlength=len(column.keys))
        # Answers that people wrote in are too rare to learn from, and stay out of the model file.
        kept = np.flatnonzero(counts >= np.clip(n // 100, 2, MIN_LEVEL_ROWS))
        labels = tuple(column.labels[i] for i in kept)
        keys, shares = column.keys[kept].tolist(), (counts[kept] / n).tolist()
        return cls(format, tuple(keys), labels, tuple(shares))

    def is_sound(self) -> bool:
        same_length = len(self.keys) == len(self.labels) == len(self.shares)
        return self.kind == "choices" and bool(self.format.separator) and same_length

    def item_names(self, item: int) -> tuple[str, str | None, str]:
        return self.name, self.labels[item], f"{self.name}: {self.labels[item]}"

    def show(self, value: float) -> str:
        return quoted(self.labels[int(value)])

    def drift_bins(self, column: Items, encoded: Any) -> tuple[np.ndarray, np.ndarray]:
        """Two bins: with and without the option whose share has moved most."""
        if not self.keys:
            return np.ones(1), np.zeros(encoded.shape[0], int)
        option = int(np.argmax(np.abs(encoded.mean(axis=0) - self.shares)))
        share = self.shares[option]
        return np.array([1 - share, share]), encoded[:, [option]].toarray()[:, 0].astype(int)

    def notes(self, column: Items, encoded: Any, terms: list[Term]) -> Notes:
        unknown = np.flatnonzero([key not in self.keys for key in column.keys.tolist()])
        ticked = column.matrix[:, unknown]
        rows = np.flatnonzero(np.diff(ticked.indptr))
        options = (unknown[ticked.indices[slice(*ticked.indptr[row : row + 2])]] for row in rows)
        names = (listed([quoted(column.labels[i]) for i in own], 3) for own in options)
        yield rows, np.array([f"scored without the new or rare {x}" for x in names], object)
