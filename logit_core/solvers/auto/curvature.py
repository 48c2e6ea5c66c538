"""Estimates of the Hessian, to scale the gradient by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_core.linalg import invert_lower
from logit_core.solvers.auto.grams import FLAT, HessianSample, grams
from logit_core.solvers.objective import NOT_FINITE, Iterate, Objective

# Added to a unit diagonal: above float64's rounding, so repeated columns can be factored.
DAMPING = 1e-12


@dataclass(frozen=True, eq=False)
class DenseHessian:
    """A stack of Hessians (b, q, q), which together cover the weights in their flat order."""

    hessians: np.ndarray
    complete: bool = True  # whether it ties the classes together

    @cached_property
    def _factored(self) -> tuple[np.ndarray, np.ndarray]:
        """(root, scale): the inverse of a Hessian is diag(scale) root.T root diag(scale)."""
        diagonal = np.einsum("bii->bi", self.hessians)
        scale = np.where(diagonal > 0, diagonal**-0.5, 0)  # a constant column stays put
        unit = self.hessians * scale[:, None] * scale[:, :, None]
        damping = DAMPING
        while True:
            np.einsum("bii->bi", unit)[:] = 1 + damping
            try:
                return invert_lower(np.linalg.cholesky(unit)), scale
            except np.linalg.LinAlgError:
                damping *= 1000

    def inflation(self) -> np.ndarray:
        """Each column's variance inflation factor, about zero and not about its mean."""
        root, _ = self._factored
        return np.einsum("bij,bij->bj", root, root)[0]

    def misses_column(self, gradient: np.ndarray) -> bool:
        """Whether a column has a slope but, in the rows sampled, no curvature."""
        return bool(gradient.ravel()[np.einsum("bii->bi", self.hessians).ravel() == 0].any())

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        """The inverse Hessian times `gradient`."""
        root, scale = self._factored
        half = root @ (gradient.reshape(scale.shape) * scale)[:, :, None]
        # A column that the others repeat but for rounding is left alone, unless it really slopes.
        half[(np.einsum("bii->bi", root)[:, :, None] ** 2 > 0.1 / DAMPING) & (half**2 < 1)] = 0
        return ((half.swapaxes(1, 2) @ root)[:, 0] * scale).reshape(gradient.shape)


@dataclass(frozen=True, eq=False)
class BlockDiagonalPreconditioner:
    """A wide design's curvature by class: a matrix for the `head` columns, a diagonal for the rest.

    The rest are centred, which removes the one large direction that they share with the intercept.
    """

    head: np.ndarray
    matrix: DenseHessian
    means: np.ndarray  # (k, p + 1), zero in the head
    inverse_diagonal: np.ndarray
    complete: bool = False  # whether nothing that matters is left out

    def misses_column(self, gradient: np.ndarray) -> bool:
        return self.matrix.misses_column(gradient[:, self.head])

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        step = gradient - gradient[:, -1:] * self.means
        step *= self.inverse_diagonal
        step[:, self.head] = self.matrix.solve(gradient[:, self.head])
        step[:, -1] -= np.einsum("ij,ij->i", step, self.means)
        return step


Curvature = DenseHessian | BlockDiagonalPreconditioner


def full_hessian(objective: Objective, sample: HessianSample) -> DenseHessian:
    """The Hessian of all weights together."""
    k, p = objective.k, objective.design.n_columns
    by_pair = grams(objective, objective.design, sample, by_pairs=k > 1)
    hessian = by_pair[0]
    objective.note_curvatures(np.einsum("bii->bi", by_pair))
    if k > 1:
        # Each pair of classes adds a gram to its own two diagonal blocks and takes it from the two
        # between them. Nothing cancels, so the sum is positive semi-definite in any precision.
        blocks = np.zeros((k, p, k, p))
        first, second = np.triu_indices(k, 1)
        blocks[first, :, second] = blocks[second, :, first] = -by_pair
        np.einsum("aiaj->aij", blocks)[:] = -blocks.sum(axis=2)
        # Raising every class's score together meets no curvature. Steps never go that way, so
        # any may be made up for it.
        gauge = np.einsum("aiai->i", blocks) / k**2 * (objective.penalty.lasso == 0)
        np.einsum("aibi->abi", blocks)[:] += gauge
        hessian = blocks.reshape(k * p, k * p)
    np.einsum("ii->i", hessian)[:] += np.tile(objective.penalty.ridge, k)
    return DenseHessian(hessian[None])


