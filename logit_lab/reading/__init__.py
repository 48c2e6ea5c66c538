"""From the bytes of a file to a Table of its cells."""

from logit_lab.reading.column import Column
from logit_lab.reading.names import name_key
from logit_lab.reading.read import read_table
from logit_lab.reading.table import ReadOptions, Table, table_from_cells

__all__ = ["Column", "ReadOptions", "Table", "name_key", "read_table", "table_from_cells"]
