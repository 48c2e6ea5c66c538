"""A scan along one number for the steps and spikes that a smooth curve would blur."""

from collections.abc import Sequence

import numpy as np

from logit_core.inference.evidence import Evidence
from logit_lab.features.rows import EncodedRows
from logit_lab.features.smooths import Smooth, jump
from logit_lab.features.terms import Term

_PLACES = 128
# A value that fills this share of the rows can have a spike to itself.
_COMMON_SHARE = 0.01
_LEAST_ROWS = 8
_MOST_JUMPS = 6
# The prior variances of a jump's height, in log-odds, of which the best is taken.
_VARIANCES = np.array([1.0, 10.0])[:, None, None]


class JumpScan:
    """Score tests of a step between each two places on a number, and of a spike at each place."""

    def __init__(self, column: str, values: np.ndarray) -> None:
        places, counts = distinct = np.unique(values, return_counts=True)
        if len(places) > _PLACES:
            ranks = np.cumsum(np.minimum(counts, _COMMON_SHARE * len(values)))
            even = np.searchsorted(ranks, np.linspace(0, ranks[-1], _PLACES))
            common = np.flatnonzero(counts >= max(_COMMON_SHARE * len(values), _LEAST_ROWS))
            chosen = np.r_[even, common - 1, common, common + 1].clip(0, len(places) - 1)
            places = np.unique(places[chosen])
        self.column, self.places = column, places
        self.bins = np.searchsorted((places[1:] + places[:-1]) / 2, values)
        # A spike belongs to one value that many rows share. A bump among neighbours is often noise.
        own = counts[np.searchsorted(distinct[0], places)]
        can_spike = (own >= _LEAST_ROWS) & (2 * own > np.bincount(self.bins, minlength=len(places)))
        self._is_possible = np.r_[np.ones(len(places) - 1, bool), can_spike[1:-1]]
        self.n_jumps = int(self._is_possible.sum())

    def best(self, evidence: Evidence, known: Sequence[Term], bar: float) -> list[Smooth]:
        """The jumps whose log Bayes factors pass `bar`, each given those before it.

        The tests allow for the `known` terms of this column, and for no other column.
        """
        size = len(self.places)
        residuals, weights = (
            np.array([np.bincount(self.bins, row, size) for row in by_score])
            for by_score in (evidence.residuals, evidence.curvature)
        )
        rows = EncodedRows(size, {self.column: self.places})
        own = np.column_stack(
            [np.ones(size), *(t.block(rows) / t.prior_scale(rows) for t in known)]
        )
        found: list[Smooth] = []
        while len(found) < _MOST_JUMPS:
            weighted = own.T * weights[:, None]
            root = np.linalg.cholesky(weighted @ own + 0.1 * np.eye(own.shape[1]))
            explained = np.linalg.solve(root, weighted)
            left = residuals - np.vecmat(
                np.linalg.solve(root, (residuals @ own)[..., None])[..., 0], explained
            )
            information = _totals(weights) - (_totals(explained) ** 2).sum(axis=1)
            growth = 1 + _VARIANCES * np.maximum(information, 0)
            gains = _totals(left) ** 2 * _VARIANCES / growth - np.log(growth)
            factors = 0.5 * evidence.rank_share * gains.sum(axis=1).max(axis=0) * self._is_possible
            if factors[best := int(factors.argmax())] < bar:
                break
            start, count = (best, 2) if best < size - 1 else (best - size + 1, 3)
            found.append(jump(self.column, tuple(self.places[start : start + count].tolist())))
            own = np.column_stack([own, found[-1].block(rows)])
        return found


def best_corner(evidence: Evidence, sides: Sequence[JumpScan | np.ndarray]) -> list[int]:
    """Where the product of a step on each of two numbers, or of a step and a level, scores best.

    A category is given by its codes. The result is the place of each side's step, or its level.
    """
    bins = [side.bins if isinstance(side, JumpScan) else side for side in sides]
    shape = [int(own.max()) + 1 for own in bins]
    cells = np.ravel_multi_index(bins, shape)
    residuals, weights = (
        np.array([np.bincount(cells, row, np.prod(shape)).reshape(shape) for row in by_score])
        for by_score in (evidence.residuals, evidence.curvature)
    )
    centred = []
    for side, size, other in zip(sides, shape, (2, 1), strict=True):
        contrasts = np.tri(size, size - 1, -1) if isinstance(side, JumpScan) else np.eye(size)
        centred.append(contrasts - np.average(contrasts, 0, weights.sum(axis=(0, other)) + 1e-12))
    left, right = centred
    information = (left**2).T @ weights @ right**2
    statistics = ((left.T @ residuals @ right) ** 2 / (information + 0.1)).sum(axis=0)
    return list(map(int, np.unravel_index(statistics.argmax(), statistics.shape)))


def _totals(by_place: np.ndarray) -> np.ndarray:
    """Sums along the last axis: over the places past each step, then at each inner place."""
    past = np.cumsum(by_place[..., :0:-1], axis=-1)[..., ::-1]
    return np.concatenate([past, by_place[..., 1:-1]], axis=-1)
