"""Classifying the rows of a new table, with a note wherever a cell needed a rule."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_lab.columns import Labels, Numbers
from logit_lab.columns.parsed import (
    SPARSE_FEATURES,
    ParsedColumn,
    is_readable,
    parse_columns,
    take,
)
from logit_lab.features.encoder import shown
from logit_lab.features.encoders import (
    BLANK,
    OTHER,
    CategoryEncoder,
    ColumnEncoder,
    ItemsEncoder,
    NumberEncoder,
)
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Spline
from logit_lab.findings import InputError, listed, quoted
from logit_lab.modelling.model import Model, classify
from logit_lab.reading import Table
from logit_lab.reading.subset import rows_of


@dataclass(frozen=True, eq=False)
class Scored:
    """One entry for each of the table's rows, in order."""

    model: Model
    table: Table
    columns: Mapping[str, ParsedColumn]
    encoded: EncodedRows
    probabilities: np.ndarray

    @property
    def predicted(self) -> np.ndarray:
        return classify(self.probabilities, self.model.cutoff)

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
            for rows, rule in _rules_used(self.model, input, self.columns[name], self.encoded):
                notes[rows] += np.where(notes[rows] == "", f"{name}: ", f"; {name}: ") + rule
        return notes


def needed_columns(model: Model) -> tuple[str, ...]:
    return tuple(model.encoder.inputs)


def missing_columns(model: Model, table: Table) -> list[str]:
    inputs = model.encoder.inputs
    return [name for name, input in inputs.items() if not is_readable(table, input.format)]


def score(model: Model, table: Table) -> Scored:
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
    encoded = EncodedRows.prepare(inputs, columns, table.n_rows)
    return Scored(model, table, columns, encoded, model.probabilities(encoded))


def known_outcomes(model: Model, table: Table) -> np.ndarray:
    """Each row's true class, or -1 where the table does not give one of the model's classes."""
    if table.find(model.outcome.name) is None:
        return np.full(table.n_rows, -1)
    return model.outcome.codes(table)


def _rules_used(
    model: Model, input: ColumnEncoder, values: ParsedColumn, encoded: EncodedRows
) -> Iterator[tuple[np.ndarray, np.ndarray | str]]:
    """Row numbers, and what was done with their cells: one text for all, or one for each."""
    if isinstance(input, NumberEncoder) and isinstance(values, Numbers):
        usual = f"scored as the usual value, {shown(input, input.typical)}"
        yield np.flatnonzero(np.isnan(values.values) & ~values.unreadable), f"blank, {usual}"
        yield np.flatnonzero(values.unreadable), f"not a {input.format.kind}, {usual}"
        low, high = input.plausible
        far = (values.values < low) | (values.values > high)
        name = input.format.name
        curved = any(isinstance(t, Spline) and t.column == name for t in model.encoder.terms)
        rule = "scored as its nearer end" if curved else "scored by extending the trend"
        span = f"{shown(input, input.low)} to {shown(input, input.high)}"
        yield np.flatnonzero(far), f"far outside the training range ({span}), {rule}"
    elif isinstance(input, CategoryEncoder) and isinstance(values, Labels):
        yield np.flatnonzero(values.codes < 0), f"blank, scored {_stand_in(input, BLANK)}"
        rows, rule = np.flatnonzero(input.unknown(values)), _stand_in(input, OTHER)
        texts = [f"{quoted(x)} is {input.unknown_word}, scored {rule}" for x in values.labels]
        yield rows, np.array(texts, dtype=object)[values.codes[rows]]
    elif isinstance(input, ItemsEncoder):
        empty = np.diff(encoded.values[input.format.name].indptr) == 0
        what = "word" if input.is_text else "feature"
        yield np.flatnonzero(empty), f"no {what} known from training, scored without any"


def _stand_in(input: CategoryEncoder, kind: str) -> str:
    level = input.levels[input.stand_in(kind)]
    has_rare = input.shares[input.stand_in(kind)] > 0
    other = "like the rare categories in training" if has_rare else "as an average category"
    named = {OTHER: other, BLANK: "like the blanks in training"}
    return named.get(level, f"as the commonest category, {quoted(level)}")


def unlabelled_rows(model: Model, table: Table) -> np.ndarray:
    """The positions of the training file's rows whose outcome is blank."""
    return np.flatnonzero(model.outcome.unlabelled(table))
