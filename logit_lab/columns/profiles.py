"""For each column: how it is read, whether a model should use it, and why."""

from dataclasses import dataclass, replace
from typing import Literal

from logit_lab.columns import kinds
from logit_lab.columns.findings import mixed_numbers_finding, quantity_findings, sentinel_findings
from logit_lab.columns.formats import ColumnFormat, Items
from logit_lab.columns.labels import split_codes
from logit_lab.columns.parsing import column_of, levels, parse, quantities
from logit_lab.columns.quantities import Quantities
from logit_lab.columns.sentinels import code_text, find_suspects
from logit_lab.columns.surveys import survey_metadata
from logit_lab.findings import Finding, counted, quoted
from logit_lab.memory import return_memory
from logit_lab.reading import Column, Table, name_key
from logit_lab.reading.arrow import LONG_COLUMN
from logit_lab.threads import map_threads

# A column of labels with fewer cells filled than this share, or of under 5 numbers, is an overflow
# or a margin note.
_MIN_FILLED_SHARE = 0.02
_ROWS_FOR_A_LEVEL = 10


@dataclass(frozen=True)
class Profile:
    """A column's format, whether a model should use it, and why.

    `n_missing` counts unreadable cells too. A `repeating_id` should group the test folds. Past
    1,000 different numbers or dates, `n_distinct` is only a lower bound.
    """

    format: ColumnFormat
    used: bool
    reason: str
    n_missing: int
    n_distinct: int
    repeating_id: bool = False
    findings: tuple[Finding, ...] = ()


def profile_columns(table: Table, overrides: tuple[ColumnFormat, ...] = ()) -> dict[str, Profile]:
    """Each column's Profile, under its format among `overrides` or else an inferred one."""
    # A page asks several times at each click, which adds up over a thousand columns.
    last = table.cache.get("profiles")
    if last is None or last[0] != overrides:
        last = table.cache["profiles"] = overrides, _profile_all(table, overrides)
    return dict(last[1])


def _profile_all(table: Table, overrides: tuple[ColumnFormat, ...]) -> dict[str, Profile]:
    # Whatever an override says is the user's choice, even if it began as a copy of a profile's.
    asked = {name_key(format.name): replace(format, inferred=False) for format in overrides}

    metadata = survey_metadata(table)

    def profile(column: Column) -> Profile:
        found = _profile(table, column, asked.get(name_key(column.name)) if asked else None)
        if tool := metadata.get(column.name):
            return replace(found, used=False, reason=f"recorded by {tool}, not an answer")
        return found

    profiles = map_threads(profile, table.columns.values(), table.n_rows > LONG_COLUMN)
    return_memory()
    return dict(zip(table.columns, profiles, strict=True))


def profile_of(table: Table, column: Column, overrides: tuple[ColumnFormat, ...]) -> Profile:
    """One column's entry in `profile_columns`."""
    own = [format for format in overrides if name_key(format.name) == name_key(column.name)]
    return _profile(table, column, replace(own[-1], inferred=False) if own else None)


def profile_column(table: Table, format: ColumnFormat) -> Profile:
    """One column under a saved format. Its findings say what that format left in doubt."""
    return _profile(table, column_of(table, format.name), format)


def _profile(table: Table, column: Column, asked: ColumnFormat | None) -> Profile:
    def build() -> Profile:
        format = asked or ColumnFormat(column.name, kinds.decide_kind(table, column))
        if format.name != column.name:
            format = replace(format, name=column.name)
        if column.value_labels and not format.value_labels:
            format = replace(format, value_labels=column.value_labels)
        if format.missing:
            format = replace(format, missing=split_codes(column, format.missing))
        elif column.user_missing:
            format = replace(format, missing=column.user_missing)
        if format.kind in ("number", "date"):
            profile = _profile_quantities(table, column, format)
        elif format.kind == "choices":
            profile = _profile_choices(table, column, format)
        else:
            profile = _profile_labels(column, format, chosen=asked is not None)
        n_filled = len(column) - profile.n_missing
        checkbox = format.kind == "category" and kinds.is_checkbox(n_filled, len(column))
        if profile.n_distinct == 1 and checkbox:
            return replace(profile, used=True, reason="one value or blank, like a tick box")
        if profile.n_distinct < 2:
            reason = "the same in every row" if n_filled else "blank in every row"
            return replace(profile, used=False, reason=reason)
        least = min(5, len(column) / 10)
        if format.kind not in ("number", "date"):
            least = min(_MIN_FILLED_SHARE * len(column), 2 * profile.n_distinct)
        if n_filled < least and not asked:
            return replace(profile, used=False, reason="blank in nearly every row")
        return profile

    return column.memoize(("profile", asked), build)


