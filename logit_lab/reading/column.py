"""One column's cells, held so that work is done once for each spelling, not for each row."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa

from logit_lab.reading.arrow import from_numpy, to_numpy, where

T = TypeVar("T")
Measure = Literal["nominal", "ordinal", "scale"]


@dataclass(frozen=True, eq=False)
class Column:
    """A column of text: row i holds `spellings[codes[i]]`, or `spellings[i]` if it has no codes.

    In a `native` column, such as a workbook's, `1.286` was stored as a number and is not in doubt.
    A statistics file or survey may give the column a `label` (its question), a `measure`, and
    `value_labels`: (code, label) pairs in code order. A cell then holds its code's label, or the
    code itself if that has none. Cells whose codes are `user_missing` are already blank.
    Stored dates are written year first; `date_order` is "dmy" or "mdy" if the file shows them so.
    A column that was recoded or binned is a category, whose levels come in `order`.
    """

    name: str
    spellings: pa.Array
    codes: np.ndarray | None = None
    native: bool = False
    value_labels: tuple[tuple[str, str], ...] = ()
    user_missing: tuple[str, ...] = ()
    measure: Measure | None = None
    label: str = ""
    date_order: str | None = None
    order: tuple[str, ...] = ()
    cache: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def coded(cls, name: str, cells: pa.Array, native: bool = False) -> "Column":
        """A dictionary-encoded column of these strings."""
        encoded = cells.dictionary_encode()
        return cls(name, encoded.dictionary, _downcast(to_numpy(encoded.indices)), native)

    def __len__(self) -> int:
        return len(self.spellings if self.codes is None else self.codes)

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows that hold each spelling."""
        if self.codes is None:
            return np.broadcast_to(1, len(self))
        return np.bincount(self.codes, minlength=len(self.spellings))

    def memoize(self, key: object, compute: Callable[[], T]) -> T:
        """The result of `compute`, cached on the column under `key`."""
        if key not in self.cache:
            self.cache[key] = compute()
        return self.cache[key]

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
        """The text of the cell at this position."""
        return self.spellings[int(row if self.codes is None else self.codes[row])].as_py()

    def take(self, rows: np.ndarray) -> "Column":
        """The rows at these positions, and only their spellings."""
        taken = Column.coded(self.name, self.text(rows))
        return replace(self, spellings=taken.spellings, codes=taken.codes)

    def filter(self, rows: np.ndarray) -> "Column":
        """Only the rows marked True, and only their spellings."""
        if self.codes is None:
            return replace(self, spellings=where(self.spellings, rows))
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.spellings)) > 0
        renumbered = _downcast(np.cumsum(used) - 1).take(codes)
        return replace(self, spellings=where(self.spellings, used), codes=renumbered)


def _downcast(codes: np.ndarray) -> np.ndarray:
    return codes.astype(np.min_scalar_type(codes.max(initial=0)))
