"""Reads a column of numbers or dates one way throughout, and knows when it had to choose."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.features.columns.dates import date_readings
from logit_lab.features.columns.formats import ColumnFormat
from logit_lab.features.columns.numbers import number_readings, plain_numbers
from logit_lab.reading import Column, Table
from logit_lab.reading.arrow import is_among, matches, strings, where
from logit_lab.reading.header import BLANKS

# Among numbers and dates these are blanks too, though elsewhere they can be categories.
_NO_VALUE = {"-", "--", "---", "–", "—", "..", "...", "*", "nd", "n.d.", "nil", "none", "missing"}
_BLANK_CELLS = strings(sorted(BLANKS | _NO_VALUE | {"unknown"}))
_SAMPLE_COLUMNS, _SAMPLE_CELLS = 200, 100


@dataclass(frozen=True)
class Quantities:
    """Values by spelling, read in one `way`: a decimal mark or a date order.

    If another way reads as many cells but differently, it is the `rival`. The choice was then a
    `guess` unless the format or the file's other columns made it.
    """

    values: np.ndarray
    unreadable: np.ndarray
    way: str
    rival: str | None = None
    rival_values: np.ndarray | None = None
    guess: bool = False

    def distinct(self) -> np.ndarray:
        """The different values, in order."""
        ordered = np.sort(self.values)
        ordered = ordered[: ordered.searchsorted(np.nan)]
        first = np.ones(len(ordered), bool)
        np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
        return ordered[first]


def read_quantities(table: Table, column: Column, format: ColumnFormat) -> Quantities:
    is_date = format.kind == "date"
    asked = format.date_order if is_date else format.decimal
    shown = _shown_way(table, is_date)
    known = [shown, asked] if format.inferred else [asked, shown]
    preferred = [way for way in (*known, *_customs(table, column, is_date)) if way]

    # Between semicolons, 1.286 deserves a second look unless something speaks for the point.
    sure_of_point = preferred[0] == "." and ("." in known or table.layout.separator != ";")
    filled, readings = _readings(column, is_date, sure_of_point)
    tied = _best(readings)
    way = next(way for way in preferred if way in tied)
    differing = (w for w in tied if not np.array_equal(readings[w], readings[way], equal_nan=True))
    rival = next((w for w in differing if w != "ymd"), None) if len(tied) > 1 else None
    if is_date and not rival and len(tied) == len(readings):
        way = "ymd"  # nothing here says how the next file would order day and month

    def for_all(values: np.ndarray) -> np.ndarray:
        if filled is None:
            return values
        spread = np.full(len(filled), np.nan)
        spread[filled] = values
        return spread

    values = for_all(readings[way])
    unreadable = np.isnan(values) if filled is None else np.isnan(values) & filled
    if format.missing:
        codes = strings([code.strip().lower() for code in format.missing])
        coded = is_among(column.spellings, codes)
        coded = coded | np.isin(values, _read_all(codes, is_date, native=False)[way])
        values, unreadable = np.where(coded, np.nan, values), unreadable & ~coded
    if rival is None:
        return Quantities(values, unreadable, way)
    return Quantities(values, unreadable, way, rival, for_all(readings[rival]), way not in known)


def _readings(
    column: Column, is_date: bool, sure_of_point: bool
) -> tuple[np.ndarray | None, dict[str, np.ndarray]]:
    """Which spellings are not blank (None for all), and the readings of those."""
    cells = column.spellings
    quick = not is_date and (sure_of_point or column.native)
    if quick and (values := plain_numbers(cells)) is not None:
        return None, {".": values}
    filled = ~is_among(cells, _BLANK_CELLS)
    cells = pc.utf8_trim_whitespace(where(cells, filled))
    if quick and (values := plain_numbers(cells)) is not None:
        return filled, {".": values}
    return filled, _read_all(cells, is_date, column.native)


def _read_all(cells: pa.Array, is_date: bool, native: bool) -> dict[str, np.ndarray]:
    return date_readings(cells) if is_date else number_readings(cells, native)


def _best(readings: dict[str, np.ndarray]) -> list[str]:
    """The ways that read the most cells."""
    lost = {way: np.count_nonzero(np.isnan(values)) for way, values in readings.items()}
    return [way for way in lost if lost[way] == min(lost.values())]


def _shown_way(table: Table, is_date: bool) -> str | None:
    """The one way that reads the most of a sample of the whole table, if there is one."""
    key = ("way", is_date)
    if key not in table.cache:
        columns = list(table.columns.values())[:_SAMPLE_COLUMNS]
        cells = pa.concat_arrays([column.spellings[:_SAMPLE_CELLS] for column in columns])
        if is_date:
            cells = where(cells, matches(cells, r"\d[-/.]\d+[-/.]\d"))
        best = _best(_read_all(cells, is_date, native=any(c.native for c in columns)))
        table.cache[key] = best[0] if len(best) == 1 else None
    return table.cache[key]


def _customs(table: Table, column: Column, is_date: bool) -> tuple[str, ...]:
    """The ways, likeliest first. Semicolons, decimal commas and day-first dates go together."""
    european = table.layout.separator == ";"
    if not is_date:
        # A point before three digits is nearly always a decimal point, unless commas are too.
        commas = european and matches(column.spellings, ",").any()
        return (",", ".") if commas else (".", ",")
    dotted = matches(column.spellings[:_SAMPLE_CELLS], r"\d\.\d+\.\d").any()
    day_first = european or dotted or _shown_way(table, is_date=False) == ","
    return ("dmy", "mdy", "ymd") if day_first else ("mdy", "dmy", "ymd")
