"""The terms of a logistic equation. Each turns encoded rows into columns of the design."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any

import numpy as np

from logit_core import Categories, Design
from logit_lab.features.factors import (
    CYCLES,
    Clip,
    Cycle,
    Factor,
    InCycle,
    Indicator,
    IsBlank,
    ItemValue,
)
from logit_lab.features.rows import EncodedRows, Inputs
from logit_lab.features.sample import spread

BLANK = "(blank)"
# Rows at a time, for columns that are needed only on the way to others.
CHUNK_ROWS = 8_192


@dataclass(frozen=True)
class DesignColumn:
    """One column of the design, and so one coefficient. `name` reads like "city: Rome vs Oslo"."""

    term: "Term"
    column: str
    level: str | None
    name: str
    is_reference: bool = False


class Term(ABC):
    """A group of design columns that enter and leave a model together.

    A dense term can `fill` its part of one shared array. Any other gives a `block` of its own.
    """

    column: str
    is_dense = True

    @property
    def width(self) -> int:
        return 1

    @property
    def sources(self) -> tuple[str, ...]:
        """The table columns that the term reads."""
        return (self.column,)

    @property
    def prior_group(self) -> str:
        """The name of the terms whose ridge strengths are pulled together."""
        return type(self).__name__

    @abstractmethod
    def factors(self, index: int) -> tuple[Factor, ...]:
        """The primitives whose product is the term's column at `index`."""

    @abstractmethod
    def describe(self, inputs: Inputs) -> list[DesignColumn]: ...

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        raise NotImplementedError

    def block(self, rows: EncodedRows) -> Any:
        """The term's columns, in a form that `Design` takes."""
        columns = np.empty((rows.n, self.width), order="F")
        self.fill(rows, columns)
        return columns

    def times(self, rows: EncodedRows, coefficients: np.ndarray) -> np.ndarray:
        """The term's part of the scores (n, k), given its own coefficients (width, k)."""
        return Design(self.block(rows)).times(coefficients)

    def prior_scale(self, rows: EncodedRows) -> np.ndarray:
        """For each column, the change whose effect the penalty shrinks: units must not matter."""
        return np.ones(self.width)

    def _at_level(self, level: str, name: str | None = None) -> DesignColumn:
        return DesignColumn(self, self.column, level, f"{self.column}: {name or level}")


@dataclass(frozen=True)
class Linear(Term):
    """The number itself, held within `bounds` if it has any. A column has one such term."""

    column: str
    bounds: tuple[float, float] | None = field(default=None, compare=False)

    def factors(self, index: int) -> tuple[Factor, ...]:
        return (Clip(self.column, 0.0, self.bounds),)

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        return [DesignColumn(self, self.column, None, self.column)]

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        Clip(self.column, 0.0, self.bounds).values(rows, out[:, 0])

    def prior_scale(self, rows: EncodedRows) -> np.ndarray:
        return np.array([spread(rows.values[self.column])])


@dataclass(frozen=True)
class Spline(Term):
    """A linear spline: a slope between each two `knots`, and level beyond the ends."""

    column: str
    knots: tuple[float, ...]

    @property
    def width(self) -> int:
        return len(self.knots) - 1

    def factors(self, index: int) -> tuple[Clip]:
        return (Clip(self.column, self.knots[index], (self.knots[index], self.knots[index + 1])),)

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        pieces = (f"{a} to {b}" for a, b in pairwise(map(inputs[self.column].show, self.knots)))
        return [self._at_level(piece, f"from {piece}") for piece in pieces]

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        knots, pieces = np.array(self.knots)[:, None], out.T
        rows.values[self.column].clip(knots[:-1], knots[1:], out=pieces)
        pieces -= knots[:-1]

    def prior_scale(self, rows: EncodedRows) -> np.ndarray:
        # Every piece may rise as far as any other, and more pieces each rise less.
        return np.diff(self.knots) * np.sqrt(self.width)


@dataclass(frozen=True)
class MissingIndicator(Term):
    """1 where the number was blank."""

    column: str

    @property
    def prior_group(self) -> str:
        return OneHot.__name__

    def factors(self, index: int) -> tuple[Factor, ...]:
        return (IsBlank(self.column),)

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        return [self._at_level(BLANK)]

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        out[:, 0] = rows.blanks.get(self.column, 0.0)


@dataclass(frozen=True)
class Seasonal(Term):
    """One 0/1 column for each month, or each weekday, of a date."""

    column: str
    cycle: Cycle

    @property
    def width(self) -> int:
        return len(CYCLES[self.cycle])

    def factors(self, index: int) -> tuple[Factor, ...]:
        return (InCycle(self.column, self.cycle, index),)

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        return list(map(self._at_level, CYCLES[self.cycle]))

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        days = np.floor(rows.values[self.column]).astype(int)
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(int)
        # 1 January 1970 was a Thursday.
        place = months if self.cycle == "month" else days + 3
        out[:] = (place % self.width)[:, None] == np.arange(self.width)


