"""Reads a column of numbers or dates one way throughout, and knows when it had to choose."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.columns.dates import parse_dates, parse_times
from logit_lab.columns.formats import Candidates, ColumnFormat
from logit_lab.columns.headings import suggests
from logit_lab.columns.labels import TRUTHS, label_key
from logit_lab.columns.numbers import censored_cells, number_readings, plain_numbers, unit_of
from logit_lab.columns.percentages import as_fractions, scale_unit, without_signs
from logit_lab.findings import InputError, quoted
from logit_lab.reading import Column, Table
from logit_lab.reading.arrow import characters, is_among, matches, strings, where

_SAMPLE_COLUMNS, _SAMPLE_CELLS = 200, 100
_MANY = 1_000
_ENDS = 6


@dataclass(frozen=True)
class Quantities:
    """Numbers or dates by spelling, read in one `way`: a decimal mark or a date order.

    An `alternative` reads as many cells, but differently. The choice was then `guessed`, unless
    the format or the file's other columns made it.
    """

    format: ColumnFormat  # as asked for, with the way filled in
    values: np.ndarray
    blank: np.ndarray  # unreadable cells too
    unreadable: np.ndarray
    way: str | None
    alternative: tuple[str, np.ndarray] | None  # its convention and values
    guessed: bool
    example: str  # a cell that was read, if one has a unit or the like
    censored: np.ndarray | None  # cells such as `<3`, if there are any

    @property
    def n_distinct(self) -> int:
        """The number of different values."""
        return self._summary[0]

    @property
    def ends(self) -> tuple[list[float], list[float]]:
        """The few lowest and the few highest different values, each from the outside in."""
        return self._summary[1:]

    @cached_property
    def _summary(self) -> tuple[int, list[float], list[float]]:
        distinct = _distinct(self.values)
        return len(distinct), distinct[:_ENDS].tolist(), distinct[: -_ENDS - 1 : -1].tolist()

    @cached_property
    def n_seen(self) -> int:
        """`n_distinct`, or some number past 1,000 if the first values alone show that many."""
        n_first = len(_distinct(self.values[: 4 * _MANY])) if len(self.values) > 4 * _MANY else 0
        return n_first if n_first > _MANY else self.n_distinct

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The minimum and the maximum."""
        if len(self.values) <= 4 * _MANY:
            lowest, highest = self.ends
            return (lowest[0], highest[0]) if lowest else (np.nan, np.nan)
        low, high = (f.reduce(self.values, initial=np.nan) for f in (np.fmin, np.fmax))
        return float(low), float(high)


def read_quantities(table: Table, column: Column, format: ColumnFormat) -> Quantities:
    """A column as numbers or dates, under the convention that reads the most cells."""
    is_date = format.kind == "date"
    if is_date and column.date_order and not format.date_order:  # as a workbook shows its dates
        format = replace(format, date_order=column.date_order, inferred=True)
    asked = format.date_order if is_date else format.decimal
    shown = _table_convention(table, is_date)
    known = [way for way in ((shown, asked) if format.inferred else (asked, shown)) if way]

    if not is_date:
        column = without_signs(_with_codes(column, format), format)
    alternative, censored = None, None
    way = known[0] if known and not column.native else "."
    if not is_date and (plain := _plain(table, column, way, bool(known))) is not None:
        values, blank, unreadable = plain, np.isnan(plain), np.zeros(len(plain), bool)
        tied, example = [way], ""
    else:
        readings, empty = parse_candidates(column, column.spellings, is_date)
        tied = _best_conventions(readings)
        way = next((way for way in known if way in tied), "")
        way = way or (tied[0] if len(tied) == 1 else _locale_default(table, column, is_date, tied))
        values = readings[way]
        others = ((w, readings[w]) for w in tied if w != "ymd" and readings[w] is not values)
        alternative = next(((w, v) for w, v in others if not np.array_equal(v, values, True)), None)
        blank = np.isnan(values)
        unreadable = blank & ~empty
        censored = None if is_date else censored_cells(column.spellings, blank)
        worded = ~blank[:_MANY] & matches(column.spellings[:_MANY], r"[\pL°%:]")
        example = column.spellings[int(worded.argmax())].as_py().strip() if worded.any() else ""

    if format.sentinels and not is_date:
        coded = np.isin(values, [float(code) for code in format.sentinels])
        values, blank = np.where(coded, np.nan, values), blank | coded
    if format.missing:
        codes = [code.strip().lower() for code in format.missing]
        by_way, _ = (parse_dates if is_date else number_readings)(strings(codes))
        code_values = by_way.get(way, next(iter(by_way.values())))
        coded = is_among(column.spellings, codes) | np.isin(values, code_values)
        values, unreadable = np.where(coded, np.nan, values), unreadable & ~coded
        blank = blank | coded
    # Dates that read alike either way do not say how the next file will order day and month.
    settled = asked if is_date and not alternative and {"dmy", "mdy"}.issubset(tied) else way
    if settled != asked:
        change: dict = {"date_order" if is_date else "decimal": settled}
        format = replace(format, inferred=True, **change)
    if not is_date and example and (unit := unit_of(example)):
        if format.unit and format.unit != unit:
            raise InputError(
                f"{quoted(column.name)} holds {quoted(example)} in {quoted(table.name)}, but the "
                f"model learned it in {quoted(format.unit)}. Convert the column first."
            )
        format = replace(format, unit=unit)
    elif not is_date and format.unit is None and (scale := scale_unit(values, example)) is not None:
        format = replace(format, unit=scale)
    elif not is_date:
        values = as_fractions(values, column, format)
        alternative = alternative and (alternative[0], as_fractions(alternative[1], column, format))
    guessed = way not in known
    return Quantities(
        format, values, blank, unreadable, settled, alternative, guessed, example, censored
    )


