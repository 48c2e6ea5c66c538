"""Columns that hold several items in a row: the words of a text, or svmlight features."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from logit_lab.columns import ColumnFormat
from logit_lab.columns.parsed import Items
from logit_lab.features.encoders.base import ColumnEncoder, Notes
from logit_lab.features.terms import SparseBlock, Term


@dataclass(frozen=True)
class ItemsEncoder(ColumnEncoder):
    """A sparse matrix with a column for each of the `keys`. Other items are ignored."""

    keys: tuple[Any, ...]
    noun: ClassVar[str]

    def item_names(self, item: int) -> tuple[str, str | None, str]:
        """The `column`, `level` and `name` of the item's design column."""
        return self.show(item), None, self.show(item)

    def transform(self, column: Items) -> Any:
        from scipy import sparse

        _, source, target = np.intersect1d(
            column.keys, np.array(self.keys), assume_unique=True, return_indices=True
        )
        values = np.ones(len(target))
        matching = sparse.csr_array((values, (source, target)), (len(column.keys), len(self.keys)))
        return sparse.csr_array(column.matrix @ matching)

    def typical_row(self) -> Any:
        from scipy import sparse

        return sparse.csr_array((1, len(self.keys)))

    def main_terms(self, n_rows: int) -> list[Term]:
        return [SparseBlock(self.name, len(self.keys))]

    def drift_bins(self, column: Items, encoded: Any) -> tuple[np.ndarray, np.ndarray]:
        return np.array([0.95, 0.05]), (np.diff(encoded.indptr) == 0).astype(int)

    def notes(self, column: Items, encoded: Any, terms: list[Term]) -> Notes:
        empty = np.flatnonzero(np.diff(encoded.indptr) == 0)
        yield empty, f"no {self.noun} known from training, scored without any"


class SparseEncoder(ItemsEncoder):
    """The features of a wide svmlight file, as they are."""

    noun = "feature"

    @classmethod
    def learn(cls, format: ColumnFormat, column: Items) -> Self:
        counts = np.bincount(column.matrix.indices, minlength=len(column.keys))
        return cls(format, tuple(column.keys[counts > 0].tolist()))

    def is_sound(self) -> bool:
        return self.kind == "number"

    def show(self, value: float) -> str:
        return f"feature_{self.keys[int(value)]}"