@dataclass(frozen=True)
class Interaction(Term):
    """The product of two factors: the effect of one column depends on the other."""

    left: Indicator | Clip
    right: Indicator | Clip

    @property
    def sources(self) -> tuple[str, ...]:
        return self.left.column, self.right.column

    def factors(self, index: int = 0) -> tuple[Indicator | Clip, ...]:
        return self.left, self.right

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        sides = self.factors()
        levels = [inputs[f.column].show(f.level) for f in sides if isinstance(f, Indicator)]
        name = " × ".join(side.name(inputs) for side in sides)
        return [DesignColumn(self, " × ".join(self.sources), " × ".join(levels) or None, name)]

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        np.multiply(self.left.values(rows), self.right.values(rows), out=out[:, 0])

    def prior_scale(self, rows: EncodedRows) -> np.ndarray:
        numbers = (side for side in self.factors() if isinstance(side, Clip))
        return np.prod([spread(side.values(rows)) for side in numbers], keepdims=True)


Side = tuple[Indicator | Clip, ...]


@dataclass(frozen=True)
class Surface(Term):
    """A tensor product: each of one column's ramps or levels, times each of another's.

    Two numbers give a surface. A number and a category give a curve for each level. Averaged over
    either column it is 0: ramps are centred, and levels' coefficients average to 0.
    """

    left: Side
    right: Side

    @property
    def width(self) -> int:
        return len(self.left) * len(self.right)

    @property
    def sources(self) -> tuple[str, ...]:
        return self.left[0].column, self.right[0].column

    def factors(self, index: int) -> tuple[Indicator | Clip, ...]:
        row, place = divmod(index, len(self.right))
        return self.left[row], self.right[place]

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        def part(factor: Indicator | Clip) -> str:
            show = inputs[factor.column].show
            if isinstance(factor, Indicator):
                return show(factor.level)
            return " to ".join(map(show, factor.bounds or ()))

        column = " × ".join(self.sources)
        levels = map(" × ".join, product(map(part, self.left), map(part, self.right)))
        return [DesignColumn(self, column, level, f"{column}: {level}") for level in levels]

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        right = side_values(self.right, rows)
        for row, left in enumerate(side_values(self.left, rows)):
            np.multiply(left, right, out=out.T[row * len(right) : (row + 1) * len(right)])

    def times(self, rows: EncodedRows, coefficients: np.ndarray) -> np.ndarray:
        # The sides are far narrower than their products, which need never be made.
        grid = coefficients.T.reshape(-1, len(self.left), len(self.right))
        scores = np.empty((rows.n, len(grid)))
        for chunk, own in rows.chunks(self.sources, CHUNK_ROWS):
            left, right = side_values(self.left, own), side_values(self.right, own)
            scores[chunk] = np.einsum("kln,ln->nk", grid @ right, left)
        return scores


def side_values(side: Side, rows: EncodedRows) -> np.ndarray:
    """The values (factors, rows) of one side of a surface."""
    return np.array([factor.values(rows) for factor in side], dtype=float)


@dataclass(frozen=True)
class BlockTerm(Term):
    """A term of `size` columns that are a block of their own."""

    column: str
    size: int
    is_dense = False

    @property
    def width(self) -> int:
        return self.size


class OneHot(BlockTerm):
    """One 0/1 column for each level. In a trained model the first has coefficient 0."""

    def factors(self, index: int) -> tuple[Factor, ...]:
        return (Indicator(self.column, index),)

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        first, *rest = map(inputs[self.column].show, range(self.size))
        reference = DesignColumn(self, self.column, first, f"{self.column}: {first}", True)
        return [reference, *(self._at_level(level, f"{level} vs {first}") for level in rest)]

    def block(self, rows: EncodedRows) -> Categories:
        return Categories(rows.values[self.column], self.size)


class SparseBlock(BlockTerm):
    """One sparse column for each word or svmlight feature."""

    def factors(self, index: int) -> tuple[Factor, ...]:
        return (ItemValue(self.column, index),)

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        input: Any = inputs[self.column]
        return [DesignColumn(self, *input.item_names(item)) for item in range(self.size)]

    def block(self, rows: EncodedRows) -> Any:
        return rows.values[self.column]

    def prior_scale(self, rows: EncodedRows) -> np.ndarray:
        # Sparse features share a unit as a rule, so only those that leave -1 to 1 are rescaled.
        matrix, largest = self.block(rows), np.ones(self.size)
        if matrix.nnz and np.abs(matrix.data).max() > 1:
            np.maximum.at(largest, matrix.indices, np.abs(matrix.data))
        return largest
