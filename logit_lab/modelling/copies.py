"""Repeated rows that chance cannot explain. Split across folds, they would flatter the scores."""

from collections.abc import Mapping

import numpy as np

from logit_lab.features.columns import Labels, Numbers
from logit_lab.features.values import Values

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def copy_groups(columns: Mapping[str, Values], n: int) -> np.ndarray | None:
    """A number for each row, shared by copies of one another; None if there are no copies."""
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
    return np.where(is_copy[pattern], first[pattern], np.arange(n)) if is_copy.any() else None


def _fingerprints(values: Values) -> np.ndarray:
    if isinstance(values, Labels):
        return values.codes.astype(np.uint64)
    if isinstance(values, Numbers):
        return (values.values + 0.0).view(np.uint64)
    return (values.matrix @ np.random.default_rng(0).random(len(values.keys))).view(np.uint64)


def _log_chance(values: Values, rows: np.ndarray, n: int) -> np.ndarray:
    """The log of the chance that a random row matches each of `rows` in this column."""
    if isinstance(values, Labels):
        return np.log(np.bincount(values.codes + 1)[values.codes[rows] + 1] / n)
    if isinstance(values, Numbers):
        ordered, own = np.sort(values.values), values.values[rows]
        return np.log((ordered.searchsorted(own, "right") - ordered.searchsorted(own)) / n)
    counts = np.bincount(values.matrix.indices, minlength=len(values.keys))
    return (values.matrix[rows] != 0) @ np.log(np.maximum(counts, 1) / n)
