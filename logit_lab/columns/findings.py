"""What the user should know about how a column of numbers or dates was read."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from logit_lab.columns.formats import ColumnFormat
from logit_lab.columns.labels import label_key
from logit_lab.columns.numbers import unit_of
from logit_lab.columns.quantities import Quantities
from logit_lab.columns.sentinels import Suspects, code_text
from logit_lab.findings import Finding, Fix, counted, listed, quoted
from logit_lab.reading import Column, Table

_CONVENTIONS = {
    ".": "with a decimal point",
    ",": "with a decimal comma",
    "dmy": "day first",
    "mdy": "month first",
}


def quantity_findings(
    table: Table, column: Column, format: ColumnFormat, found: Quantities
) -> Iterator[Finding]:
    """Findings on how a column of numbers or dates was read under the `format` asked for."""
    asked = format.date_order if format.kind == "date" else format.decimal
    if found.alternative and found.way != asked:
        yield _ambiguity(table, column, format, found)
    if format.kind == "number" and found.example and (unit := unit_of(found.example)):
        message = (
            f"Cells such as {quoted(found.example)} in {quoted(column.name)} were read as plain "
            f"numbers of {quoted(unit)}. Training rows and new rows must use the same unit."
        )
        yield Finding("ambiguous-unit", "info", message)
    if found.unreadable.any():
        yield _unreadable(table, column, format, found)
    if found.censored is not None:
        yield _censoring(table, column, found.censored)


def mixed_numbers_finding(column: Column, cell: str, n_distinct: int) -> Finding:
    """The warning that cells such as `cell` turn a column of numbers into categories."""
    message = (
        f"{quoted(column.name)} is read as {n_distinct:,} categories, because of cells such as "
        f"{quoted(cell)}. If it holds quantities, write them as plain numbers in one unit."
    )
    return Finding("numbers-as-categories", "warning", message)


def _fix(label: str, format: ColumnFormat, **changes: Any) -> Fix:
    return Fix(label, {"formats": (replace(format, **changes),)})


def _ambiguity(table: Table, column: Column, format: ColumnFormat, found: Quantities) -> Finding:
    assert found.alternative
    convention, alternative = found.alternative
    values, others = column.spread(found.values), column.spread(alternative)
    row = int(np.argmax((values != others) & ~(np.isnan(values) & np.isnan(others))))

    def shown(value: float) -> str:
        if np.isnan(value):
            return "a blank"
        if format.kind == "number":
            return f"{value:.10g}"
        return np.datetime64(int(np.floor(value)), "D").item().strftime("%d %B %Y").lstrip("0")

    message = (
        f"In {quoted(column.name)}, {quoted(column.cell(row).strip())} (row "
        f"{table.row_numbers[row]}) could be {shown(values[row])} or {shown(others[row])}. It was "
        f"read as {shown(values[row])}{'' if found.guessed else ', to match the other columns'}."
    )
    change: dict = {"date_order" if format.kind == "date" else "decimal": convention}
    label = f"Read it {_CONVENTIONS[convention]}, as {shown(others[row])}"
    fix = _fix(label, format, inferred=False, **change)
    code = "ambiguous-date" if format.kind == "date" else "ambiguous-number"
    return Finding(code, "warning" if found.guessed else "info", message, fix)


def _unreadable(table: Table, column: Column, format: ColumnFormat, found: Quantities) -> Finding:
    rows = np.flatnonzero(column.spread(found.unreadable))
    cells = [
        f"{quoted(column.cell(row).strip())} in row {table.row_numbers[row]}" for row in rows[:3]
    ]
    cells += [""] * (len(rows) - len(cells))
    message = (
        f"{quoted(column.name)} holds {format.kind}s, but {counted(len(rows), 'cell')} "
        f"could not be read and {'is' if len(rows) == 1 else 'are'} treated as blank: "
        f"{listed(cells, 3)}."
    )
    words = tuple(dict.fromkeys(cell.strip() for cell in column.text(rows[:1000]).to_pylist()))
    fix = _fix("They mean “missing”", format, missing=(*format.missing, *words))
    return Finding("unreadable-cells", "warning", message, fix if len(words) <= 10 else None)


def _censoring(table: Table, column: Column, censored: np.ndarray) -> Finding:
    rows = np.flatnonzero(column.spread(censored))
    message = (
        f"{quoted(column.name)} has {counted(len(rows), 'cell')} beyond a limit, such as "
        f"{quoted(column.cell(rows[0]).strip())} in row {table.row_numbers[rows[0]]}. Each is read "
        "as the limit itself."
    )
    return Finding("read-at-limit", "info", message)


def sentinel_findings(
    column: Column, format: ColumnFormat, found: Quantities, suspects: Suspects
) -> Iterator[Finding]:
    """Which codes were taken for blanks, and which may be. `found` still holds them all."""
    labels = {label_key(code): f" ({quoted(label)})" for code, label in column.value_labels}
    taken = tuple(
        code for code in map(code_text, suspects.codes) if code in (format.sentinels or ())
    )
    doubtful = tuple(code_text(code) for code in suspects.codes if code not in suspects.certain)

    def holds(codes: tuple[str, ...]) -> str:
        n_rows = column.count(np.isin(found.values, [float(code) for code in codes]))
        low, high = map(code_text, suspects.rest)
        return (
            f"{quoted(column.name)} holds {listed([c + labels.get(c, '') for c in codes])} in "
            f"{counted(n_rows, 'row')}, apart from its other values ({low} to {high})."
        )

    if taken:
        message = f"{holds(taken)} That is taken as a code for “missing”, and treated as blank."
        fix = _fix(f"Keep {listed(taken)} as real", format, sentinels=())
        yield Finding("missing-code-blanked", "info", message, fix)
    if doubtful:
        message = f"{holds(doubtful)} If that is a code for “missing”, it will distort the model."
        missing = (*format.missing, *doubtful)
        fix = _fix(f"Treat {listed(doubtful)} as blank", format, missing=missing)
        yield Finding("missing-code", "warning", message, fix)
