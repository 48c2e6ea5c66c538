"""The proportional-odds log-likelihood and its derivatives.

The parameters are one vector: the p slopes, then the K - 1 intercepts (minus the thresholds).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logit_core.design import Design
from logit_core.design.extremes import extremeness
from logit_core.linalg import stacked_root
from logit_core.solvers.auto.curvature import DAMPING, DenseHessian

INFLATED = 1e8  # a variance inflation that leaves a Hessian half its digits


@dataclass(frozen=True, eq=False)
class OrdinalPoint:
    """Each row's terms at some parameters. A row's class lies between a lower and an upper cut."""

    parameters: np.ndarray
    scores: np.ndarray  # x·β
    loss: float  # summed and weighted
    below: np.ndarray  # the probability of a lower class than the row's own
    above: np.ndarray  # and of a higher one
    gaps: np.ndarray  # (K,): the derivative of log(1 - exp(-width)) in each class's width


@dataclass(frozen=True, eq=False)
class OrdinalLikelihood:
    """The negative log-likelihood of `labels`, all of whose classes have some weight."""

    design: Design
    labels: np.ndarray
    n_classes: int
    weights: np.ndarray

    @cached_property
    def class_weights(self) -> np.ndarray:
        return self._by_class(1.0)

    @cached_property
    def row_sizes(self) -> np.ndarray:
        """1 for each row, or how far out an extreme one lies."""
        return extremeness(self.design, np.flatnonzero(self.design.sparsity_rank() == 1))[0]

    def _by_class(self, values: np.ndarray | float) -> np.ndarray:
        return np.bincount(self.labels, self.weights * values, self.n_classes)

    def at(self, parameters: np.ndarray) -> OrdinalPoint:
        """The point. Its loss is NaN or infinite if the thresholds are out of order."""
        slopes, intercepts = np.split(parameters, [self.design.n_columns])
        scores, cuts = self.design.times(slopes), np.r_[np.inf, intercepts, -np.inf]
        widths = -np.diff(cuts)
        loss, chances = -self.class_weights @ np.log(-np.expm1(-widths)), []
        for margins in (scores + cuts[self.labels], -scores - cuts[1:][self.labels]):
            tails = np.exp(-np.abs(margins))
            loss += self.weights @ (np.log1p(tails) - np.minimum(margins, 0))
            chances.append(np.where(margins > 0, tails, 1) / (1 + tails))
        below, above = chances
        return OrdinalPoint(parameters, scores, float(loss), below, above, 1 / np.expm1(widths))

    def gradient(self, point: OrdinalPoint) -> np.ndarray:
        """The loss's gradient."""
        gaps = self.class_weights * point.gaps
        cuts = (self._by_class(point.above) + gaps)[:-1] - (self._by_class(point.below) + gaps)[1:]
        return np.r_[self.design.transpose_times(self.weights * (point.above - point.below)), cuts]

    def row_scores(self, point: OrdinalPoint, rows: np.ndarray | slice) -> np.ndarray:
        """These rows' gradients of the weighted log-likelihood (rows, p + K - 1)."""
        labels, below, above = self.labels[rows], point.below[rows], point.above[rows]
        cuts, each = np.zeros((len(labels), self.n_classes + 1)), np.arange(len(labels))
        cuts[each, labels] = below + point.gaps[labels]
        cuts[each, labels + 1] = -above - point.gaps[labels]
        slopes = self.design.take_rows(rows).to_dense() * (below - above)[:, None]
        return np.hstack([slopes, cuts[:, 1:-1]]) * self.weights[rows, None]

    def curvatures(self, point: OrdinalPoint) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The Hessian in parts: each row's weight in XᵀWX, the cross block, the intercepts'."""
        lower, upper = point.below * (1 - point.below), point.above * (1 - point.above)
        n, m = len(self.labels), self.n_classes - 1
        by_cut, each = np.zeros((m + 2, n)), np.arange(n)
        by_cut[self.labels, each] = self.weights * lower
        by_cut[self.labels + 1, each] = self.weights * upper
        steps = np.diff(np.eye(m), axis=0)
        bends = (self.class_weights * point.gaps * (1 + point.gaps))[1:-1]
        own = np.diag(by_cut[1:-1].sum(axis=1)) + (steps.T * bends) @ steps
        return self.weights * (lower + upper), self.design.transpose_times(by_cut[1:-1].T), own

    def hessian(self, point: OrdinalPoint) -> np.ndarray:
        """The loss's Hessian, which is the observed information."""
        weights, cross, own = self.curvatures(point)
        return np.block([[self.design.gram(weights), cross], [cross.T, own]])

    def extreme_root(
        self, point: OrdinalPoint, hessian: np.ndarray, ridge: np.ndarray
    ) -> np.ndarray | None:
        """R with R Rᵀ = `hessian`⁻¹ by QR, if extreme rows have cost that matrix its digits."""
        if DenseHessian(hessian[None]).inflation().max() < INFLATED or self.row_sizes.max() == 1:
            return None
        extreme = self.row_sizes > 1
        below, above = point.below[extreme], point.above[extreme]
        rest = replace(point, below=point.below * ~extreme, above=point.above * ~extreme)
        ordinary = self.hessian(rest) + np.diag(ridge)
        ordinary += np.diag(DAMPING * np.diag(ordinary) + (np.diag(hessian) == 0))
        cells, cuts = self.design.take_rows(extreme).to_dense(), np.eye(self.n_classes + 1)[:, 1:-1]
        blocks = (
            np.hstack([cells, cuts[self.labels[extreme] + side]])
            * np.sqrt(self.weights[extreme] * chance * (1 - chance))[:, None]
            for side, chance in enumerate([below, above])
        )
        return np.linalg.inv(stacked_root(ordinary, blocks))


def centre_columns(design: Design, weights: np.ndarray) -> tuple[Design, np.ndarray]:
    """The design less a typical row, and that row."""
    counted = np.flatnonzero(weights)
    centred, centre = design.centred_with_intercept(counted[:: len(counted) // 33 + 1])
    return Design(np.empty((design.n_rows, 0)), *centred.stored_blocks[:-1]), centre
