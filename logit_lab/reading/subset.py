"""Some of a table's rows, as a table."""

from dataclasses import replace

import numpy as np

from logit_lab.reading.table import Table


def rows_of(table: Table, rows: np.ndarray) -> Table:
    """The rows at these positions, which keep their row numbers."""
    return replace(
        table,
        columns={name: column.take(rows) for name, column in table.columns.items()},
        row_numbers=table.row_numbers[rows],
        sparse=table.sparse and replace(table.sparse, matrix=table.sparse.matrix[rows]),
    )
