"""An outcome: its classes, and how a table's rows are matched to them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from logit_lab.columns import (
    ColumnFormat,
    Labels,
    Numbers,
    find_label,
    match_labels,
    parse,
)
from logit_lab.columns.parsed import as_labels, blanks, tally
from logit_lab.columns.parsing import column_of
from logit_lab.findings import InputError, listed, quoted
from logit_lab.modelling.trials import read_counts
from logit_lab.reading import Table

# A column of numbers with more values than this is a quantity, not a set of codes.
MOST_CODES = 30


@dataclass(frozen=True)
class Outcome:
    """Of two classes the second is the positive one; of more, the first is the reference.

    `keys` match labels to classes. With `against_rest`, any label but the positive one is class 0.
    `ordered` classes run from low to high. With `at_least`, the keys are the levels of a scale, and
    those from that position on are class 1. With `trials`, the column counts each row's events.
    """

    format: ColumnFormat
    classes: tuple[str, ...]
    keys: tuple[str, ...] = ()
    against_rest: bool = False
    left_out: tuple[str, ...] = ()
    split_at: float | None = None
    ordered: bool = False
    at_least: int | None = None
    trials: ColumnFormat | None = None

    @property
    def name(self) -> str:
        return self.format.name

    @property
    def positive(self) -> str | None:
        return self.classes[1] if len(self.classes) == 2 else None

    def codes(self, table: Table) -> np.ndarray:
        """Each row's class number, or -1 where it is blank or none of the classes.

        A row of trials holds both classes. It gets the one in which it is richer than the table.
        """
        if self.trials is not None:
            counts = self.counts(table)
            shares = counts / np.maximum(counts.sum(axis=0), 1)
            return np.where(counts.any(axis=1), shares[:, 1] > shares[:, 0], -1)
        values = parse(table, self.format)
        if isinstance(values, Numbers):
            return np.where(np.isnan(values.values), -1, values.values > self.split_at)
        assert isinstance(values, Labels)
        otherwise = 0 if self.against_rest else -1
        places = np.arange(len(self.keys))
        own = places if self.at_least is None else places >= self.at_least
        classes = np.r_[own, np.full(len(self.left_out), -1), otherwise]
        return np.r_[classes[match_labels(values, (*self.keys, *self.left_out))], -1][values.codes]

    def counts(self, table: Table) -> np.ndarray:
        """Each row's trials without and with the event (n, 2); none if the table lacks them."""
        if self.trials is None or table.find(self.trials.name) is None:
            return np.zeros((table.n_rows, 2), np.int64)
        return read_counts(table, self.format, self.trials)

    def is_sound(self) -> bool:
        """Whether the fields fit together, as those of an edited file may not."""
        n_classes, n_keys = len(self.classes), len(self.keys)
        if self.split_at is not None or self.trials is not None:
            return n_classes == 2 and not n_keys
        if self.at_least is not None:
            return n_classes == 2 and 0 < self.at_least < n_keys
        return n_keys == n_classes

    def unlabelled(self, table: Table) -> np.ndarray:
        """Which rows have a blank outcome, or no trials."""
        if self.trials is not None:
            return self.counts(table).sum(axis=1) == 0
        values = parse(table, self.format)
        assert isinstance(values, Numbers | Labels)
        return blanks(values)


def outcome_labels(table: Table, format: ColumnFormat) -> tuple[Labels, np.ndarray]:
    """The column read as labels, and the number of rows of each."""
    labels = as_labels(table, format)
    counts = partial(tally, labels.codes, len(labels.keys))
    return labels, column_of(table, format.name).memoize(("tally", format), counts)


def find_class(labels: Labels, column: str, label: str) -> int:
    """The position of a class that the user named. Raises InputError if there is none."""
    if (found := find_label(labels, label)) is None:
        raise InputError(
            f"The outcome {quoted(column)} has no class {quoted(label)}. "
            f"It holds {listed([quoted(known) for known in labels.labels], 8)}."
        )
    return found


def other_keys(labels: Labels, kept: list[int]) -> tuple[str, ...]:
    """The keys of the labels that are not `kept`."""
    return tuple(key for i, key in enumerate(labels.keys) if i not in kept)
