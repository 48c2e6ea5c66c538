"""Dates as days since 1970, in each order of day, month and year; and times as hours."""

import re
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.columns.formats import Candidates
from logit_lab.reading.arrow import floats, is_among, matches, to_numpy, where
from logit_lab.reading.header import NO_VALUE

_CLOCK = (
    r"(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r"[ \x{202f}]?(?P<half>[ap]\.?m\.?)?"
)
_TIME = rf"(?i)^ *{_CLOCK}(?: ?(?:h|uhr))? *$"
# How month names begin in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "jan|jän|ene|gen f[eé][bv] m[aä]r|mrz|mrt|maa a[pbv]r ma[yig]|mei jun|juin|giu jul|juil|lug "
    "aug|ao[uû]|ago se[pt] o[cktu]t nov d[eéi][cz]"
)
_MONTHS = [re.compile(name) for name in _MONTH_NAMES.split()]
_PART, _GAP = r"\d{1,4}|[a-zäçéû]{3,10}", r"(?:st|nd|rd|th)?(?: de | of |[-/.,年月 ]+)"
_DATE = (
    rf"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<a>{_PART}){_GAP}(?P<b>{_PART})"
    rf"(?:{_GAP}(?P<c>\d{{1,4}}))?[日月.]?"
    rf"(?:(?:[t, ]+| at ){_CLOCK} ?(?:z|utc|gmt|uhr|[a-z]{{1,3}}t)? ?(?:[+-]\d\d?:?\d*)?)?$"
)
# 20240131 and 31jan2024 get the gaps that they lack.
_RUN_TOGETHER = r"^((?:19|20)\d\d)(\d\d)(\d\d)$|^(\d\d?)([a-z]{3})(\d{2,4})$"
_DOTTED_TIME = r"(\d{4} \d\d?)\.(\d\d)(?:\.\d\d)?$"
_VERSION = r"^\d\W\d\d?\W\d$"
# A two-digit year up to this is in the 2000s, unless that puts a birth in the future.
LAST_SHORT_YEAR = 40
SERIAL_OF_1970 = 25_569
_ORDERS = ("ymd", "mdy", "dmy")


def parse_dates(cells: pa.Array, births: bool = False) -> Candidates:
    """The cells as dates, in each order. Two-digit years of `births` are never in the future."""
    if (days := _iso(cells)) is not None:
        return dict.fromkeys(_ORDERS, days), np.zeros(len(cells), bool)
    coded = cells.dictionary_encode()
    distinct, codes = coded.dictionary, to_numpy(coded.indices)
    blank = is_among(distinct, NO_VALUE)
    readings = _read(distinct, date.today().year % 100 if births else LAST_SHORT_YEAR)
    return {order: days[codes] for order, days in readings.items()}, blank[codes]


def _read(cells: pa.Array, last_short_year: int) -> dict[str, np.ndarray]:
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFKC")))
    cells = pc.replace_substring_regex(cells, _RUN_TOGETHER, r"\1\4-\2\5-\3\6")
    # A spreadsheet shows a date that lost its format as a count of days.
    serial = floats(cells, matches(cells, r"^[1-7]\d{4}(\.\d+)?$")) - SERIAL_OF_1970
    cells = pc.replace_substring_regex(cells, _DOTTED_TIME, r"\1:\2")
    found = matches(cells, _DATE) & ~matches(cells, _VERSION)
    parts = pc.extract_regex(where(cells, found), _DATE)
    (a, a_named, a_long), (b, b_named, b_long), (c, _, c_long) = (
        _part(parts.field(name)) for name in "abc"
    )
    time = _hours(parts) / 24  # on the clock as written: time zones are ignored
    no_day = (c == -1) & ((a_long & ~b_long) | (b_long & ~a_long))
    first = np.ones_like(a)

    readings = {}
    for order in _ORDERS:
        year_first = a_long | ((order == "ymd") & ~c_long & ~a_named & ~b_named)
        month_first = a_named | ((order == "mdy") & ~b_named)
        year, month, day = np.select(
            [no_day & a_long, no_day, year_first, month_first],
            [(a, b, first), (b, a, first), (a, b, c), (c, a, b)],
            (c, b, a),
        )
        short = (year >= 0) & (year < 100)
        year = year + short * np.where(year <= last_short_year, 2000, 1900)
        days = _days(year, month, day) + time
        if order == "ymd":
            days[c_long & ~a_named & ~b_named] = np.nan
        readings[order] = serial.copy()
        readings[order][found] = days
    return readings


def _iso(cells: pa.Array) -> np.ndarray | None:
    if not matches(cells[:20], r"^\d{4}-\d\d-\d\d").all():
        return None
    try:
        return to_numpy(cells.cast(pa.timestamp("us")).cast(pa.int64())) / 86_400e6
    except pa.ArrowInvalid:
        return None


def _part(tokens: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's value (-1 if absent), whether it names a month, and whether it has 4 digits."""

    def read(token: str) -> tuple[int, bool, bool]:
        if token.isdigit():
            return int(token), False, len(token) == 4
        month = next((i for i, name in enumerate(_MONTHS, 1) if name.match(token)), -2)
        return month if token else -1, bool(token), False

    coded = tokens.dictionary_encode()
    known = np.array([*map(read, coded.dictionary.to_pylist())], np.int32).reshape(-1, 3)
    value, named, long = known[to_numpy(coded.indices)].T
    return value, named > 0, long > 0


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    start, end = (m.astype("datetime64[D]").astype(int) for m in (months, months + 1))
    valid = (year >= 1600) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(valid, start + day - 1, np.nan)


def parse_times(cells: pa.Array) -> Candidates | None:
    """The cells as hours, or None unless most are times of day or durations."""
    first = cells[:1000]
    if matches(first, _TIME).sum() <= np.count_nonzero(~is_among(first, NO_VALUE)) / 2:
        return None
    found = matches(cells, _TIME)
    parts = pc.extract_regex(where(cells, found), _TIME)
    read, seconds = _hours(parts), _is_given(parts.field("second"))
    # Beside 1:02:30, a 58:10 is minutes and seconds, but beside 14:20:05 a 9:30 is a time.
    if seconds.any() and read[~seconds].max(initial=0) >= 24:
        read[~seconds] /= 60
    values = np.full(len(cells), np.nan)
    values[found] = read
    return dict.fromkeys(".,", values), is_among(cells, NO_VALUE)


def _hours(parts: pa.StructArray) -> np.ndarray:
    """From the groups that `_CLOCK` captured, and 0 where it did not."""
    hour, minute, second = (
        np.nan_to_num(floats(field, _is_given(field)))
        for field in map(parts.field, ("hour", "minute", "second"))
    )
    half = parts.field("half")
    hour = np.where(_is_given(half), hour % 12 + 12 * matches(half, "[pP]"), hour)
    return (hour * 3600 + minute * 60 + second) / 3600


def _is_given(field: pa.Array) -> np.ndarray:
    return to_numpy(pc.binary_length(field)) > 0
