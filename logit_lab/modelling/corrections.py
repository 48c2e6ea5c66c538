"""Labels that the user gave or changed in review, laid over a table's own."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.preparation import with_column
from logit_lab.reading import Column, Table
from logit_lab.reading.arrow import strings


@dataclass(frozen=True)
class Correction:
    """A label for one cell. `row` is the number that a spreadsheet gives it."""

    column: str
    row: int
    label: str


def as_filed(table: Table) -> Table:
    """The table as its file has it, with no correction."""
    return table.original or table


def corrected(table: Table, corrections: Iterable[Correction]) -> Table:
    """The file's table with these labels. Raises LookupError for a cell that it does not have."""
    filed, cells = as_filed(table), dict[str, list[str]]()
    for each in corrections:
        if each.column not in cells:
            cells[each.column] = filed.columns[each.column].text().to_pylist()
        cells[each.column][np.flatnonzero(filed.row_numbers == each.row)[0]] = each.label
    table = filed
    for name, texts in cells.items():
        new = Column.coded(name, strings(texts))
        column = replace(filed.columns[name], spellings=new.spellings, codes=new.codes)
        table = with_column(replace(table, original=filed), column)
    return table


def with_label(
    corrections: Iterable[Correction], column: str, row: int, label: str | None
) -> tuple[Correction, ...]:
    """The corrections with this cell's last, or with none for it if `label` is None."""
    others = tuple(each for each in corrections if (each.column, each.row) != (column, row))
    return (*others, Correction(column, row, label)) if label else others


def can_correct(outcome: Outcome, table: Table) -> bool:
    """Whether the outcome is a label in a column of the file, and no quantity or derived one."""
    return bool(outcome.keys) and outcome.name in as_filed(table).columns
