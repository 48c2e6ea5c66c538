"""Rows made ready for an equation: blanks filled, labels coded, words weighted."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from logit_lab.columns import Numbers
from logit_lab.columns.parsed import ParsedColumn, blanks
from logit_lab.features.sample import sample_rows

if TYPE_CHECKING:
    from logit_lab.features.encoders import ColumnEncoder

Inputs = Mapping[str, "ColumnEncoder"]


@dataclass(frozen=True)
class EncodedRows:
    """By column: floats, level numbers or a sparse matrix; and where numbers were blank.

    A text that is read by meaning has its `embeddings` too.
    """

    n: int
    values: Mapping[str, Any]
    blanks: Mapping[str, np.ndarray] = field(default_factory=dict)
    embeddings: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, inputs: Inputs, columns: Mapping[str, ParsedColumn], n: int) -> Self:
        values = {name: input.transform(columns[name]) for name, input in inputs.items()}
        numbers = (name for name in inputs if isinstance(columns[name], Numbers))
        vectors = {name: input.embed(columns[name]) for name, input in inputs.items()}
        embeddings = {name: own for name, own in vectors.items() if own is not None}
        return cls(n, values, {name: blanks(columns[name]) for name in numbers}, embeddings)

    @classmethod
    def typical(cls, inputs: Inputs) -> Self:
        """One row of median numbers, commonest levels and no words."""
        return cls(1, {name: input.typical_row() for name, input in inputs.items()})

    def take(self, rows: np.ndarray) -> "EncodedRows":
        values = {name: values[rows] for name, values in self.values.items()}
        rest = ({k: v[rows] for k, v in part.items()} for part in (self.blanks, self.embeddings))
        return EncodedRows(len(rows), values, *rest)

    def chunks(self, names: Collection[str], size: int) -> Iterator[tuple[slice, "EncodedRows"]]:
        """Runs of `size` rows of some numbers and categories, as views."""
        for start in range(0, self.n, size):
            rows = slice(start, min(start + size, self.n))
            yield rows, EncodedRows(rows.stop - start, {x: self.values[x][rows] for x in names})

    def sample(self, most: int) -> "EncodedRows":
        return self if self.n <= most else self.take(sample_rows(self.n, most))

    def setting(self, changes: Mapping[str, Any]) -> "EncodedRows":
        """The same rows with some numbers or levels set, to one value or to one for each row."""
        changed = {name: np.broadcast_to(value, self.n) for name, value in changes.items()}
        kept = {name: blank for name, blank in self.blanks.items() if name not in changes}
        return EncodedRows(self.n, {**self.values, **changed}, kept, self.embeddings)
