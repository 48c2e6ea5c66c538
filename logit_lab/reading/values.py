"""Typed values, as workbooks and statistics files store them, made into columns of text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.reading.arrow import from_numpy, strings, to_numpy
from logit_lab.reading.column import Column


def column_from_values(cells: Sequence[Any]) -> Column:
    """An unnamed column of Python values."""
    types = set(map(type, cells))
    if float in types and types <= {float, type(None)}:
        return column_from_numbers(np.array(cells, float))
    if bool in types:  # True and 1.0 are one key of a dict
        cells = list(map(cell_text, cells))
    distinct = dict.fromkeys(cells)
    numbers = [cell for cell in distinct if isinstance(cell, float)]
    others = [cell for cell in distinct if not isinstance(cell, float)]
    places = dict(zip([*numbers, *others], range(len(distinct)), strict=True))
    codes = np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))
    texts = [number_texts(from_numpy(np.array(numbers, float))), strings(map(cell_text, others))]
    return recoded(pa.concat_arrays(texts), codes, float in types)


def column_from_numbers(values: np.ndarray) -> Column:
    """An unnamed column of floats, in which NaN is blank."""
    encoded = from_numpy(values).dictionary_encode()
    return Column("", number_texts(encoded.dictionary), to_numpy(encoded.indices), native=True)


def number_texts(numbers: pa.Array) -> pa.Array:
    """Each float64 as the shortest text that gives it back, and NaN as none."""
    values, texts = to_numpy(numbers), numbers.cast(pa.string())
    # pyarrow would write a phone number with an exponent, and 1e-07 as 1e-7.
    sizes = np.abs(values)
    if (odd := ~((sizes < 1e9) & (sizes >= 1e-4))).any():
        written = strings(map(cell_text, values[odd].tolist()))
        return pc.replace_with_mask(texts, from_numpy(odd), written)
    return texts


def recoded(texts: pa.Array, codes: np.ndarray, native: bool) -> Column:
    """An unnamed column whose row i holds `texts[codes[i]]`. Equal texts become one spelling."""
    spelled = Column.coded("", texts, native)
    return replace(spelled, codes=spelled.codes[codes])  # type: ignore[index]


def concatenated(parts: Sequence[Column]) -> Column:
    """An unnamed column of these columns' rows, end to end."""
    codes, start = [], 0
    for part in parts:
        codes.append(part.spread(np.arange(start, start := start + len(part.spellings))))
    return recoded(pa.concat_arrays([p.spellings for p in parts]), np.concatenate(codes), False)


def respelled(
    column: Column, spell: Callable[[str], str], rows: np.ndarray | None = None
) -> Column:
    """The column with `spell` applied to its cells: all, or those at the positions `rows`."""
    old = column.spellings
    codes = column.spread(np.arange(len(old)))
    chosen = slice(None) if rows is None else rows
    used, places = np.unique(codes[chosen], return_inverse=True)
    codes[chosen] = len(old) + places
    new = strings(map(spell, old.take(from_numpy(used)).to_pylist()))
    both = replace(column, spellings=pa.concat_arrays([old, new]), codes=codes)
    return both.take(np.arange(len(both)))


def cell_text(cell: Any) -> str:
    """A typed value as the text that a CSV file would hold."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0") if cell == cell else ""
    if isinstance(cell, timedelta):
        return duration_text(cell.total_seconds())
    if isinstance(cell, bool):
        return str(cell).upper()
    return "" if cell is None else str(cell).removesuffix(" 00:00:00")


def duration_text(seconds: float) -> str:
    """A duration as hours, minutes and seconds, which does not start again after a day."""
    whole, thousandths = divmod(round(abs(seconds) * 1000), 1000)
    clock = f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"
    return "-" * (seconds < 0) + clock + f".{thousandths:03}".rstrip("0").rstrip(".")
