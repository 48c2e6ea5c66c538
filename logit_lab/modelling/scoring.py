"""Classifying the rows of a new table, with a note wherever a cell needed a rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_lab.columns.parsed import (
    SPARSE_FEATURES,
    ParsedColumn,
    is_readable,
    parse_columns,
    take,
)
from logit_lab.features.rows import EncodedRows
from logit_lab.findings import InputError, listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.reading import Table
from logit_lab.reading.subset import rows_of


@dataclass(frozen=True, eq=False)
class Scored:
    """A model's probabilities for each of the table's rows, in order."""

    model: Model
    table: Table
    columns: Mapping[str, ParsedColumn]
    encoded: EncodedRows
    probabilities: np.ndarray

    @property
    def predicted(self) -> np.ndarray:
        return self.model.family.classify(self.probabilities, self.model.cutoff)

    def take(self, rows: np.ndarray) -> "Scored":
        columns = {name: take(values, rows) for name, values in self.columns.items()}
        table, encoded = rows_of(self.table, rows), self.encoded.take(rows)
        return Scored(self.model, table, columns, encoded, self.probabilities[rows])

    @cached_property
    def ranking(self) -> np.ndarray:
        """Row positions, likeliest first; with three or more classes, surest first."""
        two = self.model.outcome.positive is not None
        return np.argsort(
            -(self.probabilities[:, 1] if two else self.probabilities.max(axis=1)), kind="stable"
        )

    @cached_property
    def notes(self) -> np.ndarray:
        notes = np.full(self.encoded.n, "", dtype=object)
        for name, input in self.model.encoder.inputs.items():
            own = self.model.active_terms[name]
            for rows, rule in input.notes(self.columns[name], self.encoded.values[name], own):
                notes[rows] += np.where(notes[rows] == "", f"{name}: ", f"; {name}: ") + rule
        return notes


def needed_columns(model: Model) -> tuple[str, ...]:
    """The names of the columns that a model reads."""
    return tuple(model.encoder.inputs)


def missing_columns(model: Model, table: Table) -> list[str]:
    """Those of the model's columns that a table lacks."""
    inputs = model.encoder.inputs
    return [name for name, input in inputs.items() if not is_readable(table, input.format)]


def score(model: Model, table: Table) -> Scored:
    """Apply a model to every row of a table. Raises InputError if a column is missing."""
    inputs = model.encoder.inputs
    if missing := missing_columns(model, table):
        if inputs[missing[0]].format == SPARSE_FEATURES:
            raise InputError(
                f"The model needs an svmlight file, and {quoted(table.name)} is not one."
            )
        raise InputError(
            f"{quoted(table.name)} has no column {listed([quoted(name) for name in missing])}, "
            "which the model needs. "
            + (
                "It has no row of column names: add one, as in the training file."
                if table.layout.header_row == 0
                else f"Its columns are {listed([quoted(n) for n in table.columns], 8)}."
            )
        )
    columns = parse_columns(table, (input.format for input in inputs.values()))
    encoded = EncodedRows.of(inputs, columns, table.n_rows)
    return Scored(model, table, columns, encoded, model.probabilities(encoded))


def known_outcomes(model: Model, table: Table) -> np.ndarray:
    """Each row's true class, or -1 where the table does not give one of the model's classes."""
    if table.find(model.outcome.name) is None:
        return np.full(table.n_rows, -1)
    return model.outcome.codes(table)


def unlabelled_rows(model: Model, table: Table) -> np.ndarray:
    """The positions of the training file's rows whose outcome is blank."""
    return np.flatnonzero(model.outcome.unlabelled(table))
