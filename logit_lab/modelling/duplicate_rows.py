"""Repeated rows that chance cannot explain. Split across folds, they would flatter the scores."""

from collections.abc import Mapping

import numpy as np

from logit_lab.columns import Labels, Numbers
from logit_lab.columns.parsed import ParsedColumn

_MOST_COPIES = 25
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def copy_groups(columns: Mapping[str, ParsedColumn], labels: np.ndarray) -> np.ndarray | None:
    """A number for each row, shared by copies of one another; None if there are no copies."""
    n = len(labels)
    hashes = np.zeros(n, np.uint64)
    for values in columns.values():
        hashes += _fingerprints(values)
        hashes *= _ODD_MULTIPLIER
        hashes ^= hashes >> np.uint64(32)
    if np.diff(np.sort(hashes)).all():
        return None
    _, first, pattern, sizes = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    repeated = np.flatnonzero(sizes > 1)
    log_chance = sum(_log_chance(values, first[repeated], n) for values in columns.values())
    # With few columns of few values, equal rows are different cases that happen to match.
    is_copy = np.zeros(len(sizes), dtype=bool)
    is_copy[repeated] = np.log(n) + log_chance < np.log(0.5)
    groups = np.where(is_copy[pattern], first[pattern], np.arange(n))
    # Columns that go together, like a product and its price, also repeat more than chance allows.
    # Such rows differ in their outcomes, or fall into a few patterns that new rows will repeat.
    many_patterns = len(sizes) > n / _MOST_COPIES
    return groups if many_patterns and disagreement(labels, groups) < 0.2 else None


def disagreement(labels: np.ndarray, groups: np.ndarray) -> float:
    """How often two rows of a group differ in class, as a share of how often any two rows do."""
    order = np.argsort(groups, kind="stable")
    together = np.diff(groups[order]) == 0
    by_chance = chance_of_differing(labels)
    if not together.any() or not by_chance:
        return 1.0
    return float((np.diff(labels[order]) != 0)[together].mean() / by_chance)


def chance_of_differing(labels: np.ndarray) -> float:
    """How often two random rows differ in class."""
    return float(1 - ((np.bincount(labels) / len(labels)) ** 2).sum())


def _fingerprints(values: ParsedColumn) -> np.ndarray:
    if isinstance(values, Labels):
        return values.codes.astype(np.uint64)
    if isinstance(values, Numbers):
        return (values.values + 0.0).view(np.uint64)
    return (values.matrix @ np.random.default_rng(0).random(len(values.keys))).view(np.uint64)


def _log_chance(values: ParsedColumn, rows: np.ndarray, n: int) -> np.ndarray:
    """The log of the chance that a random row matches each of `rows` in this column."""
    if isinstance(values, Labels):
        return np.log(np.bincount(values.codes + 1)[values.codes[rows] + 1] / n)
    if isinstance(values, Numbers):
        ordered, own = np.sort(values.values), values.values[rows]
        return np.log((ordered.searchsorted(own, "right") - ordered.searchsorted(own)) / n)
    counts = np.bincount(values.matrix.indices, minlength=len(values.keys))
    return (values.matrix[rows] != 0) @ np.log(np.maximum(counts, 1) / n)


def mixed(values: np.ndarray, salt: int) -> np.ndarray:
    """A 64-bit hash of each 64-bit value."""
    hashes = (values + np.uint64(salt + 1)) * _ODD_MULTIPLIER
    hashes ^= hashes >> np.uint64(32)
    hashes *= _ODD_MULTIPLIER
    return hashes ^ (hashes >> np.uint64(29))
