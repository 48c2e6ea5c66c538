"""A recipe's steps applied to a table: `prepare` for training, `Preparation.apply` for new rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from logit_lab.columns import ColumnFormat
from logit_lab.columns.parsing import column_of
from logit_lab.columns.profiles import profile_of
from logit_lab.columns.quantities import share_conventions
from logit_lab.findings import Fix, InputError, date_text, listed, quoted
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.steps import (
    Derived,
    Filter,
    Interval,
    KeepLevels,
    Step,
    check_kinds,
)
from logit_lab.reading import Column, Table
from logit_lab.reading.arrow import LONG_COLUMN
from logit_lab.threads import map_threads

_RESULT, _ORIGIN = "prepared", "prepared by"


@dataclass(frozen=True)
class BoundStep:
    """A step, with the formats in which training read its sources."""

    step: Step
    formats: tuple[ColumnFormat, ...]


@dataclass(frozen=True)
class Preparation:
    """The steps that a model's rows went through, in order."""

    steps: tuple[BoundStep, ...] = ()

    def apply(self, table: Table) -> tuple[Table, list[tuple[Filter, np.ndarray]]]:
        """All of a new table's rows, prepared, and those that fail each filter.

        A step whose sources the table lacks, as it may lack the outcome, is passed over.
        """
        failed = []
        for bound in self.steps:
            step = bound.step
            if any(table.find(name) is None for name in step.sources):
                continue
            if isinstance(step, Filter):
                failed.append((step, ~step.holds(table, bound.formats)))
            else:
                table = with_column(table, step.apply(table, bound.formats))
        return table, failed

    def roots(self, name: str) -> tuple[str, ...]:
        """The file's own columns from which a column comes."""
        names = [name]
        for step in reversed(list(self.derived)):
            names = [n for own in names for n in (step.sources if own == step.name else (own,))]
        return tuple(dict.fromkeys(names))

    @property
    def derived(self) -> Iterator[Derived]:
        """The steps that add a column."""
        return (bound.step for bound in self.steps if isinstance(bound.step, Derived))

    @property
    def formats(self) -> tuple[ColumnFormat, ...]:
        """How to read the added numbers, in which nothing is an ID or a code for missing."""
        intervals = (step for step in self.derived if isinstance(step, Interval))
        return tuple(ColumnFormat(step.name, "number", ".", sentinels=()) for step in intervals)


def prepare(table: Table, recipe: Recipe) -> Table:
    """The table to train on: with the recipe's steps applied, and only the rows that they keep.

    The last result is cached, and is itself returned unchanged, so any caller may ask again.
    """
    if not recipe.steps or _ORIGIN in table.cache:
        return table
    read = {column.name for s in recipe.steps for n in s.sources if (column := table.find(n))}
    read |= {step.name for step in recipe.steps if isinstance(step, Derived)}
    key = recipe.steps, tuple(format for format in recipe.formats if _name(table, format) in read)
    cached = table.cache.get(_RESULT)
    if cached is None or cached[0] != key:
        cached = table.cache[_RESULT] = key, _prepared(table, *key)
    return cached[1]


def preparation_of(prepared: Table) -> Preparation:
    """The steps by which `prepare` made this table."""
    return prepared.cache.get(_ORIGIN, Preparation())


def with_column(table: Table, column: Column) -> Table:
    """The table with this column in the place of its namesake, or else at the end."""
    name = old.name if (old := table.find(column.name)) is not None else column.name
    changed = replace(table, columns={**table.columns, name: replace(column, name=name)})
    share_conventions(table, changed)
    return changed


def condition_text(step: Filter) -> str:
    """A filter as a clause: “age” is 18 or more."""
    name = quoted(step.column)
    if isinstance(step, KeepLevels):
        levels = [quoted(level) if level else "blank" for level in step.levels]
        return f"{name} is {'not ' * step.exclude}{listed(levels, 30, 'or')}"
    low, high = (
        "" if end is None else date_text(end) if step.is_date else f"{end:.15g}"
        for end in (step.low, step.high)
    )
    if low and high:
        return f"{name} is from {low} to {high}"
    more, less = ("later", "earlier") if step.is_date else ("more", "less")
    bound = f"{low} or {more}" if low else f"{high} or {less}" if high else "not blank"
    return f"{name} is {bound}"


def _name(table: Table, format: ColumnFormat) -> str:
    column = table.find(format.name)
    return format.name if column is None else column.name


def _prepared(table: Table, steps: tuple[Step, ...], chosen: tuple[ColumnFormat, ...]) -> Table:
    done, keep = Preparation(), np.ones(table.n_rows, bool)
    for step in steps:
        try:
            bound = _bound(table, step, (*done.formats, *chosen))
            if isinstance(bound.step, Filter):
                keep &= bound.step.holds(table, bound.formats)
                if not keep.any():
                    raise InputError(f"No row is left where {condition_text(bound.step)}.")
            else:
                table = with_column(table, bound.step.apply(table, bound.formats))
        except InputError as error:
            fix = Fix("Undo that step", {"steps": tuple(s for s in steps if s is not step)})
            raise InputError(f"A step of the preparation cannot be done. {error}", fix) from error
        done = Preparation((*done.steps, bound))
    result = replace(table) if keep.all() else _filtered(table, keep)
    share_conventions(table, result)
    result.cache[_ORIGIN] = done
    return result


def _bound(table: Table, step: Step, chosen: tuple[ColumnFormat, ...]) -> BoundStep:
    """The step under the file's spellings of its sources, with their formats."""
    columns = [column_of(table, name) for name in step.sources]
    formats = tuple(profile_of(table, column, chosen).format for column in columns)
    check_kinds(step, formats)
    if table.sparse is not None and (isinstance(step, Derived) or step.column != "label"):
        raise InputError("The features of an svmlight file cannot be prepared.")
    if isinstance(step, Derived) and (not step.name.strip() or table.find(step.name) is not None):
        raise InputError(f"Give the new column a name of its own, not {quoted(step.name)}.")
    names = dict(zip(("column", "end"), (column.name for column in columns), strict=False))
    return BoundStep(msgspec.structs.replace(step, **names), formats)


def _filtered(table: Table, keep: np.ndarray) -> Table:
    columns = map_threads(
        lambda column: column.filter(keep), table.columns.values(), table.n_rows > LONG_COLUMN
    )
    return replace(
        table,
        columns=dict(zip(table.columns, columns, strict=True)),
        row_numbers=table.row_numbers[keep],
        sparse=table.sparse and replace(table.sparse, matrix=table.sparse.matrix[keep]),
    )
