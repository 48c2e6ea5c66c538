"""Percentages that have lost or gained their sign since a format was settled.

`15%` is read as 0.15, so `15` for it, or it for `15`, would be a hundredfold error.
"""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from logit_lab.columns.formats import BARE, PERCENT, ColumnFormat
from logit_lab.reading import Column
from logit_lab.reading.arrow import characters, matches

_SIGN = "[%％]"
# From this size a number counts percentage points: few fractions reach 200%.
POINTS = 2
_SAMPLE = 1_000


def scale_unit(values: np.ndarray, example: str) -> str | None:
    """PERCENT for percentages, BARE for numbers too large to be fractions, or else None."""
    if "%" in example or "％" in example:
        return None if (np.abs(values) >= POINTS).any() else PERCENT
    return BARE if _are_points(values) else None


def without_signs(column: Column, format: ColumnFormat) -> Column:
    """Where bare numbers are expected, `15%` is 15."""
    cells = column.spellings
    if format.unit != BARE or not any(s.encode() in bytes(characters(cells)[0]) for s in "%％"):
        return column
    return replace(column, spellings=pc.replace_substring_regex(cells, _SIGN, ""))


def as_fractions(values: np.ndarray, column: Column, format: ColumnFormat) -> np.ndarray:
    """Where percentages are expected, a column of numbers like 15 is one of 0.15."""
    if format.unit == PERCENT and _are_points(values[~matches(column.spellings, _SIGN)]):
        return values / 100
    return values


def _are_points(values: np.ndarray) -> bool:
    sizes = np.abs(values[:: len(values) // _SAMPLE + 1])
    return bool(2 * np.count_nonzero(sizes >= POINTS) > np.count_nonzero(sizes > 0))