def number_words(format: ColumnFormat) -> dict[str, str]:
    """The label keys that stand for numbers under a format, each with its number."""
    words = {word: str(truth) for word, truth in TRUTHS.items() if format.notation == "flag"}
    return words | {label_key(label): code for code, label in format.value_labels}


def _with_codes(column: Column, format: ColumnFormat) -> Column:
    """The column with each label, or word for yes or no, replaced by its number."""
    if not (column.value_labels or format.value_labels or format.notation == "flag"):
        return column
    # Among bare numbers, a "2" is itself even if it is also some code's label.
    words = {word: code for word, code in number_words(format).items() if not word.isdigit()}
    words |= {label_key(label): code for code, label in column.value_labels}
    coded = column.spellings.dictionary_encode()
    cells = strings(words.get(label_key(cell), cell) for cell in coded.dictionary.to_pylist())
    return replace(column, spellings=cells.take(coded.indices))


def _plain(table: Table, column: Column, mark: str, known: bool) -> np.ndarray | None:
    """The quick reading with one decimal mark, unless the other deserves a look."""
    european = table.layout.separator == ";"
    if mark == ".":
        return plain_numbers(column.spellings) if known or column.native or not european else None
    sure = european or matches(column.spellings[:_SAMPLE_CELLS], r",(\d\d?|\d{4,})$").mean() > 0.5
    return plain_numbers(column.spellings, ",") if sure else None


def _distinct(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    is_new = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    return ordered[is_new]


def parse_candidates(column: Column, cells: pa.Array, is_date: bool) -> Candidates:
    """Some of a column's cells, parsed under each convention."""
    if is_date:
        return parse_dates(cells, suggests(column.name, "birth"))
    return parse_times(cells) or number_readings(cells, column.native)


def _best_conventions(readings: dict[str, np.ndarray]) -> list[str]:
    """The ways that read the most cells. One typing error is no reason to reread 50 others."""
    lost = {way: np.count_nonzero(np.isnan(values)) for way, values in readings.items()}
    best = min(lost, key=lost.__getitem__)

    def is_close(way: str) -> bool:
        extra = int(lost[way] - lost[best])
        return not extra or 50 * extra < int(np.sum(abs(readings[way] - readings[best]) > 0))

    return list(filter(is_close, lost))


def _table_convention(table: Table, is_date: bool) -> str | None:
    """The one way that reads the most of a sample of the whole table, if there is one."""
    key = ("way", is_date)
    if key not in table.cache:
        columns = list(table.columns.values())[:_SAMPLE_COLUMNS]
        cells = pa.concat_arrays([column.spellings[:_SAMPLE_CELLS] for column in columns])
        if is_date:
            readings, _ = parse_dates(where(cells, matches(cells, r"\d[-/.]\d+[-/.]\d")))
        else:
            cells = pc.replace_substring_regex(cells, r"(\d) [a-z°/]+$", r"\1")  # units differ
            readings, _ = number_readings(cells, any(c.native for c in columns))
        best = _best_conventions(readings)
        table.cache[key] = best[0] if len(best) == 1 else None
    return table.cache[key]


def share_conventions(source: Table, derived: Table) -> None:
    """Let a table that was made from another read its doubtful cells as that one does."""
    for is_date in (False, True):
        derived.cache["way", is_date] = _table_convention(source, is_date)


def forget_conventions(table: Table) -> None:
    """Let no column of the table settle how another is read."""
    table.cache.update({("way", False): None, ("way", True): None})


def _locale_default(table: Table, column: Column, is_date: bool, ways: list[str]) -> str:
    """The likeliest of the ways. Semicolons, decimal commas and day-first dates go together."""
    european = table.layout.separator == ";"
    if not is_date:
        # A point before three digits is taken for a decimal point everywhere.
        return "," if european and b"," in bytes(characters(column.spellings)[0]) else "."
    dotted = matches(column.spellings[:_SAMPLE_CELLS], r"\d\.\d+\.\d").any()
    day_first = european or dotted or _table_convention(table, is_date=False) == ","
    return min(ways, key=(("dmy", "mdy", "ymd") if day_first else ("mdy", "dmy", "ymd")).index)