def diagonal_if_uncorrelated(
    objective: Objective, point: Iterate
) -> BlockDiagonalPreconditioner | None:
    """A diagonal Hessian for two classes, if a small sample shows no correlations but noise.

    With hundreds of columns, the noise in any affordable sample would slow every step, and
    the fit would take nearly twice as long. Principal components and random features are like this.
    """
    design, p = objective.design, objective.design.n_columns
    sample = HessianSample(point.loss_gradient, 3 * p, np.float32)
    hessian = full_hessian(objective, sample).hessians[0]
    spreads = np.diagonal(hessian) - hessian[-1] ** 2 / hessian[-1, -1]
    if not (np.isfinite(spreads).all() and spreads[:-1].min() > FLAT):
        return None
    try:  # from the intercept back, the share of each column that those after it leave unexplained
        left = np.diagonal(np.linalg.cholesky(hessian[::-1, ::-1]))[1:] ** 2 / spreads[-2::-1]
    except np.linalg.LinAlgError:
        return None
    left /= 1 - np.arange(p - 1) / (3 * p)  # what chance alone leaves
    if not (left.mean() > 0.97 and left.min() > 0.8):
        return None
    # An error in the means ties every column to the intercept, so they need far more rows.
    rows = slice(None, None, stride := max(design.n_rows // (25 * p), 1))
    weights = objective.family.variances(point.loss_gradient[0, rows]) + FLAT
    sums = design.take_rows(rows).transpose_times(objective.weighted(weights, rows))
    objective.count(0.5 / stride)
    means, inverse = sums / sums[-1], hessian[-1, -1] / point.total_curvature / spreads
    means[-1] = inverse[-1] = 0
    intercept = DenseHessian(np.full((1, 1, 1), point.total_curvature))
    return BlockDiagonalPreconditioner(
        np.array([p - 1]), intercept, means[None], inverse[None], complete=True
    )


def block_diagonal(objective: Objective, sample: HessianSample, head: np.ndarray) -> Curvature:
    """A preconditioner for each class, with a matrix for the columns `head`."""
    design, ridge = objective.design, objective.penalty.ridge
    hessians = grams(objective, design.take_columns(head), sample, by_pairs=False)
    np.einsum("bii->bi", hessians)[:] += ridge[head]
    if len(head) == design.n_columns:
        objective.note_curvatures(np.einsum("bii->bi", hessians) - ridge)
        return DenseHessian(hessians, complete=False)
    weights = objective.family.variances(sample.loss_gradient).astype(float)
    # A row that is flat, being very well or very badly fitted, must not send each of its own rare
    # words on an endless step.
    weights += weights.mean(axis=1, keepdims=True) / 10 + FLAT
    weights = objective.weighted(weights)
    sums = design.transpose_times(weights.T).T
    squares = design.squared().transpose_times(weights.T).T
    objective.count(1)
    if not np.isfinite(squares).all():
        raise ValueError(NOT_FINITE)
    objective.note_curvatures(squares)
    means = np.ascontiguousarray(sums / sums[:, -1:])
    diagonal = np.maximum(squares - sums * means, 1e-10 * squares) + ridge
    means[:, head] = 0
    inverse = np.ascontiguousarray(np.where(diagonal > 0, 1 / diagonal, 0))
    return BlockDiagonalPreconditioner(head, DenseHessian(hessians), means, inverse)
