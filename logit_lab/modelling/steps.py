"""Preparation steps: row filters, recodes and derived columns, each worked out row by row.

A step learns nothing from the data, so applying it before the folds are split leaks nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import msgspec
import numpy as np
import pyarrow as pa

from logit_lab.columns import ColumnFormat, Labels, Numbers, parse
from logit_lab.columns.labels import positions_among
from logit_lab.columns.parsed import as_labels
from logit_lab.columns.parsing import column_of
from logit_lab.findings import InputError, quoted
from logit_lab.reading import Column, Table
from logit_lab.reading.arrow import from_numpy, strings

TimeUnit = Literal["hours", "days", "weeks", "months", "years"]
Formats = Sequence[ColumnFormat]  # of a step's `sources`, in order


class _Step(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    column: str

    @property
    def sources(self) -> tuple[str, ...]:
        """The columns that the step reads."""
        return (self.column,)


class KeepLevels(_Step, frozen=True, tag="keep-levels"):
    """A row filter: `column` is one of `levels`, or with `exclude` none of them. "" is a blank."""

    levels: tuple[str, ...]
    exclude: bool = False

    def holds(self, table: Table, formats: Formats) -> np.ndarray:
        """Which rows pass."""
        return _is_among(source_labels(table, formats[0]), self.levels) != self.exclude


class KeepRange(_Step, frozen=True, tag="keep-range"):
    """A row filter: a number or date lies from `low` to `high`. A date's day counts whole."""

    low: float | None = None
    high: float | None = None
    is_date: bool = False

    def holds(self, table: Table, formats: Formats) -> np.ndarray:
        """Which rows pass. A blank never does."""
        values = _values(table, formats[0], "date" if self.is_date else "number")
        values = np.floor(values) if self.is_date else values
        low = -np.inf if self.low is None else self.low
        return (values >= low) & (values <= (np.inf if self.high is None else self.high))


class Recode(_Step, frozen=True, tag="recode"):
    """(old, new) labels. Equal new labels merge, "" is a blank, and their order is the levels'."""

    levels: tuple[tuple[str, str], ...]

    @property
    def name(self) -> str:
        """The column that the step writes."""
        return self.column

    def apply(self, table: Table, formats: Formats) -> Column:
        """The column recoded. A label that is not listed stays as it is."""
        labels, new = source_labels(table, formats[0]), [new for _, new in self.levels]
        found = positions_among(labels, [old for old, _ in self.levels])
        texts = [own if i < 0 else new[i] for own, i in zip(labels.labels, found, strict=True)]
        source = column_of(table, self.column)
        return replace(_category(source.name, texts, labels.codes, new), label=source.label)


class NotYetKnown(_Step, frozen=True, tag="not-yet-known"):
    """Values of an outcome, such as "Open", that become blank: those rows are to be classified."""

    levels: tuple[str, ...]

    @property
    def name(self) -> str:
        """The column that the step writes."""
        return self.column

    def apply(self, table: Table, formats: Formats) -> Column:
        """The column with those cells blank, and the others as they were typed."""
        unknown = _is_among(source_labels(table, formats[0]), self.levels)
        return blanked(column_of(table, self.column), unknown)


class Bands(_Step, frozen=True, tag="bands"):
    """A new category, `name`, that bins a number. Each band includes its lower edge."""

    name: str
    edges: tuple[float, ...]

    def __post_init__(self) -> None:
        if not self.edges or not np.isfinite(self.edges).all() or (np.diff(self.edges) <= 0).any():
            raise InputError("Give one or more numbers at which a new band starts, rising.")

    @property
    def labels(self) -> list[str]:
        """The bands' names, lowest first."""
        edges = [f"{edge:.15g}" for edge in self.edges]
        inner = (f"{low} to under {high}" for low, high in pairwise(edges))
        return [f"under {edges[0]}", *inner, f"{edges[-1]} or more"]

    def apply(self, table: Table, formats: Formats) -> Column:
        """The new column, blank where the number is."""
        values = _values(table, formats[0], "number")
        codes = np.where(np.isnan(values), -1, np.searchsorted(self.edges, values, side="right"))
        return _category(self.name, self.labels, codes, self.labels)


class Interval(_Step, frozen=True, tag="interval"):
    """A new number, `name`: the time from the date in `column` to that in `end`."""

    end: str
    name: str
    unit: TimeUnit = "days"

    @property
    def sources(self) -> tuple[str, ...]:
        """The start and the end."""
        return self.column, self.end

    def apply(self, table: Table, formats: Formats) -> Column:
        """The new column, blank where either date is. Months and years follow the calendar."""
        start, end = (_values(table, format, "date") for format in formats)
        if self.unit in ("months", "years"):
            time = (_months(end) - _months(start)) / (12 if self.unit == "years" else 1)
        else:
            time = (end - start) / DAYS_IN[self.unit]
        values, codes = np.unique(time.round(3) + 0.0, return_inverse=True)
        texts = from_numpy(values[~np.isnan(values)]).cast("string").to_pylist()
        texts += [""] * (len(values) - len(texts))
        return Column(self.name, strings(texts), codes, native=True)


Filter = KeepLevels | KeepRange
Derived = Bands | Interval
Step = KeepLevels | KeepRange | Recode | NotYetKnown | Bands | Interval

DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}


def check_kinds(step: Step, formats: Formats) -> None:
    """Raise InputError unless the sources are read as the step needs them."""
    is_dated = isinstance(step, Interval) or (isinstance(step, KeepRange) and step.is_date)
    needed = "date" if is_dated else "number"
    for format in formats if isinstance(step, Derived | KeepRange) else ():
        if format.kind != needed:
            raise InputError(f"{quoted(format.name)} is not read as {needed}s.")


def source_labels(table: Table, format: ColumnFormat) -> Labels:
    """A column's labels as steps see them: a number's codes for missing are blank."""
    return as_labels(table, replace(format, missing=(*format.missing, *(format.sentinels or ()))))


def blanked(column: Column, rows: np.ndarray) -> Column:
    """The column with a blank in the rows marked True."""
    coded = Column.coded(column.name, pa.concat_arrays([column.spellings, strings([""])]))
    assert coded.codes is not None
    codes = np.where(rows, coded.codes[-1], column.spread(coded.codes[:-1]))
    return _without_unused(replace(column, spellings=coded.spellings, codes=codes))


def _values(table: Table, format: ColumnFormat, kind: Literal["number", "date"]) -> np.ndarray:
    parsed = parse(table, replace(format, kind=kind))
    assert isinstance(parsed, Numbers)
    return parsed.values


def _is_among(labels: Labels, levels: Sequence[str]) -> np.ndarray:
    found = np.array(positions_among(labels, levels), int) >= 0
    return np.r_[found, "" in levels][labels.codes]


def _months(days: np.ndarray) -> np.ndarray:
    """Months since 1970, each taken as 31 days long, so that anniversaries differ by whole ones."""
    month = np.floor(np.nan_to_num(days)).astype("datetime64[D]").astype("datetime64[M]")
    return month.astype(int) + (days - month.astype("datetime64[D]").astype(int)) / 31


def _category(name: str, texts: Sequence[str], codes: np.ndarray, order: Sequence[str]) -> Column:
    """A column whose row i holds `texts[codes[i]]`, or is blank at −1."""
    coded = Column.coded(name, strings([*texts, ""]))
    assert coded.codes is not None
    return _without_unused(replace(coded, codes=coded.codes[codes], order=tuple(order)))


def _without_unused(column: Column) -> Column:
    return column.filter(np.ones(len(column), bool))
