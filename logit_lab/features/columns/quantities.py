"""Reads a column of numbers or dates one way throughout, and knows when it had to choose."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from logit_lab.features.columns.dates import date_readings
from logit_lab.features.columns.formats import ColumnFormat
from logit_lab.features.columns.numbers import number_readings, plain_numbers
from logit_lab.reading import Column, Table
from logit_lab.reading.arrow import characters, is_among, matches, strings, where

_SAMPLE_COLUMNS, _SAMPLE_CELLS = 200, 100


@dataclass(frozen=True)
class Quantities:
    """Values by spelling, read in one `way`: a decimal mark or a date order.

    If another way reads as many cells but differently, it is the `rival`. The choice was then a
    `guess` unless the format or the file's other columns made it.
    """

    values: np.ndarray
    unreadable: np.ndarray
    n_distinct: int
    extremes: tuple[float, float]
    way: str | None
    rival: str | None
    rival_values: np.ndarray | None
    guess: bool


def read_quantities(table: Table, column: Column, format: ColumnFormat) -> Quantities:
    is_date = format.kind == "date"
    asked = format.date_order if is_date else format.decimal
    shown = _shown_way(table, is_date)
    known = [way for way in ((shown, asked) if format.inferred else (asked, shown)) if way]

    # Between semicolons, 1.286 deserves a second look unless something speaks for the point.
    sure_of_point = known[0] == "." if known else table.layout.separator != ";"
    quick = not is_date and (sure_of_point or column.native)
    if quick and (plain := plain_numbers(column.spellings)) is not None:
        readings, blank = {".": plain}, np.isnan(plain)
    else:
        readings, blank = _read_all(column.spellings, is_date, column.native)

    tied = _best(readings)
    way = next((way for way in known if way in tied), None)
    way = way or (tied[0] if len(tied) == 1 else _customary(table, column, is_date, tied))
    values = readings[way]
    others = (w for w in tied if w != "ymd" and readings[w] is not values)
    rival = next((w for w in others if not np.array_equal(readings[w], values, True)), None)

    unreadable = np.isnan(values) & ~blank
    if format.missing:
        codes = strings([code.strip().lower() for code in format.missing])
        spelled = _read_all(codes, is_date, native=False)[0]
        coded = is_among(column.spellings, codes) | np.isin(
            values, spelled.get(way, next(iter(spelled.values())))
        )
        values, unreadable = np.where(coded, np.nan, values), unreadable & ~coded
    rival_values = readings[rival] if rival else None
    if is_date and not rival and {"dmy", "mdy"}.issubset(tied):
        way = asked  # nothing here says how the next file will order day and month
    return Quantities(
        values, unreadable, *_summary(values), way, rival, rival_values, way not in known
    )


def _summary(values: np.ndarray) -> tuple[int, tuple[float, float]]:
    """The number of different values, and the least and greatest of them."""
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    if not len(ordered):
        return 0, (np.nan, np.nan)
    n_steps = int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    return n_steps + 1, (float(ordered[0]), float(ordered[-1]))


def _read_all(
    cells: pa.Array, is_date: bool, native: bool
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    return date_readings(cells) if is_date else number_readings(cells, native)


def _best(readings: dict[str, np.ndarray]) -> list[str]:
    """The ways that read the most cells. One typing error is no reason to reread 50 others."""
    lost = {way: np.count_nonzero(np.isnan(values)) for way, values in readings.items()}
    best = min(lost, key=lost.__getitem__)

    def is_close(way: str) -> bool:
        extra = int(lost[way] - lost[best])
        return not extra or 50 * extra < int(np.sum(abs(readings[way] - readings[best]) > 0))

    return list(filter(is_close, lost))


def _shown_way(table: Table, is_date: bool) -> str | None:
    """The one way that reads the most of a sample of the whole table, if there is one."""
    key = ("way", is_date)
    if key not in table.cache:
        columns = list(table.columns.values())[:_SAMPLE_COLUMNS]
        cells = pa.concat_arrays([column.spellings[:_SAMPLE_CELLS] for column in columns])
        if is_date:
            cells = where(cells, matches(cells, r"\d[-/.]\d+[-/.]\d"))
        best = _best(_read_all(cells, is_date, native=any(c.native for c in columns))[0])
        table.cache[key] = best[0] if len(best) == 1 else None
    return table.cache[key]


def _customary(table: Table, column: Column, is_date: bool, ways: list[str]) -> str:
    """The likeliest of the ways. Semicolons, decimal commas and day-first dates go together."""
    european = table.layout.separator == ";"
    if not is_date:
        # A point before three digits is taken for a decimal point everywhere.
        return "," if european and b"," in bytes(characters(column.spellings)[0]) else "."
    dotted = matches(column.spellings[:_SAMPLE_CELLS], r"\d\.\d+\.\d").any()
    day_first = european or dotted or _shown_way(table, is_date=False) == ","
    return min(ways, key=(("dmy", "mdy", "ymd") if day_first else ("mdy", "dmy", "ymd")).index)
