"""What the rest of the program may ask of any kind of column."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from logit_lab.columns import ColumnFormat
from logit_lab.features.factors import Clip, Indicator
from logit_lab.features.terms import Term
from logit_lab.findings import InputError, quoted

# Fewer rows than this say too little for a level, or a blank, to get its own coefficient.
MIN_LEVEL_ROWS = 5
# Row positions, and what was done with their cells: one text for all, or one for each.
Notes = Iterator[tuple[np.ndarray, np.ndarray | str]]


@dataclass(frozen=True)
class LevelOptions:
    """Levels of under `min_rows` rows are pooled. `reference` names a label."""

    reference: str | None = None
    min_rows: int = 0
    is_penalised: bool = False
    is_group: bool = False


@dataclass(frozen=True)
class ColumnEncoder(ABC):
    """What a model learned about one column: how to fill, pool and code it; its usual values."""

    format: ColumnFormat

    @property
    def name(self) -> str:
        return self.format.name

    @property
    def kind(self) -> str:
        return self.format.kind

    @abstractmethod
    def transform(self, column: Any) -> Any:
        """The parsed column as terms read it, with no blank left."""

    @abstractmethod
    def typical_row(self) -> Any:
        """What `transform` gives for one row of the usual value."""

    @abstractmethod
    def show(self, value: float) -> str:
        """An encoded value as the user would write it."""

    @abstractmethod
    def main_terms(self, n_rows: int) -> list[Term]:
        """The terms that the column always has."""

    @abstractmethod
    def drift_bins(self, column: Any, encoded: Any) -> tuple[np.ndarray, np.ndarray]:
        """The bins' training shares, and each new row's bin. The last holds blanks or unknowns."""

    @abstractmethod
    def notes(self, column: Any, encoded: Any, terms: list[Term]) -> Notes:
        """The new rows whose cells needed a rule, given the column's `terms`."""

    @abstractmethod
    def is_sound(self) -> bool:
        """Whether the fields fit together, as those of an edited file may not."""

    def embed(self, column: Any) -> np.ndarray | None:
        """The rows' sentence embeddings, if the column is read by meaning."""
        return None

    def interaction_factors(self) -> list[Indicator | Clip]:
        """What a requested interaction multiplies: uncentred, as in R."""
        raise InputError(
            f"Only numbers, dates and categories can interact, and {quoted(self.name)} is none."
        )
