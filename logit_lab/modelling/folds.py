"""Splitting rows: into stratified folds that keep groups whole, or forward in time."""

from itertools import pairwise

import numpy as np


def assign_folds(
    labels: np.ndarray, groups: np.ndarray | None, n_folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each row's fold. Units are dealt like cards, by class and then size, so it stays linear."""
    if groups is None:
        unit, kinds = np.arange(len(labels)), labels.astype(np.int16)
        order = rng.permutation(len(labels))
    else:
        _, unit, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        # A group goes with its rarest class, which is the one that must reach every fold.
        rarity = np.argsort(np.argsort(np.bincount(labels))).astype(np.int16)
        kinds = np.full(len(sizes), rarity.max(), np.int16)
        np.minimum.at(kinds, unit, rarity[labels])
        order = rng.permutation(len(sizes))
        order = order[np.argsort(-np.log2(sizes[order]).astype(np.int16), kind="stable")]
    order = order[np.argsort(kinds[order], kind="stable")]
    folds = np.empty(len(order), np.int8)
    folds[order] = np.arange(len(order)) % n_folds
    return folds[unit]


def forward_splits(
    days: np.ndarray, n_periods: int, share: float
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Expanding windows: each of the periods in the latest `share` of rows, and the rows before it.

    A day is never split, and rows with no date are never tested.
    """
    cuts = np.nanquantile(
        days, 1 - share + share * np.arange(n_periods) / n_periods, method="lower"
    )
    cuts = np.unique(np.minimum(cuts, np.max(days[days < np.nanmax(days)], initial=-np.inf)))
    return [
        (np.flatnonzero(~(days > start)), np.flatnonzero((days > start) & (days <= end)))
        for start, end in pairwise([*cuts[np.isfinite(cuts)], np.inf])
    ]
