"""Knows a row of totals by its arithmetic, whatever its label."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.reading.arrow import PLAIN_NUMBER, floats, matches
from logit_lab.reading.column import Column

_FIGURE = re.compile(r"\W{0,3}\d[\d.,' \u00a0\u202f]*(\W|[a-zA-Z]{1,3})?")
_JUDGED_FIGURES = 12
_RECENT = 50
_SHORT_TABLE = 2000
_MAX_SUBTOTALS = 2000


def is_total(columns: Sequence[Column], above: np.ndarray, row: int) -> bool:
    """Whether a row sums the rows `above` it in some column, and sums or averages most others."""
    if len(above) < 4:
        return False

    def summaries(column: Column) -> set[str | None]:
        return {_summary(*numbers) for numbers in _readings(column, np.append(above, row))}

    figures = _figures(columns, row)
    if not any("sum" in summaries(c) for c in _possible_sums(columns, figures, above, row)):
        return False
    return sum(summaries(column) == {None} for column in figures) <= len(figures) / 2


def subtotals(columns: Sequence[Column], rows: np.ndarray, total: int) -> list[int]:
    """The rows that are blank where the `total` is, and sum the rows since the last such row."""
    labels = min(j for j, column in enumerate(columns) if column.cell(total).strip())
    blank = [c for c in columns[labels:] if not c.cell(total).strip()] or columns[:labels]
    rows = rows[rows < total]
    alike = np.full(len(rows), bool(blank))
    for column in blank[-3:]:
        alike &= column.spread(matches(column.spellings, r"^\s*$"))[rows]
    ends = np.flatnonzero(alike)
    if not 1 < len(ends) <= min(_MAX_SUBTOTALS, len(rows) / 2):
        return []
    for column in _figures(columns, total):
        for values, _ in _readings(column, rows):
            values = np.nan_to_num(values)
            sums = np.diff(np.cumsum(np.where(alike, 0, values))[ends], prepend=0)
            if sums.any() and np.allclose(sums, values[ends], rtol=1e-6):
                return rows[ends].tolist()
    return []


def _figures(columns: Sequence[Column], row: int) -> list[Column]:
    return [c for c in columns[:200] if _FIGURE.fullmatch(c.cell(row).strip())][:_JUDGED_FIGURES]


def _possible_sums(
    columns: Sequence[Column], figures: list[Column], above: np.ndarray, row: int
) -> Iterator[Column]:
    """The columns in which a row stands out from recent ones. Most files then need no summing."""
    recent = above[-_RECENT:]
    gaps = (c for c in columns[:_JUDGED_FIGURES] if not c.cell(row).strip())
    # A row that leaves a usually filled column blank need not be so much larger, or larger at all.
    gapped = any(np.mean([*map(bool, c.text(recent).to_pylist())]) > 0.6 for c in gaps)
    factor = 2 if not gapped else 1 if len(above) > _SHORT_TABLE else 0
    for column in figures:
        *cells, last = column.text(np.append(recent, row)).to_pylist()
        for mark in ".," if "," in last else ".":
            size = _size(last, mark)
            if all(size > factor * _size(cell, mark) for cell in cells):
                yield column
                break


def _size(cell: str, mark: str) -> float:
    """A figure's magnitude under this decimal mark, or 0 if it has no digits."""
    whole, _, fraction = re.sub(rf"[^0-9{mark}]", "", cell).partition(mark)
    return float(f"0{whole}.{fraction.partition(mark)[0]}")


def _readings(column: Column, rows: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """The cells as numbers, under each decimal mark, and half of the last one's last digit."""
    cells, readings = column.text(rows), []
    for mark in ".," if matches(cells, ",").any() else ".":
        plain = _plain(cells, mark)
        decimals = len(plain[-1].as_py().partition(".")[2])
        values = floats(plain, matches(plain, PLAIN_NUMBER))
        values[np.abs(values) > 1e100] = np.nan
        readings.append((values, 0.5 * 10.0**-decimals))
    return readings


def _plain(cells: pa.Array, mark: str) -> pa.Array:
    """The cells without currency, units or separators of thousands."""
    if mark == "." and not matches(cells, r"[^\d.e-]").any():
        return cells
    cells = pc.replace_substring_regex(cells, r"^\((.*)\)$", r"-\1")
    cells = pc.replace_substring_regex(cells, rf"[^\pL\d{mark}-]|\pL+$", "")
    return pc.replace_substring(cells, mark, ".")


def _summary(values: np.ndarray, rounding: float) -> str | None:
    """What the last value is of the others: a "sum" beyond chance, another "statistic", or None."""
    last, others = values[-1], values[:-1][~np.isnan(values[:-1])]
    if not len(others) or np.isnan(last):
        return None
    # Figures that are shown rounded add up only nearly.
    slack = 1e-9 * abs(last) + (rounding * np.sqrt(len(others)) if rounding < 0.5 else 0)
    # Among subtotals, each row is counted twice.
    sums = min(abs(others.sum() - last), abs(others.sum() / 2 - last)) <= slack
    beyond_chance = abs(last) > np.abs(others).max() or abs(last) > 2000 * max(rounding, slack)
    if sums and beyond_chance and np.count_nonzero(others) > 3:
        return "sum"
    averages = abs(others.mean() - last) <= rounding + 1e-9 * abs(last)
    return "statistic" if sums or averages or last == len(others) else None
