"""Cutting one column into a few bands, by dynamic programming over round edges."""

import math
from itertools import pairwise

import numpy as np

from logit_lab.features.sample import sampled

_QUANTILES = 50
# A band holds at least this share of the rows, or else this many rows.
_LEAST_SHARE, _ENOUGH_ROWS = 0.04, 150
# What an edge must gain, in deviance and as a share of all that the column could gain.
# Both are small, as the effects come smoothed: an edge need not prove itself again.
_LEAST_GAIN, _LEAST_SHARE_GAINED = 0.1, 0.001
# And what it must gain for each digit that it is less round than its neighbours.
_GAIN_PER_DIGIT, _SHARE_PER_DIGIT = 0.8, 0.012
# An effect may turn only if holding it to one direction costs more deviance than this.
_TURN_GAIN = 4.0


def round_edges(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The roundest number between each two quantiles, and how many digits it is from round."""
    distinct, counts = np.unique(sampled(values), return_counts=True)
    if len(distinct) > _QUANTILES:
        common = np.flatnonzero(counts > counts.sum() / _QUANTILES)
        for _ in range(3):
            counts = np.minimum(counts, counts.sum() / _QUANTILES)
        at = np.searchsorted(np.cumsum(counts) / counts.sum(), np.arange(_QUANTILES) / _QUANTILES)
        # A very common value, such as 0 among amounts, can have a band to itself.
        at = np.r_[at, common - 1, common, common + 1].clip(0, len(distinct) - 1)
        distinct = distinct[np.unique(np.r_[at, len(distinct) - 1])]
    edges = np.array([_roundest(*ends) for ends in pairwise(distinct.tolist())])
    digits = np.array([*map(_digits, edges)])
    # Counted beyond those of the edges nearby, so that 2010 is round among years.
    fewest = [digits[max(i - 5, 0) : i + 6].min() for i in range(len(edges))]
    return edges, np.minimum(digits - fewest, 2)


def _digits(number: float) -> float:
    """Significant digits, of which a last 5 counts for little."""
    digits = f"{abs(number):.14e}".partition("e")[0].replace(".", "").rstrip("0")
    return max(len(digits) - 0.7 * digits.endswith("5"), 1)


def _roundest(low: float, high: float) -> float:
    """The roundest number above `low` and up to `high`."""
    top = min(math.floor(math.log10(max(abs(low), abs(high)))) + 1, 300)
    for power in range(top, max(top - 15, -300), -1):
        for digit in (5, 2, 1):
            first = math.floor(low / (digit * 10.0**power))
            for multiple in range(first, first + 3):
                if low < (edge := float(f"{multiple * digit}e{power}")) <= high:
                    return edge
    return high


def isotonic(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The rising sequence nearest in weighted least squares, by pooling adjacent violators."""
    pools: list[tuple[float, float, int]] = []
    for value, weight in zip(values.tolist(), weights.tolist(), strict=True):
        size = 1
        while pools and pools[-1][0] >= value:
            before, its_weight, its_size = pools.pop()
            value = (value * weight + before * its_weight) / (weight + its_weight)
            weight, size = weight + its_weight, size + its_size
        pools.append((value, weight, size))
    return np.repeat([pool[0] for pool in pools], [pool[2] for pool in pools])


def direction_of(effects: np.ndarray, information: np.ndarray) -> int:
    """1 if the effects as good as rise throughout, -1 if they fall, and 0 if they clearly turn."""
    costs = {
        sign: information @ (sign * isotonic(sign * effects, information) - effects) ** 2
        for sign in (1, -1)
    }
    best = min(costs, key=costs.__getitem__)
    return best if costs[best] < _TURN_GAIN else 0


def best_cuts(
    effects: np.ndarray, information: np.ndarray, rows: np.ndarray, oddness: np.ndarray, most: int
) -> list[int]:
    """Where each band but the first starts, among ordered bins with these effects and rows.

    At most `most` bands, with the least squared error weighted by `information`, plus a price for
    each cut that grows with its `oddness` (Fisher 1958, On grouping for maximum homogeneity).
    """
    effects = effects - np.average(effects, weights=information)
    sums = np.pad(np.cumsum([effects * information, information, rows], axis=1), ((0, 0), (1, 0)))
    total, weight, size = sums[:, None, :] - sums[:, :, None]  # each is [start, stop]
    allowed = size >= max(min(_LEAST_SHARE * rows.sum(), _ENOUGH_ROWS), 1)
    gains = np.where(allowed, total**2 / np.where(allowed, weight, 1).clip(1e-300), -np.inf)
    whole = information @ effects**2
    price = max(_LEAST_GAIN, _LEAST_SHARE_GAINED * whole)
    gains[1:-1] -= price + max(_GAIN_PER_DIGIT, _SHARE_PER_DIGIT * whole) * oddness[:, None]
    best = gains[0]
    paths: list[list[int]] = [[] for _ in gains]
    for _ in range(most - 1):
        longer = best[:, None] + gains
        starts, improved = longer.argmax(axis=0), longer.max(axis=0) > best
        paths = [
            [*paths[start], start] if better else path
            for start, better, path in zip(starts.tolist(), improved, paths, strict=True)
        ]
        best = np.maximum(best, longer.max(axis=0))
    return paths[-1]
