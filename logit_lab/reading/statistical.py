"""SPSS and Stata files."""

from dataclasses import replace
from io import BytesIO
from typing import Any

from logit_lab.reading.assemble import assemble
from logit_lab.reading.column import cell_text, column_from_values
from logit_lab.reading.header import Header
from logit_lab.reading.request import Request
from logit_lab.reading.table import ReadOptions, Table


def read_statistical(format: str, data: bytes, request: Request) -> Table:
    """The Table in an "spss" or "stata" file, with value labels in place of codes."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if format == "spss" else pyreadstat.read_dta
    with request.opening("an SPSS file" if format == "spss" else "a Stata file"):
        _, about = read(BytesIO(data), metadataonly=True, output_format="dict")
        request.check_shape(about.number_rows or 0, about.number_columns)
        variables, about = read(BytesIO(data), output_format="dict")
    columns = []
    for name, values in variables.items():
        labels = about.variable_value_labels.get(name, {})
        # Labels on only some values, such as the ends of a scale, leave it a column of numbers.
        if labels and all(value in labels or not cell_text(value) for value in set(values)):
            values = [labels.get(value) for value in values]
        columns.append(column_from_values(values))
    request = replace(request, options=ReadOptions(keep_total_row=True))
    header = Header([name or "" for name in variables], 1, 0, [])
    return replace(assemble(columns, header, ReadOptions(), request), layout=ReadOptions(format))
