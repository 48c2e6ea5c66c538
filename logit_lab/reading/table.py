"""A file's cells as they were typed, and how the file was read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from logit_lab.findings import Finding
from logit_lab.reading.arrow import characters, from_numpy, strings
from logit_lab.reading.column import Column
from logit_lab.reading.names import compact_key, name_key, unique_names

if TYPE_CHECKING:
    import pandas as pd

FEATURE_NAME = re.compile(r"feature_(\d{1,18})")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means "decide"; in a Table's layout, "does not apply"."""

    format: str | None = None  # a key of `read.FORMATS`
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one character; " " for runs of spaces, "" for one column
    header_row: int | None = None  # as a spreadsheet numbers it; 0 for no header
    keep_total_row: bool | None = None  # and any notes below the table


@dataclass(frozen=True, eq=False)
class Sparse:
    """svmlight features: a CSR matrix with a column for each of the sorted `indices`."""

    matrix: Any
    indices: np.ndarray

    @cached_property
    def _by_column(self) -> Any:
        return self.matrix.tocsc()

    def column(self, index: int) -> Column:
        """One feature, which is 0 wherever the file does not mention it."""
        values = np.zeros(self.matrix.shape[0])
        for position in np.flatnonzero(self.indices == index):
            stored = slice(*self._by_column.indptr[position : position + 2])
            values[self._by_column.indices[stored]] = self._by_column.data[stored]
        encoded = from_numpy(values).dictionary_encode()
        cells = pa.DictionaryArray.from_arrays(encoded.indices, encoded.dictionary.cast("string"))
        return Column.coded(f"feature_{index}", cells, native=True)


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of text, with a spreadsheet's `row_numbers` and `notes` on the reading.

    `weights` names the column that the file itself weights its cases by, as SPSS's WEIGHT BY does.
    If labels were corrected in review, `original` is the whole table as the file has it.
    """

    name: str
    columns: dict[str, Column]
    row_numbers: np.ndarray
    layout: ReadOptions = field(default_factory=ReadOptions)
    notes: tuple[Finding, ...] = ()
    sheets: tuple[str, ...] = ()
    sparse: Sparse | None = None
    weights: str | None = None
    original: "Table | None" = field(default=None, repr=False)
    cache: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def n_rows(self) -> int:
        """The number of rows of data."""
        return len(self.row_numbers)

    @cached_property
    def digest(self) -> str:
        """A hash of the cells, names, labels, row numbers and layout."""
        about = [
            (name, c.value_labels, c.user_missing, c.measure, c.label, c.date_order)
            for name, c in self.columns.items()
        ]
        hashed = sha256(repr((self.layout, about, self.weights, self.n_rows)).encode())
        parts: list[Any] = [self.row_numbers]
        for column in self.columns.values():
            parts += [*characters(column.spellings), column.codes]
        if self.sparse:
            matrix = self.sparse.matrix
            parts += [self.sparse.indices, matrix.data, matrix.indices, matrix.indptr]
        for part in parts:
            hashed.update(b"" if part is None else part)
        return hashed.hexdigest()

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {name_key(name): column for name, column in self.columns.items()}

    @cached_property
    def _by_compact_key(self) -> dict[str, Column | None]:
        found: dict[str, Column | None] = {}
        for name, column in self.columns.items():
            key = compact_key(name_key(name))
            found[key] = None if key in found else column
        return found

    def find(self, name: str) -> Column | None:
        """The column of this name, however cased, padded or joined. svmlight has every feature."""
        key = name_key(name)
        if key not in self._by_key and self.sparse and (feature := FEATURE_NAME.fullmatch(key)):
            self._by_key[key] = self.sparse.column(int(feature[1]))
        if key in self._by_key:
            return self._by_key[key]
        return self._by_compact_key.get(compact_key(key))

    def renamed(self, names: Mapping[str, str]) -> "Table":
        """A copy with new column names. A column that already has one of them gives it up."""
        order = sorted(self.columns, key=lambda old: old not in names)
        new = dict(zip(order, unique_names([names.get(old, old) for old in order]), strict=True))
        columns = {new[old]: replace(column, name=new[old]) for old, column in self.columns.items()}
        return replace(self, columns=columns, weights=self.weights and new.get(self.weights))

    def to_frame(self, rows: int | slice | np.ndarray | None = None) -> "pd.DataFrame":
        """The cells as typed, indexed by row number. A whole number means that many first rows."""
        chosen = np.arange(self.n_rows)[slice(rows) if isinstance(rows, int | None) else rows]
        cells = pa.table({name: column.text(chosen) for name, column in self.columns.items()})
        return cells.to_pandas().set_axis(self.row_numbers[chosen])


def table_from_cells(name: str, cells: Mapping[str, Sequence[str]]) -> Table:
    """A Table of rows typed into a form."""
    columns = {key: Column(key, strings(texts), native=True) for key, texts in cells.items()}
    n_rows = max(map(len, cells.values()), default=0)
    return Table(name, columns, np.arange(1, n_rows + 1))
