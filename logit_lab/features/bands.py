"""A number cut into bands: the term of a points score."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from logit_lab.columns.formats import PERCENT
from logit_lab.columns.typed import in_words
from logit_lab.features.encoders import NumberEncoder
from logit_lab.features.factors import InBand
from logit_lab.features.rows import EncodedRows, Inputs
from logit_lab.features.terms import DesignColumn, Term


@dataclass(frozen=True)
class StepFunction(Term):
    """One 0/1 column for each band of a number. A value on an edge is in the band above it.

    In a trained model the first band has coefficient 0.
    """

    column: str
    edges: tuple[float, ...]

    @property
    def width(self) -> int:
        return len(self.edges) + 1

    def factors(self, index: int) -> tuple[InBand]:
        ends = (None, *self.edges, None)
        return (InBand(self.column, ends[index], ends[index + 1]),)

    def band_of(self, values: np.ndarray) -> np.ndarray:
        """Each value's band, counted from 0."""
        return np.searchsorted(self.edges, values, side="right")

    def labels(self, inputs: Inputs) -> list[str]:
        """The bands in words, with every digit of their edges."""
        input = inputs[self.column]
        assert isinstance(input, NumberEncoder)
        if not self.edges:
            return ["any value"]
        if self.edges == (1,) and {input.low, *input.edges, input.high} == {0, 1}:
            return ["0", "1"]
        is_spelled = input.format.notation == "time" or input.format.unit == PERCENT
        edges = [in_words(x, input.format) if is_spelled else f"{x:,.15g}" for x in self.edges]
        between = (f"{low} to under {high}" for low, high in pairwise(edges))
        return [f"under {edges[0]}", *between, f"{edges[-1]} or more"]

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        first, *rest = self.labels(inputs)
        reference = DesignColumn(self, self.column, first, f"{self.column}: {first}", True)
        return [reference, *map(self._at_level, rest)]

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        out[:] = self.band_of(rows.values[self.column])[:, None] == np.arange(self.width)
