"""The Encoder: inputs and terms together, from typed columns to a design, with names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from logit_core import Design
from logit_lab.features.encoders import BLANK, CategoryEncoder, ColumnEncoder, ItemsEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import (
    DenseTerm,
    Factor,
    Interaction,
    MissingIndicator,
    OneHot,
    Seasonal,
    SparseBlock,
    Spline,
    Term,
)
from logit_lab.findings import InputError
from logit_lab.limits import MAX_DESIGN_CELLS


@dataclass(frozen=True)
class DesignColumn:
    """One column of the design, and so one coefficient. `name` reads like "city: Rome vs Oslo"."""

    term: Term
    column: str
    level: str | None
    name: str
    is_reference: bool = False


class Encoder:
    def __init__(self, inputs: Mapping[str, ColumnEncoder], terms: Iterable[Term]) -> None:
        self.inputs = dict(inputs)
        # Dense terms come first, so that they share one array.
        self.terms = tuple(sorted(terms, key=lambda term: not isinstance(term, DenseTerm)))
        ends = np.cumsum([term.width for term in self.terms], dtype=int).tolist()
        self.spans = {t: slice(end - t.width, end) for t, end in zip(self.terms, ends, strict=True)}
        self.width = ends[-1] if ends else 0

    def design(self, encoded: EncodedRows) -> Design:
        dense = [term for term in self.terms if isinstance(term, DenseTerm)]
        width = sum(term.width for term in dense)
        if encoded.n * width > MAX_DESIGN_CELLS:
            raise InputError(
                f"{encoded.n:,} rows by {width:,} number columns is more than fits in memory: the "
                f"limit is {MAX_DESIGN_CELLS:,} cells. Use fewer rows or columns."
            )
        array = np.empty((encoded.n, width), order="F")
        for term in dense:
            term.fill(encoded, array[:, self.spans[term]])
        return Design(
            array, *(t.block(encoded) for t in self.terms if isinstance(t, OneHot | SparseBlock))
        )

    @cached_property
    def references(self) -> np.ndarray:
        """Which columns of the design are the reference levels of categories."""
        firsts = [span.start for term, span in self.spans.items() if isinstance(term, OneHot)]
        return np.isin(np.arange(self.width), firsts)

    @cached_property
    def columns(self) -> list[DesignColumn]:
        return [slot for term in self.terms for slot in self._slots(term)]

    @cached_property
    def reading_order(self) -> list[int]:
        """Slot numbers in the order of the table's columns, with interactions last."""
        position = {name: i for i, name in enumerate(self.inputs)}
        return sorted(
            range(self.width), key=lambda i: position.get(self.columns[i].column, len(position))
        )

    def _slots(self, term: Term) -> list[DesignColumn]:
        if isinstance(term, Interaction):
            sides = (term.left, term.right)
            levels = [self._level(side) for side in sides if side.level is not None]
            column = " × ".join(side.column for side in sides)
            name = " × ".join(self._factor_name(side) for side in sides)
            return [DesignColumn(term, column, " × ".join(levels) or None, name)]
        column, input = term.column, self.inputs[term.column]
        if isinstance(input, CategoryEncoder):
            first, *rest = input.levels
            others = (DesignColumn(term, column, x, f"{column}: {x} vs {first}") for x in rest)
            return [
                DesignColumn(term, column, first, f"{column}: {first}", is_reference=True),
                *others,
            ]
        if isinstance(input, ItemsEncoder):
            if input.is_text:
                return [
                    DesignColumn(term, column, word, f"{column}: “{word}”") for word in input.keys
                ]
            return [
                DesignColumn(term, name, None, name)
                for name in map(input.name_of, range(term.width))
            ]
        if isinstance(term, Spline):
            knots = [shown(input, knot) for knot in term.knots]
            pieces = (f"{low} to {high}" for low, high in pairwise(knots))
            return [
                DesignColumn(term, column, piece, f"{column}: from {piece}") for piece in pieces
            ]
        if isinstance(term, Seasonal):
            return [DesignColumn(term, column, name, f"{column}: {name}") for name in term.names]
        if isinstance(term, MissingIndicator):
            return [DesignColumn(term, column, BLANK, f"{column}: {BLANK}")]
        return [DesignColumn(term, column, None, column)]

    def _level(self, factor: Factor) -> str:
        return shown(self.inputs[factor.column], factor.level or 0)

    def _factor_name(self, factor: Factor) -> str:
        if factor.level is not None:
            return f"{factor.column}: {self._level(factor)}"
        if not factor.centre:
            return factor.column
        centre = shown(self.inputs[factor.column], factor.centre)
        return f"({factor.column} − {centre})".replace("− -", "+ ")


def shown(input: ColumnEncoder, value: float) -> str:
    """A prepared value as the user would write it: a level's label, a date or a short number."""
    if isinstance(input, CategoryEncoder):
        return input.levels[int(value)]
    if input.format.kind == "date":
        return date_text(value)
    value += 0.0  # no "-0"
    return f"{value:,.0f}" if 10_000 <= abs(value) < 1e15 else f"{value:.5g}"


def date_text(days: float) -> str:
    return str(np.datetime64(int(np.floor(days)), "D"))
