"""From the bytes of a file to a Table of its cells."""

from logit_lab.reading.read import read_table
from logit_lab.reading.table import Column, ReadOptions, Table, table_from_cells

__all__ = ["Column", "ReadOptions", "Table", "read_table", "table_from_cells"]
