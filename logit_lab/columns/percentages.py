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
_POINTS = 2.0
# The unit in which one file is read, once its bare cells are known to count points.
IN_POINTS = "percentage points"
_SAMPLE = 1_000


def scale_unit(values: np.ndarray, example: str) -> str | None:
    """PERCENT for percentages, BARE for numbers too large to be fractions, or else None."""
    if "%" in example or "％" in example:
        return None if (np.abs(values) >= _POINTS).any() else PERCENT
    return BARE if _are_points(values) else None


def without_signs(column: Column, format: ColumnFormat) -> Column:
    """Where bare numbers are expected, `15%` is 15."""
    cells = column.spellings
    if format.unit not in (BARE, IN_POINTS):
        return column
    if not any(sign.encode() in bytes(characters(cells)[0]) for sign in "%％"):
        return column
    return replace(column, spellings=pc.replace_substring_regex(cells, _SIGN, ""))


def as_fractions(values: np.ndarray, column: Column, format: ColumnFormat) -> np.ndarray:
    """Where percentages are expected, a column of numbers like 15 is one of 0.15."""
    is_points = format.unit == PERCENT and lost_signs(values, column)
    return values / 100 if is_points or format.unit == IN_POINTS else values


def least_points(low: float, high: float) -> float:
    """The size from which a bare number is no fraction, among percentages of this range."""
    return min(5 * max(-low, high), _POINTS)


def lost_signs(values: np.ndarray, column: Column, least: float = _POINTS) -> bool:
    """Whether the cells with no sign are mostly too large to be fractions."""
    return _are_points(values[~matches(column.spellings, _SIGN)], least)


def _are_points(values: np.ndarray, least: float = _POINTS) -> bool:
    sizes = np.abs(values[:: len(values) // _SAMPLE + 1])
    return bool(2 * np.count_nonzero(sizes >= least) > np.count_nonzero(sizes > 0))