def _profile_quantities(table: Table, column: Column, format: ColumnFormat) -> Profile:
    asked, found = format, quantities(table, column, format)
    format = found.format
    findings: list[Finding] = []
    if format.kind == "number":
        # The cells are read a second time only where there are sentinels.
        whole = (
            quantities(table, column, replace(format, sentinels=())) if asked.sentinels else found
        )
        suspects = find_suspects(column, whole)
        if format.sentinels is None and suspects.certain:
            format = replace(format, sentinels=tuple(map(code_text, suspects.certain)))
            found = quantities(table, column, format)
        if not format.notation and (notation := _notation(found)):
            format = replace(format, notation=notation)
            if not found.unreadable.any():
                column.cache["quantities", format] = found  # no word is left to read
            found = quantities(table, column, format)
        if suspects.codes:
            findings += sentinel_findings(column, format, whole, suspects)
    reason = f"{format.kind}s"
    if "%" in found.example:
        reason = "percentages, read as fractions"
    elif format.notation == "time" and format.kind == "number":
        reason = "times, read as hours"
    findings[:0] = quantity_findings(table, column, asked, found)
    n_missing = column.count(found.blank)
    return Profile(format, True, reason, n_missing, found.n_seen, False, tuple(findings))


def _notation(found: Quantities) -> Literal["time", "flag"] | None:
    if ":" in found.example:
        return "time"
    return "flag" if found.extremes == (0, 1) and found.n_seen == 2 else None


def _profile_choices(table: Table, column: Column, format: ColumnFormat) -> Profile:
    format = replace(format, separator=format.separator or kinds.separator_of(column))
    options = parse(table, format)
    assert isinstance(options, Items)
    reason = f"lists of ticked options, {len(options.keys):,} in all"
    return Profile(format, True, reason, 0, len(options.keys))


def _profile_labels(column: Column, format: ColumnFormat, chosen: bool) -> Profile:
    n_distinct, n_missing = kinds.label_counts(column, format)
    n_filled = len(column) - n_missing
    repeating = format.kind == "id" and kinds.is_repeating_id(column, n_distinct, n_filled)
    used, reason = True, counted(n_distinct, "category", "categories")
    many = n_distinct > kinds.MANY_VALUES and not chosen
    example = kinds.non_numeric_cell(column) if many else None
    if format.kind == "text":
        reason = "free text"
    elif format.kind == "id":
        used, reason = False, "a name or an ID"
        if repeating:
            reason = "an ID that several rows share"
        elif example:
            reason = f"numbers mixed with text, such as {quoted(example)}"
        elif n_distinct > n_filled / 2:
            rows = "every row" if n_distinct == n_filled else "most rows"
            reason = f"different in {rows}, like an ID"
    elif n_distinct > max(kinds.MAX_CATEGORIES, n_filled / _ROWS_FOR_A_LEVEL):
        used, reason = chosen, reason if chosen else f"{reason} are too many to learn from"
    if format.kind == "category" and used:
        format = replace(format, na_is_label=levels(column, format).na_is_label)
    findings = (mixed_numbers_finding(column, example, n_distinct),) if example and used else ()
    return Profile(format, used, reason, n_missing, n_distinct, repeating, findings)
