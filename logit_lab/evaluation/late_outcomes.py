"""Outcomes that arrive after the rows were scored, joined to those rows by an ID."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from logit_lab.columns import ColumnFormat, Labels
from logit_lab.columns.parsed import as_labels
from logit_lab.findings import Finding, InputError, counted, listed, quoted
from logit_lab.modelling.plan import exact_name
from logit_lab.reading import Column, Table
from logit_lab.reading.arrow import from_numpy, strings


def shared_columns(table: Table, outcomes: Table, outcome: str) -> list[str]:
    """The columns of `outcomes` that could be the ID: those in both files, most varied first."""
    names = [name for name in outcomes.columns if table.find(name) is not None]
    names = [name for name in names if outcomes.find(name) is not outcomes.find(outcome)]
    return sorted(names, key=lambda name: -len(outcomes.columns[name].spellings))


def join_outcomes(
    table: Table, outcomes: Table, outcome: str, id: str | None = None
) -> tuple[Table, list[Finding]]:
    """`table` with an `outcome` column from `outcomes`, and findings on the IDs that do not pair.

    A row is left blank if its ID has no outcome, or has two that differ.
    """
    if (id := id or next(iter(shared_columns(table, outcomes, outcome)), None)) is None:
        raise InputError(
            f"{quoted(outcomes.name)} and {quoted(table.name)} share no column. Give their ID "
            "columns the same name."
        )
    ours, theirs = (_labels(source, id) for source in (table, outcomes))
    others = [name for name in outcomes.columns if name != exact_name(outcomes, id)]
    source = others[0] if len(others) == 1 else exact_name(outcomes, outcome)
    values, n_ids = _labels(outcomes, source).codes, len(theirs.keys)
    given = np.flatnonzero((theirs.codes >= 0) & (values >= 0))
    row_of = np.full(n_ids + 1, -1)
    row_of[theirs.codes[given]] = given
    conflicting = np.unique(
        theirs.codes[given][values[given] != values[row_of[theirs.codes[given]]]]
    )
    place = {key: i for i, key in enumerate(theirs.keys)}
    match = np.array([*(place.get(key, -1) for key in ours.keys), -1])
    unanswered = np.flatnonzero(row_of[match[:-1]] < 0)
    row_of[conflicting] = -1
    rows = row_of[match[ours.codes]]
    if (rows < 0).all():
        raise InputError(
            f"No {quoted(id)} of {quoted(table.name)} has an outcome in {quoted(outcomes.name)}."
        )
    cells = pa.concat_arrays([outcomes.columns[source].text(), strings([""])])
    joined = Column.coded(
        outcome, cells.take(from_numpy(rows % len(cells))), outcomes.columns[source].native
    )
    kept = {
        name: column for name, column in table.columns.items() if column is not table.find(outcome)
    }

    def repeated(ids: Labels) -> np.ndarray:
        return np.flatnonzero(np.bincount(ids.codes + 1)[1:] > 1)

    first, second = quoted(table.name), quoted(outcomes.name)
    problems = [
        ("no-outcome-yet", ours, unanswered, f"in {first} with no outcome yet, so not tested"),
        (
            "unscored-ids",
            theirs,
            np.setdiff1d(np.arange(n_ids), match),
            f"in {second} but not in {first}",
        ),
        (
            "conflicting-ids",
            theirs,
            conflicting,
            f"with outcomes that differ in {second}, so not tested",
        ),
        (
            "repeated-ids",
            theirs,
            np.setdiff1d(repeated(theirs), conflicting),
            f"repeated in {second} with one outcome",
        ),
        (
            "repeated-ids",
            ours,
            repeated(ours),
            f"on several rows of {first}, which all get its outcome",
        ),
    ]
    findings = [
        Finding(
            code,
            "warning" if len(found) > 0.1 * len(ids.keys) else "info",
            f"{counted(len(found), 'value')} of {quoted(id)} {what}: "
            f"{listed([*(quoted(ids.labels[i]) for i in found[:5]), *[''] * (len(found) - 5)])}.",
        )
        for code, ids, found, what in problems
        if len(found)
    ]
    return replace(table, columns={**kept, outcome: joined}), findings


def _labels(table: Table, name: str) -> Labels:
    return as_labels(table, ColumnFormat(exact_name(table, name), "category"))
