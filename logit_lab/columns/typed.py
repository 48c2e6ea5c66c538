"""Cells typed one at a time, as into a form, under the formats that a model learned."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from logit_lab.columns.formats import PERCENT, ColumnFormat, Numbers
from logit_lab.columns.parsing import parse
from logit_lab.columns.quantities import forget_conventions
from logit_lab.findings import InputError, date_text, quoted
from logit_lab.reading import Column, Table
from logit_lab.reading.arrow import strings


def typed_table(cells: Mapping[str, Sequence[str]]) -> Table:
    """A Table whose cells are read as a text file's, each column without regard to the others."""
    columns = {name: Column(name, strings(texts)) for name, texts in cells.items()}
    table = Table("The form", columns, np.arange(max(map(len, cells.values()), default=0)) + 1)
    forget_conventions(table)
    return table


def as_typed(value: float, format: ColumnFormat) -> str:
    """A number or date as a cell that the format reads back to it."""
    if format.kind == "date":
        return f"{date_text(value)} {_clock(value % 1 * 24)}".removesuffix(" 0:00")
    if format.notation == "time" and value >= 0:
        return _clock(value)
    text = _percent(value) if format.unit == PERCENT else f"{value:.10g}"
    return text.replace(".", format.decimal or ".")


def in_words(value: float, format: ColumnFormat) -> str:
    """A number or date written so that no reader can take it for another."""
    if format.kind == "date":
        day = np.datetime64(int(np.floor(value)), "D").item()
        return f"{day.day} {day:%B %Y}, {_clock(value % 1 * 24)}".removesuffix(", 0:00")
    if format.notation == "time" and value >= 0:
        return _clock(value)
    if format.unit == PERCENT:
        return _percent(value)
    text = f"{value:.10g}"
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # 1.286 could be 1286


def typed_edges(text: str, format: ColumnFormat, low: float, high: float) -> list[float]:
    """A typed list of band edges, rising, each read as a cell of a column with this range.

    A comma or a space parts two numbers unless it could stand in one of the column's own.
    """
    format = replace(format, missing=(), sentinels=())

    def read(cell: str) -> float:
        numbers = parse(typed_table({format.name: [cell]}), format)
        assert isinstance(numbers, Numbers)
        return float(numbers.values[0])

    def parts(entry: str) -> list[str]:
        is_foreign = format.decimal != "," and re.search(r",(?!\d{3}\b)", entry)
        is_one = not is_foreign and low - (high - low) <= read(entry) <= high + (high - low)
        return [entry] if is_one else re.split(r",|\s+(?=[\d-])", entry)

    entries = filter(str.strip, re.split(r";|,\s", text))
    values = {cell: read(cell) for entry in entries for cell in parts(entry) if cell.strip()}
    for cell, value in values.items():
        if np.isnan(value):
            raise InputError(
                f"{quoted(cell.strip())} is not a number, so it cannot start a band of "
                f"{quoted(format.name)}. Put semicolons between the edges, as in 40; 65."
            )
    return sorted(set(values.values()))


def _percent(value: float) -> str:
    return f"{100 * value:.10g}%"


def _clock(hours: float) -> str:
    minutes, seconds = divmod(round(hours * 3600), 60)
    return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds)
