"""The terms of a logistic equation. Each turns prepared cases into one or more columns."""

import calendar
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from logit_core import Categories
from logit_lab.features.rows import EncodedRows

_MONTHS = list(calendar.month_name[1:])
_WEEKDAYS = list(calendar.day_name)


@dataclass(frozen=True)
class Linear:
    """The number itself."""

    column: str
    width = 1

    def fill(self, encoded: EncodedRows, out: np.ndarray) -> None:
        out[:, 0] = encoded.values[self.column]


@dataclass(frozen=True)
class Spline:
    """Straight pieces joined at `knots`, each with its own slope, and level beyond the ends."""

    column: str
    knots: tuple[float, ...]

    @property
    def width(self) -> int:
        return len(self.knots) - 1

    def fill(self, encoded: EncodedRows, out: np.ndarray) -> None:
        for piece, (start, end) in zip(out.T, pairwise(self.knots), strict=True):
            np.clip(encoded.values[self.column], start, end, out=piece)
            piece -= start


@dataclass(frozen=True)
class MissingIndicator:
    """1 where the number was blank."""

    column: str
    width = 1

    def fill(self, encoded: EncodedRows, out: np.ndarray) -> None:
        out[:, 0] = encoded.blanks.get(self.column, 0.0)


@dataclass(frozen=True)
class Seasonal:
    """One 0/1 column for each month, or each weekday, of a date."""

    column: str
    cycle: Literal["month", "weekday"]

    @property
    def names(self) -> list[str]:
        return _MONTHS if self.cycle == "month" else _WEEKDAYS

    @property
    def width(self) -> int:
        return len(self.names)

    def fill(self, encoded: EncodedRows, out: np.ndarray) -> None:
        days = np.floor(encoded.values[self.column]).astype(int)
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(int)
        # 1 January 1970 was a Thursday.
        place = months if self.cycle == "month" else days + 3
        out[:] = (place % self.width)[:, None] == np.arange(self.width)


@dataclass(frozen=True)
class Factor:
    """One side of a product: 1 at `level`, or the number, kept within `bounds`, less `centre`."""

    column: str
    level: int | None = None
    centre: float = 0.0
    bounds: tuple[float, float] | None = None

    def values(self, encoded: EncodedRows) -> np.ndarray:
        values = encoded.values[self.column]
        if self.level is not None:
            return values == self.level
        return (np.clip(values, *self.bounds) if self.bounds else values) - self.centre


@dataclass(frozen=True)
class Interaction:
    """An interaction: the effect of one column depends on the other."""

    left: Factor
    right: Factor
    width = 1

    def fill(self, encoded: EncodedRows, out: np.ndarray) -> None:
        np.multiply(self.left.values(encoded), self.right.values(encoded), out=out[:, 0])


@dataclass(frozen=True)
class OneHot:
    """One 0/1 column for each level. In a trained model the first has coefficient 0."""

    column: str
    width: int

    def block(self, encoded: EncodedRows) -> Categories:
        return Categories(encoded.values[self.column], self.width)


@dataclass(frozen=True)
class SparseBlock:
    """One sparse column for each word or svmlight feature."""

    column: str
    width: int

    def block(self, encoded: EncodedRows) -> Any:
        return encoded.values[self.column]


DenseTerm = Linear | Spline | Seasonal | MissingIndicator | Interaction
Term = DenseTerm | OneHot | SparseBlock


def columns_of(term: Term) -> tuple[str, ...]:
    """The table columns that a term reads."""
    return (
        (term.left.column, term.right.column) if isinstance(term, Interaction) else (term.column,)
    )
