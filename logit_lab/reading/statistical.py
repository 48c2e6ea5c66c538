"""SPSS, Stata and SAS files, with their labels, missing codes, dates and weights."""

import re
import struct
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from io import BytesIO
from struct import unpack_from
from typing import Any

import numpy as np

from logit_lab.reading.assemble import assemble_variables
from logit_lab.reading.column import Column
from logit_lab.reading.isolated import isolated
from logit_lab.reading.request import Request
from logit_lab.reading.table import Table
from logit_lab.reading.values import cell_text, column_from_values, duration_text, respelled

_KINDS = {"spss": "an SPSS file", "stata": "a Stata file", "sas": "a SAS file"}
_1582, _1960 = datetime(1582, 10, 14), datetime(1960, 1, 1)


def _since(epoch: datetime, unit: float) -> Callable[[float], Any]:
    return lambda count: epoch + timedelta(milliseconds=round(count * unit * 1000))


def _period(a_year: int) -> Callable[[float], date]:
    """The first day of a half, quarter or month counted from 1960."""
    return lambda n: date(1960 + int(n // a_year), 1 + int(n % a_year) * 12 // a_year, 1)


# Display formats, and what a number in each of them means.
_TIMES: dict[str, dict[str, Callable[[float], Any]]] = {
    "spss": {
        r"[AEJS]?DATE|MOYR|QYR|WKYR|YMDHMS": _since(_1582, 1),
        r"[DM]?TIME": duration_text,
    },
    "stata": {
        r"%-?t[cC][Hh][^DdNnYyCJj]*$": lambda ms: duration_text(ms / 1000 % 86_400),
        r"%-?t[cC]": _since(_1960, 0.001),
        r"%-?t?d": _since(_1960, 86_400),
        r"%-?tw": lambda n: date(1960 + int(n // 52), 1, 1) + timedelta(weeks=n % 52),
        r"%-?tm": _period(12),
        r"%-?tq": _period(4),
        r"%-?th": _period(2),
    },
    "sas": {
        r"DATETIME|DATEAMPM|DT[A-Z]|MDYAMPM|NLDATM|([BE]|IS)8601D[NTXZ]": _since(_1960, 1),
        r"TIME|TOD|HHMM|HOUR|MMSS|NLTIM|([BE]|IS)8601[TL]": duration_text,
        r"DATE|DDMMYY|MMDDYY|YY(MM|Q|MON)|MMYY|MONYY|WEEKDAT|WORDDAT|JULIAN|NLDATE|EURDF[DMW]"
        r"|([BE]|IS)8601DA": _since(_1960, 86_400),
    },
}
_ORDERS = {r"E?DATE\d|DDMMYY|%t?d[Dd]": "dmy", r"ADATE|MMDDYY|%t?d[NnMm]": "mdy"}


def read_statistical(format: str, data: bytes, request: Request) -> Table:
    """The Table in an "spss", "stata" or "sas" file, with value labels in place of codes."""
    # Some damaged files crash pyreadstat.
    return isolated(partial(_read, format), _KINDS[format], data, request)


def _read(format: str, data: bytes, request: Request) -> Table:
    import pyreadstat

    readers: dict[str, Any] = {
        "spss": partial(pyreadstat.read_sav, user_missing=True),
        "stata": pyreadstat.read_dta,
        "sas": pyreadstat.read_xport if data.startswith(b"HEADER") else pyreadstat.read_sas7bdat,
    }
    read = partial(readers[format], output_format="dict", disable_datetime_conversion=True)
    damage = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, struct.error)
    with request.opening(_KINDS[format], *damage):
        weight = _weight_position(data) if format == "spss" else None
        read = partial(_in_some_encoding, read, data, request)
        _, about = read(metadataonly=True)
        request.check_shape(about.number_rows or 0, about.number_columns)
        variables, about = read()
    columns = [_variable(name, variables.pop(name), about, format) for name in list(variables)]
    table = assemble_variables(columns, format, request)
    numeric = [name for name, kind in about.readstat_variable_types.items() if kind != "string"]
    weights = None if weight is None else table.find(numeric[weight] or "")
    return replace(table, weights=None if weights is None else weights.name)


def _in_some_encoding(read: Any, data: bytes, request: Request, **options: Any) -> Any:
    """Older files do not say how their text is encoded."""
    try:
        return read(BytesIO(data), encoding=request.options.encoding, **options)
    except UnicodeDecodeError:
        return read(BytesIO(data), encoding="latin1", **options)


def _variable(name: str, values: Any, about: Any, format: str) -> Column:
    """One variable as a column: missing codes blank, labelled codes labelled, dates written out."""
    column = column_from_values(values.tolist() if isinstance(values, np.ndarray) else values)
    kind = str if about.readstat_variable_types[name] == "string" else int | float
    labelled = about.variable_value_labels.get(name, {})
    # Stata also labels its missing values .a to .z, which are blank already.
    labels = {c: text for c, text in labelled.items() if isinstance(c, kind) and c == c and text}
    missing = set()
    for span in about.missing_ranges.get(name, ()):
        known = {span["lo"], span["hi"], *labels, *values} - {None, -np.inf, np.inf}
        missing |= {code for code in known if span["lo"] <= code <= span["hi"]}

    value_labels = tuple((cell_text(c), labels[c]) for c in sorted(labels.keys() - missing))
    user_missing = tuple(map(cell_text, sorted(missing)))
    words = dict(value_labels) | dict.fromkeys(["", *user_missing], "")
    display = about.original_variable_types.get(name) or ""
    meaning = next((f for key, f in _TIMES[format].items() if re.match(key, display)), None)

    def spell(cell: str) -> str:
        if cell in words or meaning is None or kind is str:
            return words.get(cell, cell)
        try:
            return cell_text(meaning(float(cell)))
        except (OverflowError, ValueError):  # past the year 9999, so no date
            return cell

    if meaning or len(words) > 1:
        column = respelled(column, spell)
    measure = about.variable_measure.get(name)
    return replace(
        column,
        name=name or "",
        value_labels=value_labels,
        user_missing=user_missing,
        measure=measure if measure in ("nominal", "ordinal", "scale") else None,
        date_order=next((o for key, o in _ORDERS.items() if re.match(key, display)), None),
        label=about.column_names_to_labels.get(name) or "",
    )


def _weight_position(data: bytes) -> int | None:
    """Which of an SPSS file's numeric variables, counted from 0, is its WEIGHT BY."""
    order = "<" if unpack_from("<i", data, 64)[0] in (2, 3) else ">"
    at, widths = 176, []
    while unpack_from(order + "i", data, at)[0] == 2:
        # A number's width is 0. A string takes a further record, of width -1, for each 8 bytes.
        width, has_label, n_missing = unpack_from(order + "3i", data, at + 4)
        if not -1 <= width <= 255:  # pyreadstat would crash, or read nonsense
            raise struct.error("no variable has this width")
        label_size = 4 + -(-unpack_from(order + "I", data, at + 32)[0] // 4) * 4 if has_label else 0
        at += 32 + label_size + 8 * abs(n_missing)
        widths.append(width)
    (record,) = unpack_from(order + "I", data, 76)
    return widths[:record].count(0) - 1 if record and widths[record - 1 : record] == [0] else None
