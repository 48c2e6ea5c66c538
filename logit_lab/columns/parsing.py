"""A column's cells as the values that its format asks for. Results are kept on the column."""

from dataclasses import replace

import numpy as np

from logit_lab.columns.choices import read_choices
from logit_lab.columns.formats import ColumnFormat, Items, Labels, Numbers, Texts
from logit_lab.columns.labels import Levels, read_levels
from logit_lab.columns.quantities import Quantities, read_quantities
from logit_lab.findings import InputError, quoted
from logit_lab.reading import Column, Table


def parse(table: Table, format: ColumnFormat) -> Numbers | Labels | Texts | Items:
    """A column's values under a format. The arrays are shared, and must not be changed."""
    column = column_of(table, format.name)

    def read() -> Numbers | Labels | Texts | Items:
        if format.kind == "choices":
            return read_choices(column, format)
        if format.kind == "text":
            return Texts(column.text().to_pylist())
        if format.kind in ("number", "date"):
            found = quantities(table, column, format)
            censored = None if found.censored is None else column.spread(found.censored)
            return Numbers(column.spread(found.values), column.spread(found.unreadable), censored)
        known = levels(column, format)
        return Labels(
            column.spread(known.codes), known.labels, known.keys, known.ordered, known.file_codes
        )

    return column.memoize(("parse", format), read)


def parse_rows(table: Table, format: ColumnFormat, rows: np.ndarray) -> Numbers | Labels | Items:
    """Some rows of a column that is not free text, without a pass over all the others."""
    column = column_of(table, format.name)
    spellings = rows if column.codes is None else column.codes[rows]
    if format.kind in ("number", "date"):
        found = quantities(table, column, format)
        return Numbers(found.values[spellings], found.unreadable[spellings])
    if format.kind == "choices":
        options = parse(table, format)
        assert isinstance(options, Items)
        return replace(options, matrix=options.matrix[rows])
    known = levels(column, format)
    return Labels(known.codes[spellings], known.labels, known.keys, known.ordered, known.file_codes)


def column_of(table: Table, name: str) -> Column:
    """The column of this name. Raises InputError if there is none."""
    column = table.find(name)
    if column is None:
        raise InputError(f"{quoted(table.name)} has no column {quoted(name)}.")
    return column


def quantities(table: Table, column: Column, format: ColumnFormat) -> Quantities:
    """`read_quantities`, cached under both the format asked for and the settled one."""
    found = column.memoize(("quantities", format), lambda: read_quantities(table, column, format))
    column.cache["quantities", found.format] = found
    return found


def levels(column: Column, format: ColumnFormat) -> Levels:
    """`read_levels`, cached under both the format asked for and the settled one."""
    key = ("levels", format.missing, format.value_labels or column.value_labels)
    found = column.memoize((*key, format.na_is_label), lambda: read_levels(column, format))
    column.cache[*key, found.na_is_label] = found
    return found
