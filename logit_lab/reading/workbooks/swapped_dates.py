"""Mends dates that a spreadsheet half converted.

Given day-first text, a month-first spreadsheet stores 06/09/2023 as 9 June and leaves 22/03/2023
as text, and the other way round. So no stored date is past the 12th, and all the text is.
"""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from logit_lab.findings import Finding, counted, quoted
from logit_lab.reading.arrow import matches, to_numpy, where
from logit_lab.reading.column import Column
from logit_lab.reading.values import respelled

_STORED = r"^\d{4}-\d\d-(?P<day>\d\d)(?: |$)"
_TYPED = r"^ *(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?:\d\d|\d{4})(?: |$)"
# Five real dates all fall on or before the 12th once in a hundred times.
_ENOUGH_DATES = 5


def mend_swapped_dates(column: Column) -> tuple[Column, list[Finding]]:
    """The column with day and month put back, if they were evidently swapped, and what to say."""
    if not matches(column.spellings[:1000], _STORED).any():
        return column, []
    stored, typed = (matches(column.spellings, pattern) for pattern in (_STORED, _TYPED))
    if not typed.any():
        return column, []
    [days] = _fields(column, stored, _STORED)
    months, typed_days = sorted(_fields(column, typed, _TYPED), key=np.max)
    swappable = days.max() <= 12 and months.max() <= 12 < typed_days.min()
    n_stored, name = column.count(stored), quoted(column.name)
    if not swappable or column.count(typed) < n_stored / 10:
        return column, []
    if len(days) >= _ENOUGH_DATES and np.isin(days, months).mean() > 0.5:
        rows = np.flatnonzero(column.spread(stored))
        mended = respelled(column, lambda d: f"{d[:4]}-{d[8:10]}-{d[5:7]}{d[10:]}", rows)
        mended = replace(mended, date_order=None)  # the text's order is the user's
        message = (
            f"The spreadsheet had swapped day and month in {counted(n_stored, 'date')} of {name}, "
            f"and left the others as text. They were put back: {column.cell(rows[0])[:10]} is "
            f"read as {mended.cell(rows[0])[:10]}."
        )
        return mended, [Finding("swapped-dates", "info", message)]
    message = (
        f"{name} mixes dates with text that looks like dates, so the spreadsheet may have swapped "
        f"day and month in {counted(n_stored, 'date')}. Check them, or use the file that the "
        "workbook was made from."
    )
    return column, [Finding("swapped-dates", "warning", message)]


def _fields(column: Column, chosen: np.ndarray, pattern: str) -> list[np.ndarray]:
    parts = pc.extract_regex(where(column.spellings, chosen), pattern)
    return [to_numpy(part.cast("int32")) for part in parts.flatten()]
