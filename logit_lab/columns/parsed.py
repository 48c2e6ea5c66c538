"""The typed values of a table's columns, before anything is learned from them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from logit_lab.columns import ColumnFormat, Labels, Numbers, Texts, parse
from logit_lab.columns.formats import Items as Items
from logit_lab.columns.formats import Words
from logit_lab.columns.parsing import column_of
from logit_lab.columns.words import split_tokens, word_matrix
from logit_lab.reading import Table

# Stands for all the features of an svmlight file too wide to list column by column.
SPARSE_FEATURES = ColumnFormat("features", "number")


ParsedColumn = Numbers | Labels | Items


def is_wide(table: Table) -> bool:
    """Whether the table's features are held only as one sparse block."""
    return table.sparse is not None and len(table.sparse.indices) >= len(table.columns)


def is_readable(table: Table, format: ColumnFormat) -> bool:
    """Whether the table has the column."""
    return (
        table.sparse is not None
        if format == SPARSE_FEATURES
        else table.find(format.name) is not None
    )


def parse_columns(table: Table, formats: Iterable[ColumnFormat]) -> dict[str, ParsedColumn]:
    """Each format's column, by name."""
    return {format.name: _read_column(table, format) for format in formats}


def _read_column(table: Table, format: ColumnFormat) -> ParsedColumn:
    if format == SPARSE_FEATURES and table.sparse is not None:
        return Items(table.sparse.matrix, np.asarray(table.sparse.indices))
    parsed = parse(table, format)
    if isinstance(parsed, Texts):
        cells, rows = column_of(table, format.name), np.arange(table.n_rows)
        return Words(*word_matrix(parsed.values, split_tokens), cells=cells, rows=rows)
    return parsed


def as_numbers(table: Table, format: ColumnFormat) -> Numbers:
    """The column read as numbers, whatever its kind."""
    numbers = parse(table, replace(format, kind="number"))
    assert isinstance(numbers, Numbers)
    return numbers


def as_labels(table: Table, format: ColumnFormat) -> Labels:
    """The column read as a category, whatever its kind."""
    labels = parse(table, replace(format, kind="category"))
    assert isinstance(labels, Labels)
    return labels


def tally(codes: np.ndarray, size: int) -> np.ndarray:
    """The number of rows with each code from 0 to `size` − 1. Blanks, at −1, are not counted."""
    return np.bincount(codes + 1, minlength=size + 1)[1:]


def take(values: ParsedColumn, rows: np.ndarray) -> ParsedColumn:
    """The rows at these positions."""
    match values:
        case Numbers():
            censored = None if values.censored is None else values.censored[rows]
            return Numbers(values.values[rows], values.unreadable[rows], censored)
        case Labels():
            return replace(values, codes=values.codes[rows])
        case Words():
            return replace(values, matrix=values.matrix[rows], rows=values.rows[rows])
    return replace(values, matrix=values.matrix[rows])


def blanks(values: ParsedColumn) -> np.ndarray:
    """Which rows have no value. A row with no words or features is not blank, only empty."""
    match values:
        case Numbers():
            return np.isnan(values.values)
        case Labels():
            return values.codes < 0
    return np.zeros(values.matrix.shape[0], dtype=bool)
