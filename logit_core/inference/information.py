"""The information in an unpenalised fit, and the covariances that follow from it.

Coefficients here are `theta` (p + 1, m): the intercept first, and a column for each class but the
reference, class 0. Matrices over all coefficients list them class by class, as `theta.T.ravel()`.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from logit_core.design import Design
from logit_core.design.extremes import extremeness
from logit_core.families import family_for, family_of_scores
from logit_core.linalg import invert_lower, stacked_root

# A column is redundant when others explain all but this share of its variance. Rounding leaves
# about 1e-15; a product of a year with another number still keeps 1e-6.
REDUNDANT_SHARE = 1e-10
Z_95 = 1.959963984540054
_INFLATED = 1e8  # a variance inflation that leaves a Gram matrix half its digits
_SAMPLE_ROWS = 4_096
_CHUNK_CELLS = 250_000


@dataclass(frozen=True, eq=False)
class CentredDesign:
    """A design for inference: a column of ones, then the given columns less their `centres`.

    Without centring, rounding would hide the spread of a column far from 0, such as a date.
    """

    design: Design
    centres: np.ndarray

    @classmethod
    def of(cls, columns: Design) -> "CentredDesign":
        probe = np.arange(0, columns.n_rows, columns.n_rows // 32 + 1)
        design, centres = columns.centred_with_intercept(probe)
        return cls(design.take_columns(np.roll(np.arange(design.n_columns), 1)), centres)

    @property
    def n_rows(self) -> int:
        return self.design.n_rows

    @property
    def width(self) -> int:
        return self.design.n_columns

    @cached_property
    def row_sizes(self) -> np.ndarray:
        """1 for each row, or how far out an extreme one lies. Dividing by it changes no rank."""
        numeric = np.flatnonzero(np.isin(self.design.sparsity_rank(), (1, 3)))
        return extremeness(self.design, numeric)[0]

    def take_rows(self, rows: np.ndarray | slice) -> "CentredDesign":
        return replace(self, design=self.design.take_rows(rows))

    def chunks(self, width: int) -> list[slice]:
        """Chunks of rows whose product with `width` columns stays in the processor's cache."""
        size = max(_CHUNK_CELLS // width, 256)
        return [slice(start, start + size) for start in range(0, self.n_rows, size)]

    def centred(self, coefficients: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
        """A fit's coefficients (p, k) and intercepts, in the columns' own units, as `theta`."""
        theta = np.vstack([intercepts + self.centres @ coefficients, coefficients])
        return family_of_scores(theta).contrasts(theta)

    @property
    def to_own(self) -> np.ndarray:
        """The matrix that turns `theta` back into the columns' own units."""
        matrix = np.eye(self.width)
        matrix[0, 1:] = -self.centres
        return matrix

    def own(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`theta` as a fit's coefficients and intercepts: the reverse of `centred`."""
        theta = family_for(theta.shape[1] + 1).from_contrasts(theta)
        return theta[1:], theta[0] - self.centres @ theta[1:]

    def log_probabilities(self, theta: np.ndarray) -> np.ndarray:
        """Each row's log probabilities (n, K) at `theta`."""
        family = family_for(theta.shape[1] + 1)
        return family.log_probabilities(family.from_contrasts(self.design.times(theta)))


def sample_step(n_rows: int, width: int) -> int:
    """The stride at which a sample of rows is likely to span all columns. It saves a tenth."""
    return max(n_rows // max(_SAMPLE_ROWS, 20 * width), 1)


def information(X: CentredDesign, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fisher's information: block (a, b) is Σ w pₐ (δₐᵦ − pᵦ) x xᵀ."""
    m = probabilities.shape[1] - 1
    curvature = partial(family_for(m + 1).curvature, probabilities, weights)
    out = np.zeros((m, X.width, m, X.width))
    # One product gives the blocks between all classes; their own blocks would cancel in it.
    for rows in X.chunks(m * X.width) if m > 1 else ():
        cells = X.design.take_rows(rows).to_dense().T * np.sqrt(weights[rows])
        by_class = np.multiply(probabilities.T[1:, None, rows], cells, order="C")
        by_class = by_class.reshape(m * X.width, -1)
        out -= (by_class @ by_class.T).reshape(out.shape)
    for a in range(m):
        out[a, :, a] = X.design.gram(curvature(a + 1, a + 1))
    return out.reshape(m * X.width, -1)


def inverse_root(matrix: np.ndarray) -> np.ndarray:
    """A triangular R with R Rᵀ = matrix⁻¹. Raises LinAlgError unless it is positive definite."""
    if not (np.diag(matrix) > 0).all():
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    scale = np.diag(matrix) ** -0.5
    scaled = matrix * scale
    scaled *= scale[:, None]
    inverse = invert_lower(np.linalg.cholesky(scaled), smallest=32)
    return np.multiply(inverse, scale, out=inverse).T


def information_root(
    X: CentredDesign, probabilities: np.ndarray, weights: np.ndarray, prior: np.ndarray | float = 0
) -> np.ndarray:
    """A triangular R with R Rᵀ = (information + prior)⁻¹, accurate with extreme rows too."""
    matrix = information(X, probabilities, weights) + prior
    with suppress(np.linalg.LinAlgError):
        root = inverse_root(matrix)
        if (np.square(root).sum(axis=1) * np.diag(matrix)).max() < _INFLATED:
            return root
    extreme = np.flatnonzero(X.row_sizes > 1)
    if not len(extreme):
        return inverse_root(matrix)
    cells, chances = X.design.take_rows(extreme).to_dense(), probabilities[extreme]

    def rows_of(c: int) -> np.ndarray:
        from_mean = -chances
        from_mean[:, c] = np.delete(chances, c, axis=1).sum(axis=1)
        from_mean *= np.sqrt(weights[extreme] * chances[:, c])[:, None]
        return (from_mean[:, 1:, None] * cells[:, None]).reshape(len(cells), -1)

    ordinary = information(X, probabilities, weights * (X.row_sizes == 1)) + prior
    upper = stacked_root(ordinary, map(rows_of, range(chances.shape[1])))
    return np.linalg.inv(upper * np.sign(np.diag(upper))[:, None])


def quadratic_forms(X: CentredDesign, root: np.ndarray) -> np.ndarray:
    """xᵀ R Rᵀ x for each row."""
    parts = (X.design.take_rows(rows).times(root) for rows in X.chunks(root.shape[1]))
    return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])


def score_variance(
    X: CentredDesign,
    residuals: np.ndarray,
    groups: np.ndarray | None,
    root: np.ndarray | None = None,
) -> np.ndarray:
    """The meat of the sandwich estimator: HC0 over G groups, or rows, times G / (G − 1).

    With a `root`, it is that of the scores times it, which keeps its digits with extreme rows.
    """
    groups = np.arange(X.n_rows) if groups is None else groups
    order = np.argsort(groups, kind="stable")
    starts = np.diff(groups[order], prepend=groups.min() - 1) != 0
    size = X.width * residuals.shape[1]
    out, unfinished = np.zeros((size, size)), np.zeros(size)
    for chunk in X.chunks(size):
        rows = order[chunk]
        by_row = residuals[rows, :, None] * X.design.take_rows(rows).to_dense()[:, None]
        by_row = by_row.reshape(len(rows), -1)
        scores = np.vstack([unfinished, by_row if root is None else by_row @ root])
        sums = np.add.reduceat(scores, np.flatnonzero(np.r_[True, starts[chunk]]))
        out += sums[:-1].T @ sums[:-1]
        unfinished = sums[-1]
    n_groups = int(starts.sum())
    return (out + np.outer(unfinished, unfinished)) * n_groups / max(n_groups - 1, 1)


def redundant_columns(X: CentredDesign, order: np.ndarray) -> dict[int, np.ndarray]:
    """The design's columns that follow from those before them in `order`, each with its sources."""
    step = sample_step(X.n_rows, X.width)
    sample = X.take_rows(slice(None, None, step))
    if not (found := _dependencies(sample, order, np.ones(sample.n_rows))):
        return {}
    if step == 1 and X.row_sizes.max() == 1:
        return found
    # Two columns that share an extreme row would otherwise seem to be the same.
    return _dependencies(X, order, X.row_sizes**-2.0)


def _dependencies(
    X: CentredDesign, order: np.ndarray, weights: np.ndarray
) -> dict[int, np.ndarray]:
    gram = X.design.gram(weights)
    # Against the sum of squares about the centre, which is the size of the rounding errors.
    scale = np.sqrt(np.diag(gram))
    scale[scale == 0] = 1
    gram = gram / scale / scale[:, None]
    # Orthonormal combinations of the columns kept so far, starting with the ones.
    basis, n_kept, found = np.eye(X.width), 1, {}
    for column in order.tolist():
        kept = basis[:, :n_kept]
        overlap = gram[column + 1] @ kept
        combination, left = kept @ overlap, gram[column + 1, column + 1] - overlap @ overlap
        if left <= REDUNDANT_SHARE:
            found[column] = np.flatnonzero(np.abs(combination[1:]) > 1e-4)
        else:
            combination[column + 1] -= 1
            basis[:, n_kept] = -combination / np.sqrt(left)
            n_kept += 1
    return found


def wald_statistic(values: np.ndarray, covariance: np.ndarray) -> float | None:
    """Wald's χ² for all values being 0, or None where their covariance is singular."""
    try:
        root = inverse_root(covariance)
    except np.linalg.LinAlgError:
        return None
    if (np.diag(root) ** 2 * np.diag(covariance)).max() > 1 / REDUNDANT_SHARE:
        return None
    return float(np.square(values @ root).sum())


def generalised_vif(covariance: np.ndarray, blocks: list[np.ndarray]) -> list[float]:
    """Fox and Monette's GVIF for each block of slopes, from their covariance or its inverse."""
    # Extreme rows can correlate two slopes to the last digit.
    covariance = covariance + 1e-13 * np.diag(np.diag(covariance))
    root = inverse_root(covariance)
    inverse = root @ root.T
    return [
        float(np.exp(sum(np.linalg.slogdet(m[np.ix_(b, b)])[1] for m in (covariance, inverse))))
        for b in blocks
    ]
