"""The rows that a model is trained or tested on: typed columns, classes, weights and groups."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from logit_lab.columns import ColumnFormat, Labels, Numbers, find_label, parse
from logit_lab.columns.formats import Words
from logit_lab.columns.parsed import (
    Items,
    ParsedColumn,
    as_labels,
    as_numbers,
    blanks,
    parse_columns,
    take,
)
from logit_lab.features.encoders.base import MIN_LEVEL_ROWS
from logit_lab.findings import Finding, Fix, InputError, Severity, counted, listed, quoted
from logit_lab.limits import MAX_COUNTED_CASES, MAX_MAGNITUDE
from logit_lab.modelling.duplicate_rows import copy_groups
from logit_lab.modelling.fixes import as_category, leave_out
from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.plan import Plan, Sampling
from logit_lab.modelling.text import with_text_options
from logit_lab.modelling.trials import is_overdispersed
from logit_lab.reading import Table
from logit_lab.threads import map_threads

T = TypeVar("T")
R = TypeVar("R")

_MANY_INCOMPLETE = 0.1
# A row's loss, and the terms that a search adds, cost about as much as this many cells.
_ROW_CELLS = 20
_EMBEDDING_CELLS = 384
# Cells times classes. Smaller fits are mostly Python, and threads would queue for the interpreter.
_THREADED_WORK = 1_500_000


@dataclass(frozen=True)
class Dataset:
    """`rows` are positions in the table. A row that stands for several cases is repeated.

    Rows with the same number in `groups` are never split between training and testing.
    """

    columns: Mapping[str, ParsedColumn]
    labels: np.ndarray
    n_classes: int
    rows: np.ndarray
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    days: np.ndarray | None = None  # when each row was recorded, if the outcome drifts

    @property
    def n(self) -> int:
        return len(self.labels)

    @property
    def n_table_rows(self) -> int:
        """Fewer than `n` where rows stand for several cases."""
        return int(np.count_nonzero(np.bincount(self.rows)))

    @property
    def n_groups(self) -> int:
        """With no groups, each row is its own."""
        return self.n if self.groups is None else int(np.count_nonzero(np.bincount(self.groups)))

    @property
    def row_weights(self) -> np.ndarray:
        return np.ones(self.n) if self.weights is None else self.weights

    @cached_property
    def missing(self) -> dict[str, np.ndarray]:
        """The blank rows of each column that has any."""
        return {
            name: blank
            for name, values in self.columns.items()
            # In a tick box, which has one label, a blank is the other answer.
            if not (isinstance(values, Labels) and len(values.keys) == 1)
            if (blank := blanks(values)).any()
        }

    @property
    def incomplete(self) -> np.ndarray:
        """Which rows have a blank."""
        return np.any([np.zeros(self.n, bool), *self.missing.values()], axis=0)

    def map_fits(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """`map` for work like a fit to these rows: side by side, if they are enough to repay it."""
        columns = self.columns.values()
        words = sum(c.matrix.nnz for c in columns if isinstance(c, Items))
        embedded = sum(c.by_meaning for c in columns if isinstance(c, Words)) * _EMBEDDING_CELLS
        cells = self.n * (len(columns) + _ROW_CELLS + embedded) + words
        levels = sum(len(c.keys) for c in columns if isinstance(c, Labels))
        worthwhile = (cells + self.n * (levels / 10) ** 2) * self.n_classes >= _THREADED_WORK
        return map_threads(work, items, worthwhile, 16 * (cells + self.n * self.n_classes))

    def take(self, positions: np.ndarray) -> "Dataset":
        return Dataset(
            {name: take(values, positions) for name, values in self.columns.items()},
            self.labels[positions],
            self.n_classes,
            self.rows[positions],
            None if self.weights is None else self.weights[positions],
            None if self.groups is None else self.groups[positions],
            None if self.days is None else self.days[positions],
        )


def training_set(table: Table, plan: Plan) -> tuple[Dataset, list[Finding]]:
    """The usable rows of a table, and findings about those that were left out."""
    recipe, outcome = plan.recipe, plan.outcome
    columns = parse_columns(table, plan.predictors)
    _check_references(columns, plan)
    everything = Dataset(
        columns, outcome.codes(table), len(outcome.classes), np.arange(table.n_rows)
    )
    if recipe.time:
        dates = parse(table, plan.roles[recipe.time].format)
        assert isinstance(dates, Numbers)
        everything = replace(everything, days=dates.values)
    keep, findings = _usable_rows(table, plan, everything)

    data = weighted_and_grouped(table, plan.sampling, everything, np.flatnonzero(keep))
    data = as_trials(table, outcome, data)
    _check_classes(data, plan)
    _check_magnitudes(table, data)
    data = replace(data, columns=with_text_options(data.columns, recipe))
    if plan.chosen.group is None and not recipe.group and not recipe.has_counts:
        # Columns that the user left out still tell copies from look-alikes.
        spare = [
            role.format
            for name, role in plan.roles.items()
            if (recipe.use or name in recipe.ignore) and not role.used and name != outcome.name
            if role.format.kind in ("number", "category")
        ]
        more = {
            name: take(column, data.rows) for name, column in parse_columns(table, spare).items()
        }
        data = replace(data, groups=copy_groups({**data.columns, **more}, data.labels))
    if recipe.trials and data.groups is None and plan.chosen.group is None:
        counts = (
            outcome.counts(table) * (np.bincount(data.rows, minlength=table.n_rows) > 0)[:, None]
        )
        if is_overdispersed(columns, plan.predictors, counts, recipe):
            data = replace(data, groups=data.rows)
    return data, findings


def as_trials(table: Table, outcome: Outcome, data: Dataset) -> Dataset:
    """With a row for each trial, if the outcome counts events."""
    if outcome.trials is None:
        return data
    counts = outcome.counts(table)[data.rows]
    if counts.sum() > MAX_COUNTED_CASES:
        raise InputError(
            f"The trials in {quoted(outcome.trials.name)} add up to {counts.sum():,}. "
            f"The limit is {MAX_COUNTED_CASES:,}."
        )
    cells = np.repeat(np.arange(counts.size), counts.ravel())
    data = replace(data.take(cells // 2), labels=cells % 2)
    return (
        data if data.weights is None else replace(data, weights=data.weights / data.weights.mean())
    )


def weighted_and_grouped(
    table: Table, sampling: Sampling, data: Dataset, rows: np.ndarray
) -> Dataset:
    """These rows of a whole table's `data`, with weights and groups if the table has them."""
    if ids := group_ids(table, sampling):
        alone = len(ids.keys) + np.arange(table.n_rows)
        data = replace(data, groups=np.where(ids.codes < 0, alone, ids.codes))
    if sampling.weights and table.find(sampling.weights.name) is not None:
        weights = _read_weights(table, sampling.weights, sampling.are_counts, rows)
        if sampling.are_counts:
            rows = np.repeat(rows, weights[rows].astype(int))
        else:
            rows = rows[weights[rows] > 0]
            data = replace(data, weights=weights / weights[rows].mean())
    return data if np.array_equal(rows, data.rows) else data.take(rows)


