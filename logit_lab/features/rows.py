"""Rows made ready for an equation: blanks filled, labels coded, words weighted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from logit_lab.columns.parsed import ParsedColumn, blanks
from logit_lab.features.encoders import ColumnEncoder, ItemsEncoder, NumberEncoder
from logit_lab.features.sample import sample_rows


@dataclass(frozen=True)
class EncodedRows:
    """By column: floats, level numbers or a sparse matrix; and where numbers were blank."""

    n: int
    values: Mapping[str, Any]
    blanks: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def prepare(
        cls, inputs: Mapping[str, ColumnEncoder], columns: Mapping[str, ParsedColumn], n: int
    ) -> "EncodedRows":
        numbers = [name for name, input in inputs.items() if isinstance(input, NumberEncoder)]
        return cls(
            n,
            {name: input.prepare(columns[name]) for name, input in inputs.items()},  # type: ignore[arg-type]
            {name: blanks(columns[name]) for name in numbers},
        )

    @classmethod
    def typical(cls, inputs: Mapping[str, ColumnEncoder], n: int = 1) -> "EncodedRows":
        """Rows of median numbers, commonest levels and no words."""
        values = {}
        for name, input in inputs.items():
            if isinstance(input, ItemsEncoder):
                from scipy import sparse

                values[name] = sparse.csr_array((n, len(input.keys)))
            else:
                values[name] = np.full(n, input.typical)
        return cls(n, values)

    def take(self, rows: np.ndarray) -> "EncodedRows":
        return EncodedRows(
            len(rows),
            {name: values[rows] for name, values in self.values.items()},
            {name: blank[rows] for name, blank in self.blanks.items()},
        )

    def sample(self, most: int) -> "EncodedRows":
        return self if self.n <= most else self.take(sample_rows(self.n, most))

    def setting(self, changes: Mapping[str, Any]) -> "EncodedRows":
        """The same rows with some numbers or levels set, to one value or to one for each row."""
        changed = {name: np.broadcast_to(value, self.n) for name, value in changes.items()}
        kept = {name: blank for name, blank in self.blanks.items() if name not in changes}
        return EncodedRows(self.n, {**self.values, **changed}, kept)
