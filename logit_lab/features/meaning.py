"""A sentence embedding as part of an equation: which one it is, and its term."""

from dataclasses import dataclass

import numpy as np

from logit_lab.columns.formats import Words
from logit_lab.embedding.runtime import embedder
from logit_lab.features.factors import Coordinate, Factor
from logit_lab.features.rows import EncodedRows, Inputs
from logit_lab.features.terms import BlockTerm, DesignColumn
from logit_lab.findings import InputError, quoted

# Unit vectors of sentences lie close together, so their coefficients need more room than words'.
_ROOM = 3.0


@dataclass(frozen=True)
class Embedding:
    """The embedding that a model was trained with. It is only ever compared with the one here."""

    name: str
    checksum: str
    size: int

    @classmethod
    def installed(cls) -> "Embedding":
        """That of this installation. Raises InputError if there is none."""
        own = embedder()
        return cls(own.name, own.checksum, own.size)

    def vectors(self, column: Words) -> np.ndarray:
        """A vector for each row. Raises InputError unless this very embedding is installed."""
        own = embedder()
        if (own.checksum, own.size) != (self.checksum, self.size):
            raise InputError(
                f"The model reads text with the language model {quoted(self.name)}, and the files "
                f"of {quoted(own.name)}, which is installed here, are other ones. Train it again."
            )
        return own.vectors(column.cells, column.rows)


class Meaning(BlockTerm):
    """One column for each coordinate of a text's embedding."""

    def factors(self, index: int) -> tuple[Factor, ...]:
        return (Coordinate(self.column, index),)

    def describe(self, inputs: Inputs) -> list[DesignColumn]:
        return [self._at_level(f"meaning {index + 1}") for index in range(self.size)]

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        out[:] = rows.embeddings.get(self.column, 0.0)

    def prior_scale(self, rows: EncodedRows) -> np.ndarray:
        return np.full(self.size, 1 / _ROOM)
