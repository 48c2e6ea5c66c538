"""From the bytes of a file to a Table of its cells."""

from logit_lab.reading.column import Column
from logit_lab.reading.names import name_key
from logit_lab.reading.read import FORMATS, read_table
from logit_lab.reading.records import SEPARATORS
from logit_lab.reading.table import ReadOptions, Table, table_from_cells
from logit_lab.reading.text import ENCODINGS

__all__ = [
    "ENCODINGS",
    "FORMATS",
    "SEPARATORS",
    "Column",
    "ReadOptions",
    "Table",
    "name_key",
    "read_table",
    "table_from_cells",
]
