"""For each column: how it is read, whether a model should use it, and why."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from logit_lab.features.columns import kinds
from logit_lab.features.columns.doubts import doubts
from logit_lab.features.columns.formats import ColumnFormat
from logit_lab.features.columns.parsing import cached, column_of, levels, quantities, settled
from logit_lab.findings import Finding, counted
from logit_lab.reading import Column, Table, name_key

# A column of labels with fewer cells filled than this share is an overflow or a margin note.
_MIN_FILLED_SHARE = 0.02
_LONG_TABLE = 50_000


@dataclass(frozen=True)
class Profile:
    """`n_missing` counts unreadable cells too. A `repeating_id` should group the test folds."""

    format: ColumnFormat
    used: bool
    reason: str
    n_missing: int
    n_distinct: int
    repeating_id: bool = False
    findings: tuple[Finding, ...] = ()


def profile_columns(table: Table, overrides: tuple[ColumnFormat, ...] = ()) -> dict[str, Profile]:
    # Whatever an override says is the user's choice, even if it began as a copy of a profile's.
    asked = {name_key(format.name): replace(format, inferred=False) for format in overrides}

    def profile(column: Column) -> Profile:
        return _profile(table, column, asked.get(name_key(column.name)) if asked else None)

    # pyarrow and NumPy let other threads run, which pays only on long columns.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        each = pool.map if table.n_rows > _LONG_TABLE else map
        profiles = dict(zip(table.columns, each(profile, table.columns.values()), strict=True))
    # Training allocates through NumPy, which cannot reuse what pyarrow keeps after reading.
    pa.default_memory_pool().release_unused()
    return profiles


def profile_column(table: Table, format: ColumnFormat) -> Profile:
    """One column under a saved format. Its findings say what that format left in doubt."""
    return _profile(table, column_of(table, format.name), format)


def _profile(table: Table, column: Column, asked: ColumnFormat | None) -> Profile:
    def build() -> Profile:
        format = asked or ColumnFormat(column.name, kinds.decide_kind(table, column))
        if format.name != column.name:
            format = replace(format, name=column.name)
        if format.kind in ("number", "date"):
            profile = _of_quantities(table, column, format)
        else:
            profile = _of_labels(column, format, chosen=asked is not None)
        n_filled = len(column) - profile.n_missing
        ticked = format.kind == "category" and kinds.is_tick(n_filled, len(column))
        if profile.n_distinct == 1 and ticked:
            return replace(profile, used=True, reason="one value or blank, like a tick box")
        if profile.n_distinct < 2:
            reason = "the same in every row" if n_filled else "blank in every row"
            return replace(profile, used=False, reason=reason)
        return profile

    return cached(column, ("profile", asked), build)


def _of_quantities(table: Table, column: Column, format: ColumnFormat) -> Profile:
    found = quantities(table, column, format)
    blank = np.isnan(found.values)
    reason = f"{format.kind}s"
    if found.n_distinct and "%" in column.spellings[int(blank.argmin())].as_py():
        reason = "percentages, read as fractions"
    findings = tuple(doubts(table, column, format, found))
    n_missing = column.count(blank)
    return Profile(
        settled(format, found), True, reason, n_missing, found.n_distinct, False, findings
    )


def _of_labels(column: Column, format: ColumnFormat, chosen: bool) -> Profile:
    n_distinct, n_missing = kinds.label_counts(column, format)
    n_filled = len(column) - n_missing
    repeating = format.kind == "id" and kinds.is_repeating_id(column, n_distinct, n_filled)
    used, reason = True, counted(n_distinct, "category", "categories")
    if not chosen and n_filled < min(_MIN_FILLED_SHARE * len(column), 2 * n_distinct):
        used, reason = False, "blank in nearly every row"
    elif format.kind == "text":
        reason = "free text"
    elif format.kind == "id":
        used, reason = False, "a name or an ID"
        if repeating:
            reason = "an ID that several rows share"
        elif n_distinct > n_filled / 2:
            rows = "every row" if n_distinct == n_filled else "most rows"
            reason = f"different in {rows}, like an ID"
    elif n_distinct > kinds.MAX_CATEGORIES:
        used, reason = chosen, reason if chosen else f"{reason} are too many to learn from"
    if format.kind == "category" and used:
        format = replace(format, na_is_label=levels(column, format).na_is_label)
    return Profile(format, used, reason, n_missing, n_distinct, repeating)
