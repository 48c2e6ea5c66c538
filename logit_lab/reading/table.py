"""A file's cells as they were typed, and how the file was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from logit_lab.findings import Finding
from logit_lab.reading.arrow import from_numpy, strings, to_numpy

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means "decide". `header_row` counts from 1, and 0 means none."""

    format: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    keep_total_row: bool | None = None


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    spellings: pa.Array
    codes: np.ndarray
    cache: dict[Any, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, name: str, cells: pa.Array) -> "Column":
        encoded = cells.dictionary_encode()
        return cls(name, encoded.dictionary, to_numpy(encoded.indices))

    def text(self) -> pa.Array:
        return self.spellings.take(from_numpy(self.codes))


@dataclass(frozen=True)
class Sparse:
    matrix: Any
    indices: np.ndarray


def name_key(name: str) -> str:
    return " ".join(name.split()).casefold()


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    digest: str
    columns: dict[str, Column]
    row_numbers: np.ndarray
    layout: ReadOptions = ReadOptions()
    sheets: tuple[str, ...] = ()
    notes: tuple[Finding, ...] = ()
    sparse: Sparse | None = None

    @property
    def n_rows(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {name_key(name): column for name, column in self.columns.items()}

    def find(self, name: str) -> Column | None:
        return self._by_key.get(name_key(name))

    def renamed(self, names: Mapping[str, str]) -> "Table":
        columns = [replace(c, name=names.get(n, n), cache={}) for n, c in self.columns.items()]
        digest = sha256(repr((self.digest, names)).encode()).hexdigest()
        return replace(self, digest=digest, columns={c.name: c for c in columns})

    def to_frame(self, rows: Any = None) -> "pd.DataFrame":
        """`rows` is a count of first rows, a slice or positions. The index is the row numbers."""
        import pandas as pd

        rows = slice(rows) if rows is None or isinstance(rows, int) else rows
        cells = {n: c.spellings.take(c.codes[rows]) for n, c in self.columns.items()}
        return pa.table(cells).to_pandas().set_axis(pd.Index(self.row_numbers[rows]))


def table_from_cells(name: str, cells: Mapping[str, Sequence[str]]) -> Table:
    columns = {title: Column.of(title, strings(texts)) for title, texts in cells.items()}
    n_rows = max(map(len, cells.values()), default=0)
    return Table(name, sha256(repr(cells).encode()).hexdigest(), columns, np.arange(n_rows) + 1)
