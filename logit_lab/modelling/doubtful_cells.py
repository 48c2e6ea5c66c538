"""New cells that could be read in two ways, settled by the column's training range."""

from dataclasses import replace

import numpy as np

from logit_lab.columns.formats import PERCENT, ColumnFormat
from logit_lab.columns.parsing import quantities
from logit_lab.columns.percentages import IN_POINTS, least_points, lost_signs
from logit_lab.features.encoders import ColumnEncoder, NumberEncoder
from logit_lab.reading import Table


def format_for(table: Table, input: ColumnEncoder) -> ColumnFormat:
    """The format in which to read a model's input from this table."""
    format, column = input.format, table.find(input.name)
    # A few rows with semicolons may hold only cells such as `20,133`, which suit either mark.
    is_open = format.kind == "number" and format.inferred and table.layout.separator == ";"
    if not (isinstance(input, NumberEncoder) and column and (is_open or format.unit == PERCENT)):
        return format
    found, (low, high) = quantities(table, column, format), input.plausible([])
    if is_open and found.alternative is not None:
        mark, others = found.alternative
        own, other = (np.count_nonzero((low <= x) & (x <= high)) for x in (found.values, others))
        if other > own:
            format = replace(format, decimal=mark, inferred=False)
    least = least_points(input.low, input.high)
    if format.unit == PERCENT and lost_signs(
        quantities(table, column, format).values, column, least
    ):
        format = replace(format, unit=IN_POINTS)
    return format
