"""How a column is to be read, and what reading it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from logit_lab.reading import Column

Kind = Literal["number", "category", "date", "text", "id", "choices"]
# Cells' values under each decimal mark or date order (NaN if unreadable), and which are blank.
Candidates = tuple[dict[str, np.ndarray], np.ndarray]
# The units of percentages, and of plain numbers that are not fractions.
PERCENT, BARE = "%", ""


@dataclass(frozen=True)
class ColumnFormat:
    """How to read one column. None means "decide from the data".

    `decimal` and `date_order` settle only cells such as `1,286` and `01/02/2024` in a column that
    could be read either way. If they were `inferred` from one file rather than chosen by the
    user, the other columns of a new file outrank them.
    """

    name: str
    kind: Kind
    decimal: str | None = None  # "." or ","
    date_order: str | None = None  # "dmy", "mdy" or "ymd"; stays None for dates such as 2024-01-31
    missing: tuple[str, ...] = ()  # codes such as 99 that stand for a blank
    na_is_label: bool | None = None  # as for North America
    inferred: bool = False
    unit: str | None = None  # such as "kg", PERCENT or BARE
    # Numbers that were written as times of day, or as a 0/1 flag, for which yes and no may stand.
    notation: Literal["time", "flag"] | None = None
    sentinels: tuple[str, ...] | None = None  # codes for missing that were found among numbers
    value_labels: tuple[tuple[str, str], ...] = ()  # (code, label): a cell may hold either
    separator: str | None = None  # between the options of a "choices" cell


@dataclass(frozen=True)
class Numbers:
    """Numbers, or dates as days since 1970. Blank and `unreadable` cells are NaN.

    `censored` marks the cells such as `<3`, which are read as their limit, if there are any.
    """

    values: np.ndarray
    unreadable: np.ndarray
    censored: np.ndarray | None = None


@dataclass(frozen=True)
class Labels:
    """Categories: row i holds `labels[codes[i]]`, or is blank at -1. `keys` match across files.

    Labels come in the order of their file's codes, or else in their natural order, or else sorted.
    They are `ordered` if they form a scale, which bare numbers do only if the file says so.
    `file_codes` are the labels' codes in a statistics file.
    """

    codes: np.ndarray
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    ordered: bool = False
    file_codes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Items:
    """A sparse matrix whose columns `keys` name: words, svmlight indices, or ticked options."""

    matrix: Any
    keys: np.ndarray
    labels: tuple[str, ...] = ()  # the options as they are spelled


@dataclass(frozen=True, kw_only=True)
class Words(Items):
    """The tokens of free text, from these `rows` of `cells`, and the features to learn from it."""

    cells: Column
    rows: np.ndarray
    by_spelling: bool = False
    by_meaning: bool = False

    def texts(self) -> list[str]:
        """Each row's text as it was typed."""
        return self.cells.text(self.rows).to_pylist()


@dataclass(frozen=True)
class Texts:
    """Free text, one string for each row."""

    values: Sequence[str]
