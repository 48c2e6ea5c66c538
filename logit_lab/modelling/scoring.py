"""Classifying the rows of a new table, with a note wherever a cell needed a rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_lab.columns import ColumnFormat
from logit_lab.columns.parsed import (
    SPARSE_FEATURES,
    ParsedColumn,
    is_readable,
    parse_columns,
    take,
)
from logit_lab.features.rows import EncodedRows
from logit_lab.findings import InputError, listed, quoted
from logit_lab.modelling.doubtful_cells import format_for
from logit_lab.modelling.model import Model
from logit_lab.modelling.preparation import condition_text, with_column
from logit_lab.modelling.steps import Filter, blanked
from logit_lab.reading import Table
from logit_lab.reading.subset import rows_of


@dataclass(frozen=True, eq=False)
class Scored:
    """A model's probabilities for each of the table's rows, in order.

    `given` is the table as it came, and `table` the same rows after the model's preparation.
    `outside` marks the rows that fail each filter that the training rows passed.
    """

    model: Model
    table: Table
    columns: Mapping[str, ParsedColumn]
    encoded: EncodedRows
    probabilities: np.ndarray
    given: Table
    outside: tuple[tuple[Filter, np.ndarray], ...]

    @property
    def predicted(self) -> np.ndarray:
        return self.model.family.classify(self.probabilities, self.model.cutoff)

    def take(self, rows: np.ndarray) -> "Scored":
        columns = {name: take(values, rows) for name, values in self.columns.items()}
        table, encoded = rows_of(self.table, rows), self.encoded.take(rows)
        given = table if self.given is self.table else rows_of(self.given, rows)
        outside = tuple((step, fails[rows]) for step, fails in self.outside)
        return Scored(self.model, table, columns, encoded, self.probabilities[rows], given, outside)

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
        for step, fails in self.outside:
            rule = f"the model learned only from rows where {condition_text(step)}"
            notes[fails] += np.where(notes[fails] == "", rule, f"; {rule}")
        return notes


def needed_columns(model: Model) -> tuple[str, ...]:
    """The names of the columns that a model reads from a file."""
    roots = (root for name in model.encoder.inputs for root in model.preparation.roots(name))
    return tuple(dict.fromkeys(roots))


def missing_columns(model: Model, table: Table) -> list[str]:
    """Those of the model's columns that a table lacks."""
    inputs = model.encoder.inputs
    return [
        name
        for name in needed_columns(model)
        if not is_readable(
            table, inputs[name].format if name in inputs else ColumnFormat(name, "id")
        )
    ]


def score(model: Model, table: Table) -> Scored:
    """Apply a model to every row of a table. Raises InputError if a column is missing."""
    inputs = model.encoder.inputs
    if missing := missing_columns(model, table):
        if any(input.format == SPARSE_FEATURES for input in inputs.values()):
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
    prepared, outside = _prepared(model, table)
    columns = parse_columns(prepared, (format_for(prepared, input) for input in inputs.values()))
    encoded = EncodedRows.of(inputs, columns, table.n_rows)
    if outside and (outcome := prepared.find(model.outcome.name)) is not None:
        # Rows of a kind that the model is not for do not test it.
        prepared = with_column(prepared, blanked(outcome, np.any([f for _, f in outside], axis=0)))
    chances = model.probabilities(encoded)
    return Scored(model, prepared, columns, encoded, chances, table, _on_predictors(model, outside))


def _prepared(model: Model, table: Table) -> tuple[Table, list[tuple[Filter, np.ndarray]]]:
    prepared, failed = model.preparation.apply(table)
    return prepared, [(step, fails) for step, fails in failed if fails.any()]


def _on_predictors(
    model: Model, outside: list[tuple[Filter, np.ndarray]]
) -> tuple[tuple[Filter, np.ndarray], ...]:
    """A filter on the outcome says nothing against a row whose outcome is not yet known."""
    own = {model.outcome.name, *model.preparation.roots(model.outcome.name)}
    return tuple((step, fails) for step, fails in outside if step.column not in own)


def known_outcomes(model: Model, table: Table) -> np.ndarray:
    """Each row's true class, or -1 where a prepared table gives none of the model's."""
    if table.find(model.outcome.name) is None:
        return np.full(table.n_rows, -1)
    return model.outcome.codes(table)


def unlabelled_rows(model: Model, table: Table) -> np.ndarray:
    """The positions of the rows that the model is for, but whose outcome is not yet known."""
    prepared, outside = _prepared(model, table)
    if prepared.find(model.outcome.name) is None:
        return np.arange(table.n_rows)
    passes = [~fails for _, fails in _on_predictors(model, outside)]
    return np.flatnonzero(np.all([model.outcome.unlabelled(prepared), *passes], axis=0))


def has_outcome(model: Model, table: Table) -> bool:
    """Whether a table has the outcome's column, or those that it is made from."""
    return all(table.find(name) is not None for name in model.preparation.roots(model.outcome.name))
