"""How a column is to be read, and what reading it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

Kind = Literal["number", "category", "date", "text", "id"]
# Cells' values under each decimal mark or date order (NaN if unreadable), and which are blank.
Candidates = tuple[dict[str, np.ndarray], np.ndarray]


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
    unit: str | None = None  # such as "kg", if the cells carry one


@dataclass(frozen=True)
class Numbers:
    """Numbers, or dates as days since 1970. Blank and `unreadable` cells are NaN."""

    values: np.ndarray
    unreadable: np.ndarray


@dataclass(frozen=True)
class Labels:
    """Categories: row i holds `labels[codes[i]]`, or is blank at -1. `keys` match across files."""

    codes: np.ndarray
    labels: tuple[str, ...]
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Texts:
    """Free text, one string for each row."""

    values: Sequence[str]
