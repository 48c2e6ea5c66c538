"""Splitting rows into folds that have the same mix of classes and keep groups whole."""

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