def group_ids(table: Table, sampling: Sampling) -> Labels | None:
    """The table's group column, if it has one."""
    group = sampling.group
    return as_labels(table, group) if group and table.find(group.name) is not None else None


def _check_magnitudes(table: Table, data: Dataset) -> None:
    for name, values in data.columns.items():
        if isinstance(values, Labels):
            continue
        cells = values.values if isinstance(values, Numbers) else values.matrix.data
        if (huge := np.abs(cells) > MAX_MAGNITUDE).any():
            at = huge.argmax()
            row = at if isinstance(values, Numbers) else values.matrix.tocoo().row[at]
            raise InputError(
                f"{quoted(name)} holds {cells[at]:g} in row {table.row_numbers[data.rows[row]]}, "
                f"which is too large to work with: the limit is {MAX_MAGNITUDE:g}."
            )


def _usable_rows(table: Table, plan: Plan, data: Dataset) -> tuple[np.ndarray, list[Finding]]:
    keep, findings = data.labels >= 0, []
    unlabelled = plan.outcome.unlabelled(table)
    if unlabelled.any():
        rows = listed([str(number) for number in table.row_numbers[unlabelled]], 3)
        message = (
            f"Left out of training: {counted(int(unlabelled.sum()), 'row')} with no "
            f"{quoted(plan.outcome.name)} (row {rows}). The model can still classify such rows."
        )
        findings.append(Finding("blank-outcome", "info", message))
    recipe = plan.recipe
    if recipe.impute is not None and not recipe.imputes and data.missing:
        message = "Blanks were not imputed: that is for the explain goal, with no penalty."
        findings.append(Finding("not-imputed", "info", message))
    if recipe.goal != "explain":
        return keep, findings

    missing = {name: blank & keep for name, blank in data.missing.items()}
    costs = {name: int(blank.sum()) for name, blank in missing.items() if blank.any()}
    if costs:
        incomplete = np.any([missing[name] for name in costs], axis=0)
        worst = sorted(costs, key=costs.__getitem__, reverse=True)
        _check_known_in_each_class(data, keep, worst, plan)
        rows = (
            f"{incomplete.sum():,} of {counted(int(keep.sum()), 'row')}. They are blank in "
            f"{listed([f'{quoted(name)} ({costs[name]:,})' for name in worst])}."
        )
        if recipe.imputes:
            message = f"Kept by filling in their blanks (multiple imputation): {rows}"
            fix = Fix("Use only the complete rows", {"impute": None})
            return keep, [*findings, Finding("imputed", "info", message, fix)]
        message = f"Left out for blanks: {rows}"
        fix = Fix("Fill in the blanks (multiple imputation)", {"impute": 0})
        if recipe.method != "none":
            # The fewest of the blankest columns whose going leaves few rows incomplete.
            left = np.logical_or.accumulate([missing[name] for name in worst[::-1]]).sum(axis=1)
            gone = worst[: max(int((left > _MANY_INCOMPLETE * keep.sum()).sum()), 1)]
            filled = replace(fix, changes={"impute": 0, "penalty": "none"})
            fix = leave_out(*gone) if len(gone) < len(data.columns) else filled
        share, keep = incomplete.sum() / keep.sum(), keep & ~incomplete
        if not keep.any():
            raise InputError(message, fix)
        severity: Severity = "warning" if share > _MANY_INCOMPLETE else "info"
        findings.append(
            Finding("incomplete-rows", severity, message, fix if share > 0.02 else None)
        )
    return keep, findings


