"""Turns the cells below a header into a Table: named columns, and rows that are all data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from logit_lab.findings import Finding, listed, quoted
from logit_lab.reading.arrow import strings, to_numpy
from logit_lab.reading.column import Column
from logit_lab.reading.footer import find_totals_and_notes
from logit_lab.reading.header import Header
from logit_lab.reading.names import tidy, unique_names
from logit_lab.reading.request import Request
from logit_lab.reading.table import ReadOptions, Table


def assemble(columns: list[Column], header: Header, layout: ReadOptions, request: Request) -> Table:
    """The Table of these cells, without blank rows, repeated headers, totals and notes."""
    titles = [*header.names, *[""] * len(columns)][: len(columns)]
    numbers = np.arange(header.start + 1, header.start + 1 + len(columns[0]) if columns else 0)
    keep = ~_matching_rows(columns, [""] * len(columns))
    repeats = _header_repeats(columns, titles) & keep
    keep &= ~repeats
    # Among new rows of one column, an empty line is a row whose value is blank.
    lone = len(columns) == 1 == len(request.expected)
    if not (keep.any() or (lone and len(keep))):
        raise request.error("has column names, but no rows of data below them.")

    keep_footer = bool(request.options.keep_total_row)
    footer = {} if keep_footer else find_totals_and_notes(columns, np.flatnonzero(keep))
    keep[list(footer)] = False
    if lone:
        keep[: np.flatnonzero(keep).max(initial=0) if footer else None] = True
    if not keep.all():
        columns = [column.filter(keep) for column in columns]

    totals = sorted(numbers[row] for row, is_total in footer.items() if is_total)
    remarks = sorted(numbers[row] for row, is_total in footer.items() if not is_total)
    left_out = [
        ("title-rows", header.skipped, "a title, units or other text above the data"),
        ("repeated-header", numbers[repeats].tolist(), "the column names again"),
        ("total-row", totals, "totals"),
        ("footnotes", remarks, "notes below the data"),
    ]
    notes = [
        Finding(code, "info", f"Left out {row_list(rows)}: {what}.")
        for code, rows, what in left_out
        if rows
    ]
    named, naming_notes = _name(columns, titles, header, request)
    layout = replace(layout, header_row=header.row, keep_total_row=keep_footer)
    return Table(request.name, named, numbers[keep], layout, (*notes, *naming_notes))


def assemble_variables(columns: list[Column], format: str, request: Request) -> Table:
    """The Table of a format that names its columns itself, and holds nothing but data."""
    request = replace(request, options=ReadOptions(keep_total_row=True))
    header = Header([column.name for column in columns], 1, 0, [])
    return replace(assemble(columns, header, ReadOptions(), request), layout=ReadOptions(format))


def row_list(numbers: Sequence[int] | np.ndarray) -> str:
    """Row numbers as a phrase: "row 4", or "rows 4, 7 and 12"."""
    return f"row{'s' * (len(numbers) > 1)} {listed([str(number) for number in numbers])}"


def _header_repeats(columns: Sequence[Column], titles: Sequence[str]) -> np.ndarray:
    """Where files were joined end to end. A row "female, smoker" under those names is data."""
    found = _matching_rows(columns, titles)
    if found.any():
        counts = (_matching_rows([c], [t]).sum() for c, t in zip(columns, titles, strict=True))
        found &= len(columns) > 1 and found.sum() in counts
    return found


def _matching_rows(columns: Sequence[Column], cells: Sequence[str]) -> np.ndarray:
    """Which rows hold just these cells, padding apart."""
    found = np.zeros(len(columns[0]) if columns else 0, bool)
    rows = np.arange(len(found))
    for column, cell in sorted(zip(columns, cells, strict=True), key=lambda p: len(p[0].spellings)):
        is_whole = len(rows) == len(found)
        texts = pc.utf8_trim_whitespace(column.spellings if is_whole else column.text(rows))
        same = to_numpy(pc.is_in(texts, strings([cell.strip()])))
        if not len(rows := rows[column.spread(same) if is_whole else same]):
            break
    found[rows] = True
    return found


def _name(
    columns: list[Column], titles: list[str], header: Header, request: Request
) -> tuple[dict[str, Column], list[Finding]]:
    """Columns with neither a name nor a value are dropped."""
    kept: list[Column] = []
    wanted: list[str] = []
    for position, (column, title) in enumerate(zip(columns, titles, strict=True), 1):
        # With no header a column is known by its place, which an empty neighbour must not move.
        name = (given := tidy(title)) or f"column_{len(kept) + 1 if header.row else position}"
        unnamed = not given and name not in request.expected
        if not (unnamed and not column.cell(0).strip() and _matching_rows([column], [""]).all()):
            question = tidy(header.labels[position - 1]) if position <= len(header.labels) else ""
            kept.append(replace(column, label=question) if question not in ("", name) else column)
            wanted.append(name)
    names = unique_names(wanted)

    notes = []
    if not header.row:
        message = (
            "No row of column names was found, so the columns are column_1, column_2 and so on."
        )
        notes.append(Finding("no-header", "info", message))
    if changed := [quoted(new) for old, new in zip(wanted, names, strict=True) if old != new]:
        message = f"Some columns share a name. The later ones are now {listed(changed)}."
        notes.append(Finding("repeated-names", "info", message))
    return {n: replace(column, name=n) for n, column in zip(names, kept, strict=True)}, notes
