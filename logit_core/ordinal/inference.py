"""Covariances of a proportional-odds fit, and Brant's (1990) test of its assumption."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from logit_core.ascent import fit
from logit_core.design import Design
from logit_core.families.binary import Binary
from logit_core.inference.information import (
    CentredDesign,
    inverse_root,
    score_variance,
    wald_statistic,
)
from logit_core.inference.separation import find_separation
from logit_core.ordinal.likelihood import OrdinalLikelihood, centre_columns
from logit_core.results import Fit, Status


class OrdinalInformation:
    """The information in an unpenalised fit whose classes all have rows.

    Everything is over the p slopes and then the K - 1 intercepts, in the columns' own units.
    """

    def __init__(
        self, design: Design, labels: np.ndarray, result: Fit, weights: np.ndarray | None = None
    ) -> None:
        weights = np.ones(design.n_rows) if weights is None else np.asarray(weights, float)
        centred, centre = centre_columns(design, weights)
        slopes, p, m = result.coefficients[:, 0], design.n_columns, len(result.intercepts)
        self._likelihood = OrdinalLikelihood(centred, np.asarray(labels), m + 1, weights)
        if not self._likelihood.class_weights.all():
            raise ValueError("Standard errors need rows of every class.")
        self._point = self._likelihood.at(np.r_[slopes, result.intercepts + centre @ slopes])
        self.log_likelihood = -self._point.loss
        # Matrices are factored on centred columns, where they keep their digits.
        self._to_own, self._to_centred = np.eye(p + m), np.eye(p + m)
        self._to_own[p:, :p], self._to_centred[p:, :p] = -centre, centre

    @cached_property
    def _hessian(self) -> np.ndarray:
        return self._likelihood.hessian(self._point)

    @cached_property
    def _root(self) -> np.ndarray:
        with np.errstate(divide="ignore"):
            no_ridge = np.zeros(len(self._hessian))
            root = self._likelihood.extreme_root(self._point, self._hessian, no_ridge)
        return inverse_root(self._hessian) if root is None else root

    @property
    def matrix(self) -> np.ndarray:
        """The observed information."""
        return self._to_centred.T @ self._hessian @ self._to_centred

    def row_scores(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each row's gradient of the weighted log-likelihood (rows, p + K - 1)."""
        return self._likelihood.row_scores(self._point, rows) @ self._to_centred

    def covariance(self) -> np.ndarray:
        """The inverse information. Raises LinAlgError if a column is redundant."""
        root = self._to_own @ self._root
        return root @ root.T

    def sandwich(self, groups: np.ndarray | None = None) -> np.ndarray:
        """The robust covariance: HC0 over G groups, or rows, times G / (G − 1)."""
        root = self._root
        sums = self._likelihood.row_scores(self._point, slice(None)) @ root
        if groups is not None:
            codes = np.unique(groups, return_inverse=True)[1]
            sums = np.column_stack([np.bincount(codes, column) for column in sums.T])
        root = self._to_own @ root
        return root @ (sums.T @ sums) @ root.T * len(sums) / max(len(sums) - 1, 1)


@dataclass(frozen=True, eq=False)
class BrantTest:
    """A binary fit at each cut, whose slopes are the same if the odds are proportional."""

    slopes: np.ndarray  # (p, K - 1)
    covariance: np.ndarray  # (K - 1, p, K - 1, p)

    def statistic(self, columns: np.ndarray | slice = slice(None)) -> tuple[float, int] | None:
        """Wald's χ² and its degrees of freedom for these columns, or None if it is singular."""
        block = self.covariance[:, columns][..., columns]
        block = block[1:] - block[:1]
        block = block[:, :, 1:] - block[:, :, :1]
        gaps = (self.slopes[columns, 1:] - self.slopes[columns, :1]).T.ravel()
        found = wald_statistic(gaps, block.reshape(len(gaps), -1)) if len(gaps) else None
        return None if found is None else (found, len(gaps))


def brant_test(
    design: Design,
    labels: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None = None,
    *,
    robust: bool = False,
    groups: np.ndarray | None = None,
) -> BrantTest | None:
    """Brant's test on independent columns, or None if some cut's binary fit has no maximum.

    Weights are counts, unless `robust` asks for a sandwich covariance, clustered by any `groups`.
    """
    weights = np.ones(design.n_rows) if weights is None else np.asarray(weights, float)
    if not np.bincount(labels, weights, n_classes).all():
        return None
    X, m, counted = CentredDesign.of(design), n_classes - 1, np.flatnonzero(weights)
    used = X if len(counted) == X.n_rows else X.take_rows(counted)
    above, thetas = (labels[:, None] > np.arange(m)).astype(np.intp), []
    for outcome in above.T:
        result = fit(design, outcome, 2, weights=weights)
        thetas.append(X.centred(result.coefficients, result.intercepts))
        if result.status is not Status.CONVERGED or find_separation(
            used, outcome[counted], thetas[-1]
        ):
            return None
    theta = np.hstack(thetas)
    chances = Binary().probabilities(X.design.times(theta).reshape(-1, 1))[:, 1].reshape(-1, m)
    meat, bread = np.zeros((2, m, X.width, m, X.width))
    for a in range(m):
        meat[a, :, a] = X.design.gram(weights * chances[:, a] * (1 - chances[:, a]))
        try:
            root = inverse_root(meat[a, :, a])
        except np.linalg.LinAlgError:
            return None
        bread[a, :, a] = root @ root.T
    if robust:
        meat = score_variance(X, (above - chances) * weights[:, None], groups)
    for a, b in () if robust else combinations(range(m), 2):
        meat[a, :, b] = meat[b, :, a] = X.design.gram(weights * chances[:, b] * (1 - chances[:, a]))
    square = bread.reshape(m * X.width, -1)
    covariance = (square @ meat.reshape(square.shape) @ square).reshape(bread.shape)
    return BrantTest(theta[1:], covariance[:, 1:, :, 1:])