def _check_known_in_each_class(
    data: Dataset, keep: np.ndarray, names: list[str], plan: Plan
) -> None:
    """A column that is blank throughout a class would remove it, or be imputed from nothing."""
    counts = np.bincount(data.labels[keep], minlength=data.n_classes)
    for label in np.flatnonzero(counts >= MIN_LEVEL_ROWS).tolist():
        rows = keep & (data.labels == label)
        if blank := [name for name in names if data.missing[name][rows].all()]:
            raise InputError(
                f"{listed([*map(quoted, blank)])} {'is' if len(blank) == 1 else 'are'} blank in "
                f"all {counts[label]:,} rows where {quoted(plan.outcome.name)} is "
                f"{quoted(plan.outcome.classes[label])}, so those rows cannot be compared with "
                "the others.",
                leave_out(*blank) if len(blank) < len(data.columns) else None,
            )


def _read_weights(
    table: Table, format: ColumnFormat, are_counts: bool, rows: np.ndarray
) -> np.ndarray:
    numbers = as_numbers(table, format)
    weights = numbers.values[rows]
    if not (weights >= 0).all():
        row = table.row_numbers[rows[np.argmin(weights >= 0)]]
        raise InputError(
            f"The weight {quoted(format.name)} in row {row} is not a number of 0 or more."
        )
    if not weights.any():
        raise InputError(f"The weights in {quoted(format.name)} are all 0.")
    if are_counts:
        sampling = Fix("Treat them as sampling weights", {"weight_kind": "sampling"})
        if (weights % 1).any():
            row = table.row_numbers[rows[np.argmax(weights % 1 > 0)]]
            message = f"The count {quoted(format.name)} in row {row} is not a whole number."
            raise InputError(message, sampling)
        if weights.sum() > MAX_COUNTED_CASES:
            raise InputError(
                f"The counts in {quoted(format.name)} add up to {weights.sum():,.0f} cases. "
                f"The limit is {MAX_COUNTED_CASES:,}."
            )
    return numbers.values


def _check_references(columns: Mapping[str, ParsedColumn], plan: Plan) -> None:
    for name, level in plan.recipe.reference:
        values = columns.get(name)
        if isinstance(values, Labels) and find_label(values, level) is None:
            known = listed([quoted(label) for label in values.labels], 8)
            raise InputError(f"{quoted(name)} has no category {quoted(level)}. It holds {known}.")
        if isinstance(values, Numbers):
            raise InputError(
                f"{quoted(name)} is read as numbers, and only a category has a reference level.",
                Fix("Read it as a category", as_category(name)),
            )


def _check_classes(data: Dataset, plan: Plan) -> None:
    counts = np.bincount(data.labels, minlength=data.n_classes)
    classes, name = plan.outcome.classes, quoted(plan.outcome.name)
    if not counts.all():
        present = tuple(label for label, count in zip(classes, counts, strict=True) if count)
        raise InputError(
            f"No usable row has {name} = {quoted(classes[counts.argmin()])}, so that class cannot "
            "be learned.",
            Fix("Leave that class out", {"classes": present}) if len(present) > 1 else None,
        )
    if (counts > 1).sum() < 2:
        raise InputError(
            f"Only one row has {name} = {quoted(classes[counts.argmin()])}. Training and testing "
            "a model takes at least two rows of each of two classes, and far more to be of use."
        )
