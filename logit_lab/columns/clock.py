"""Times of day and durations, as numbers of hours."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.reading.arrow import floats, is_among, matches, strings, to_numpy, where
from logit_lab.reading.header import NO_VALUE

CLOCK = (
    r"(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r"[ \x{202f}]?(?P<half>[ap]\.?m\.?)?"
)
_ALONE = rf"(?i)^ *{CLOCK}(?: ?(?:h|uhr))? *$"


def clock_readings(cells: pa.Array) -> tuple[dict[str, np.ndarray], np.ndarray] | None:
    """As `number_readings`, or None unless the column is one of times."""
    no_value, first = strings(list(NO_VALUE)), cells[:1000]
    if matches(first, _ALONE).sum() <= np.count_nonzero(~is_among(first, no_value)) / 2:
        return None
    found = matches(cells, _ALONE)
    parts = pc.extract_regex(where(cells, found), _ALONE)
    read, seconds = hours(parts), _is_given(parts.field("second"))
    # Beside 1:02:30, a 58:10 is minutes and seconds, but beside 14:20:05 a 9:30 is a time.
    if seconds.any() and read[~seconds].max(initial=0) >= 24:
        read[~seconds] /= 60
    values = np.full(len(cells), np.nan)
    values[found] = read
    return dict.fromkeys(".,", values), is_among(cells, no_value)


def hours(parts: pa.StructArray) -> np.ndarray:
    """From the groups that `CLOCK` captured, and 0 where it did not."""
    hour, minute, second = (
        np.nan_to_num(floats(field, _is_given(field)))
        for field in map(parts.field, ("hour", "minute", "second"))
    )
    half = parts.field("half")
    hour = np.where(_is_given(half), hour % 12 + 12 * matches(half, "[pP]"), hour)
    return (hour * 3600 + minute * 60 + second) / 3600


def _is_given(field: pa.Array) -> np.ndarray:
    return to_numpy(pc.binary_length(field)) > 0
