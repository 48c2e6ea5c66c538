"""Cells as numbers, read with a decimal point and with a decimal comma."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.reading.arrow import (
    PLAIN_NUMBER,
    matches,
    to_numpy,
    where,
)

_CURRENCY = (
    r"(?i:(?:us|[racs]|hk|nz)?\p{Sc}|usd|eur|gbp|chf|cad|aud|jpy|cny|inr|rs\.?|kr\.?|zł|kč|元|円)"
)
# Each rewrites one way of decorating a number.
_DECORATIONS = [
    (rf"^([-+(]?) ?{_CURRENCY} ?", r"\1"),
    (rf" ?(?:{_CURRENCY}|%)([-)]?)$", r"\1"),
    (r"^\((.+)\)$|^(.+\d)-$", r"-\1\2"),
]


def _numeral(decimal: str, group: str) -> str:
    """Digits may be grouped in threes, or in India's twos, and never after a leading 0."""
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    if decimal == ",":
        grouped = grouped.partition("|")[0]
    return rf"^[+-]?(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?$"


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}


def plain_numbers(cells: pa.Array) -> np.ndarray | None:
    """The cells as numbers if all are plainly written, which is the usual and the quick case."""
    try:
        float(cells[0].as_py())  # pyarrow is slow to fail: it words an error for every cell
        values = to_numpy(cells.cast(pa.float64()))
    except (ValueError, IndexError):
        return None
    return values if np.isfinite(values).all() else None


def number_readings(cells: pa.Array, native: bool = False) -> dict[str, np.ndarray]:
    """For each decimal mark, the value of each cell, or NaN where it is not a number that way."""
    readings = {mark: _read(cells, mark) for mark in _NUMERALS}
    left = np.isnan(readings["."]) & np.isnan(readings[","])
    if left.any():
        decorated = _normalised(where(cells, left))
        bare = decorated
        for pattern, replacement in _DECORATIONS:
            bare = pc.replace_substring_regex(bare, pattern, replacement)
        percent = np.zeros(len(cells), bool)
        percent[left] = matches(decorated, "%")
        for mark, values in readings.items():
            values[left] = _read(bare, mark)
            _scale_percentages(values, percent)
    if native:
        stored = matches(cells, PLAIN_NUMBER)
        readings[","][stored] = readings["."][stored]
    return readings


def _read(cells: pa.Array, decimal: str) -> np.ndarray:
    valid = matches(cells, _NUMERALS[decimal])
    values = np.full(len(cells), np.nan)
    if valid.any():
        cells = where(cells, valid)
        characters = cells.buffers()[2].to_pybytes()
        for mark in ",. '’".replace(decimal, ""):
            if mark.encode() in characters:
                cells = pc.replace_substring(cells, mark, "")
        if decimal == ",":
            cells = pc.replace_substring(cells, ",", ".")
        values[valid] = to_numpy(cells.cast(pa.float64()))
    values[np.isinf(values)] = np.nan
    return values


def _normalised(cells: pa.Array) -> pa.Array:
    """With full-width digits, no-break spaces and typographic minus signs as plain ones."""
    cells = pc.replace_substring_regex(cells, "[−–]", "-")
    return pc.utf8_trim(pc.utf8_normalize(cells, "NFKC"), " \t\r\n\0\u200b\ufeff")


def _scale_percentages(values: np.ndarray, percent: np.ndarray) -> None:
    """45% is 0.45, as a workbook stores it. A bare 50 beside it has only lost its sign."""
    if percent.any():
        bare = values[~percent & ~np.isnan(values)]
        if not (np.abs(bare) > 1).any():
            values[percent] /= 100
        elif percent.sum() >= len(bare):
            values /= 100
