"""A fixed random sample of rows. Every n-th row would misread a file that repeats in a cycle."""

import math
from functools import lru_cache

import numpy as np

# Quantiles and spreads of this many rows are as good as those of all.
SUMMARY_ROWS = 20_000


@lru_cache(maxsize=32)
def sample_rows(n: int, most: int) -> np.ndarray:
    """At most this many row numbers, in order, and the same ones every time."""
    rows = np.sort(np.random.default_rng(0).choice(n, min(n, most), replace=False))
    rows.flags.writeable = False
    return rows


def sampled(values: np.ndarray) -> np.ndarray:
    return values if len(values) <= SUMMARY_ROWS else values[sample_rows(len(values), SUMMARY_ROWS)]


def spread(values: np.ndarray) -> float:
    """The standard deviation, or 1 for a constant."""
    return _deviation(sampled(values)) or _deviation(values) or 1.0


def _deviation(values: np.ndarray) -> float:
    centred = np.subtract(values, values[0], dtype=float)  # so that a constant gives exactly 0
    centred -= centred.sum() / len(values)
    return math.sqrt(centred @ centred / len(values))
