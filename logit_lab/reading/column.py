"""One column's cells, held so that work is done once for each spelling, not for each row."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from logit_lab.reading.arrow import from_numpy, to_numpy, where


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `spellings[codes[i]]`. Where cells seldom repeat, there are no codes and row i
    holds `spellings[i]`.

    In a `native` column, such as a workbook's, `1.286` was stored as a number and is not in doubt.
    """

    name: str
    spellings: pa.Array
    codes: np.ndarray | None = None
    native: bool = False
    cache: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def coded(cls, name: str, cells: pa.Array, native: bool = False) -> "Column":
        """`cells` are strings, dictionary-encoded or not."""
        encoded = cells.dictionary_encode()
        return cls(name, encoded.dictionary, _narrow(to_numpy(encoded.indices)), native)

    def __len__(self) -> int:
        return len(self.spellings if self.codes is None else self.codes)

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows that hold each spelling."""
        if self.codes is None:
            return np.broadcast_to(1, len(self))
        return np.bincount(self.codes, minlength=len(self.spellings))

    def count(self, spellings: np.ndarray) -> int:
        """The number of rows that hold one of the spellings marked True."""
        if self.codes is None or not spellings.any():
            return int(np.count_nonzero(spellings))
        return int(self.counts[spellings].sum())

    def spread(self, by_spelling: np.ndarray) -> np.ndarray:
        """From a value for each spelling, a value for each row."""
        return by_spelling if self.codes is None else by_spelling.take(self.codes)

    def text(self, rows: np.ndarray | None = None) -> pa.Array:
        """The cells exactly as typed: all, or those at the positions `rows`."""
        if self.codes is not None:
            rows = self.codes if rows is None else self.codes[rows]
        return self.spellings if rows is None else self.spellings.take(from_numpy(rows))

    def cell(self, row: int) -> str:
        return self.spellings[int(row if self.codes is None else self.codes[row])].as_py()

    def keeping(self, rows: np.ndarray) -> "Column":
        """Only the rows marked True, and only their spellings."""
        if self.codes is None:
            return replace(self, spellings=where(self.spellings, rows))
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.spellings)) > 0
        renumbered = _narrow(np.cumsum(used) - 1).take(codes)
        return replace(self, spellings=where(self.spellings, used), codes=renumbered)


def _narrow(codes: np.ndarray) -> np.ndarray:
    return codes.astype(np.min_scalar_type(codes.max(initial=0)))
