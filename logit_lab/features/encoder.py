"""Column encoders and terms together: from encoded rows to a design, with names."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

import numpy as np

from logit_core import Design
from logit_lab.features.factors import Factor
from logit_lab.features.rows import EncodedRows, Inputs
from logit_lab.features.terms import CHUNK_ROWS, DesignColumn, OneHot, Surface, Term
from logit_lab.findings import InputError
from logit_lab.limits import MAX_DESIGN_CELLS

T = TypeVar("T", bound=Term)


class Encoder:
    """The right-hand side of an equation. `spans` gives each term's columns of the design."""

    def __init__(self, inputs: Inputs, terms: Iterable[Term]) -> None:
        self.inputs = dict(inputs)
        # Dense terms come first, so that they share one array.
        self.terms = tuple(sorted(terms, key=lambda term: not term.is_dense))
        ends = np.cumsum([term.width for term in self.terms], dtype=int).tolist()
        self.spans = {t: slice(end - t.width, end) for t, end in zip(self.terms, ends, strict=True)}
        self.width = ends[-1] if ends else 0

    def design(self, rows: EncodedRows, single: bool = False) -> Design:
        """The design matrix. With `single`, its dense columns are stored in single precision."""
        dense = [term for term in self.terms if term.is_dense]
        width = sum(term.width for term in dense)
        if rows.n * width > MAX_DESIGN_CELLS:
            raise InputError(
                f"{rows.n:,} rows by {width:,} number columns is more than fits in memory: the "
                f"limit is {MAX_DESIGN_CELLS:,} cells. Use fewer rows or columns."
            )
        array = np.empty((rows.n, width), np.float32 if single else float, order="F")
        for term in dense:
            own = array[:, self.spans[term]]
            if single and term.width > 1:
                for chunk, part in rows.chunks(term.sources, CHUNK_ROWS):
                    own[chunk] = term.block(part)
            elif single:
                own[:] = term.block(rows)
            else:
                term.fill(rows, own)
        return Design(array, *(term.block(rows) for term in self.terms[len(dense) :]))

    def times(self, rows: EncodedRows, coefficients: np.ndarray) -> np.ndarray:
        """The design times `coefficients`, without holding the many columns of surfaces."""
        if not (surfaces := self.terms_of(Surface)):
            return self.design(rows).times(coefficients)
        rest = Encoder(self.inputs, (term for term in self.terms if term not in surfaces))
        own = np.delete(coefficients, np.r_[tuple(self.spans[term] for term in surfaces)], axis=0)
        parts = (term.times(rows, coefficients[self.spans[term]]) for term in surfaces)
        return sum(parts, rest.design(rows).times(own))

    def terms_of(self, kind: type[T], column: str | None = None) -> list[T]:
        """The terms of one class: all, or those that read `column`."""
        return [term for term in self._by_source.get(column, ()) if isinstance(term, kind)]

    @cached_property
    def _by_source(self) -> dict[str | None, list[Term]]:
        found: dict[str | None, list[Term]] = {}
        for term in self.terms:
            for column in {None, *term.sources}:
                found.setdefault(column, []).append(term)
        return found

    def factors(self, index: int) -> tuple[Factor, ...]:
        """The primitives whose product is one column of the design."""
        term = next(term for term, span in self.spans.items() if index < span.stop)
        return term.factors(index - self.spans[term].start)

    def by_column(self, values: Mapping[Term, float]) -> np.ndarray:
        """Each term's value, repeated for its columns of the design."""
        return np.repeat([values[t] for t in self.terms], [t.width for t in self.terms])

    @cached_property
    def references(self) -> np.ndarray:
        """Which columns of the design are the reference levels of categories."""
        return np.isin(np.arange(self.width), [self.spans[t].start for t in self.terms_of(OneHot)])

    @cached_property
    def columns(self) -> list[DesignColumn]:
        return [column for term in self.terms for column in term.describe(self.inputs)]

    @cached_property
    def reading_order(self) -> list[int]:
        """The design's columns in the order of the table's, with interactions last."""
        place = {name: i for i, name in enumerate(self.inputs)}
        return sorted(range(self.width), key=lambda i: place.get(self.columns[i].column, np.inf))
