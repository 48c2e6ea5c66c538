"""Estimates of the Hessian, to scale the gradient by."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logit_core.design import Design
from logit_core.likelihood import pair_products, variances
from logit_core.objective import NOT_FINITE, Objective, Point
from logit_core.solvers.sampling import sample_rows
from logit_core.storage import Rows

# In float32 no row's curvature counts as less, which keeps clear of slow subnormal numbers. Float64
# must do without: times the square of a huge cell, it would outweigh all the other rows.
FLAT = 1e-20
# Added to a unit diagonal: above float64's rounding, so repeated columns can be factored.
DAMPING = 1e-12
# A variance inflation above this leaves too few of float32's seven digits.
FLOAT32_LIMIT = 3e4


class Effort(NamedTuple):
    """How a Hessian is to be measured."""

    rows: int  # about how many to sample
    dtype: type = np.float64
    floor: float = 0.0  # added to each row's curvature


@dataclass(frozen=True, eq=False)
class Matrix:
    """A stack of Hessians (b, q, q), which together cover the weights in their flat order."""

    hessians: np.ndarray
    whole = True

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

    def overlooks(self, gradient: np.ndarray) -> bool:
        """Whether a column has a slope but, in the rows sampled, no curvature."""
        return bool(gradient.ravel()[np.einsum("bii->bi", self.hessians).ravel() == 0].any())

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        root, scale = self._factored
        half = root @ (gradient.reshape(scale.shape) * scale)[:, :, None]
        # A column that the others repeat but for rounding is left alone, unless it really slopes.
        half[(np.einsum("bii->bi", root)[:, :, None] ** 2 > 0.1 / DAMPING) & (half**2 < 1)] = 0
        return ((half.swapaxes(1, 2) @ root)[:, 0] * scale).reshape(gradient.shape)


@dataclass(frozen=True, eq=False)
class Outline:
    """For wide designs: each class apart, a matrix for the `head` columns, a diagonal for the rest.

    The rest are centred, which removes the one large direction that they share with the intercept.
    """

    head: np.ndarray
    matrix: Matrix
    means: np.ndarray  # (k, p + 1), zero in the head
    inverse_diagonal: np.ndarray
    whole: bool = False  # whether nothing that matters is left out

    def overlooks(self, gradient: np.ndarray) -> bool:
        return self.matrix.overlooks(gradient[:, self.head])

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        step = gradient - gradient[:, -1:] * self.means
        step *= self.inverse_diagonal
        step[:, self.head] = self.matrix.solve(gradient[:, self.head])
        step[:, -1] -= np.einsum("ij,ij->i", step, self.means)
        return step


def full_hessian(objective: Objective, point: Point, effort: Effort) -> Matrix:
    """All weights together, from about `size` rows."""
    k, p = point.theta.shape
    if k == 1:
        hessian = _grams(objective, objective.design, point, effort, by_pairs=False)[0]
    else:
        # Each pair of classes adds a gram to its own two diagonal blocks and takes it from the two
        # between them. Nothing cancels, so the sum is positive semi-definite in any precision.
        grams = _grams(objective, objective.design, point, effort, by_pairs=True)
        blocks = np.zeros((k, p, k, p))
        first, second = np.triu_indices(k, 1)
        blocks[first, :, second] = blocks[second, :, first] = -grams
        np.einsum("aiaj->aij", blocks)[:] = -blocks.sum(axis=2)
        # Raising every class's score together meets no curvature. Steps never go that way, so
        # any may be made up for it.
        made_up = np.einsum("aiai->i", blocks) / k**2 * (objective.penalty.lasso == 0)
        np.einsum("aibi->abi", blocks)[:] += made_up
        hessian = blocks.reshape(k * p, k * p)
    np.einsum("ii->i", hessian)[:] += np.tile(objective.penalty.ridge, k)
    return Matrix(hessian[None])


def if_uncorrelated(objective: Objective, point: Point) -> Outline | None:
    """For two classes: a Hessian with no correlations, if a small sample shows only noise.

    With hundreds of columns, the noise in any affordable sample would slow every step.
    """
    design, p = objective.design, objective.design.n_columns
    sample = full_hessian(objective, point, Effort(3 * p, np.float32)).hessians[0]
    spreads = np.diagonal(sample) - sample[-1] ** 2 / sample[-1, -1]
    if not (np.isfinite(spreads).all() and spreads[:-1].min() > FLAT):
        return None
    try:  # from the intercept back, the share of each column that those after it leave unexplained
        left = np.diagonal(np.linalg.cholesky(sample[::-1, ::-1]))[1:] ** 2 / spreads[-2::-1]
    except np.linalg.LinAlgError:
        return None
    left /= 1 - np.arange(p - 1) / (3 * p)  # what chance alone leaves
    if not (left.mean() > 0.97 and left.min() > 0.8):
        return None
    # An error in the means ties every column to the intercept, so they need far more rows.
    rows = slice(None, None, stride := max(design.n_rows // (25 * p), 1))
    weights = variances(point.residuals[0, rows]) + FLAT
    weights = weights if objective.weights is None else weights * objective.weights[rows]
    sums = design.take_rows(rows).transpose_times(weights)
    objective.count(0.5 / stride)
    means, inverse = sums / sums[-1], sample[-1, -1] / point.curving / spreads
    means[-1] = inverse[-1] = 0
    intercept = Matrix(np.full((1, 1, 1), point.curving))
    return Outline(np.array([p - 1]), intercept, means[None], inverse[None], whole=True)


def outline(objective: Objective, point: Point, effort: Effort, head: np.ndarray) -> Outline:
    design, ridge = objective.design, objective.penalty.ridge
    hessians = _grams(objective, design.take_columns(head), point, effort, by_pairs=False)
    np.einsum("bii->bi", hessians)[:] += ridge[head]
    weights = variances(point.residuals).astype(float)
    # A row that is flat, being very well or very badly fitted, must not send each of its own rare
    # words on an endless step.
    weights += weights.mean(axis=1, keepdims=True) / 10 + FLAT
    if objective.weights is not None:
        weights *= objective.weights
    sums = design.transpose_times(weights.T).T
    squares = design.squared().transpose_times(weights.T).T
    objective.count(1)
    if not np.isfinite(squares).all():
        raise ValueError(NOT_FINITE)
    means = np.ascontiguousarray(sums / sums[:, -1:])
    diagonal = np.maximum(squares - sums * means, 1e-10 * squares) + ridge
    means[:, head] = 0
    inverse = np.ascontiguousarray(np.where(diagonal > 0, 1 / diagonal, 0))
    return Outline(head, Matrix(hessians), means, inverse)


def _grams(
    objective: Objective, design: Design, point: Point, effort: Effort, by_pairs: bool
) -> np.ndarray:
    """X.T W X for each class, or each pair of classes, with W their curvature."""
    size, dtype = effort.rows, effort.dtype
    floor = effort.floor + FLAT * (dtype is np.float32)
    rows, stands_for = None, objective.weights
    if size < design.n_rows:
        importance = variances(point.residuals)
        importance += floor + FLAT
        if objective.k > 1:  # a rare class gets its share of the sample
            importance = (1 / importance.sum(axis=1))[None] @ importance
        rows, stands_for = sample_rows(objective, importance[0], size)
        if objective.weights is not None:
            stands_for *= objective.weights[rows]
    count = objective.k * (objective.k - 1) // 2 if by_pairs else objective.k
    n_rows, width = design.n_rows if rows is None else len(rows), design.n_columns

    def curvatures(these: Rows) -> np.ndarray:
        residuals = point.residuals[:, these]
        if by_pairs:
            return pair_products(residuals, objective.targets[these]) + floor
        return variances(residuals) + floor

    # With intercepts alone every row curves alike, so one gram serves all the classes.
    alike = count > 1 and not point.theta[:, :-1].any()

    def add_up(parts: list[slice]) -> np.ndarray:
        grams = np.zeros((1 if alike else count, width, width))
        for part in parts:
            these = part if rows is None else rows[part]
            tile = design.tile(these, part.stop - part.start, dtype)
            weights = np.ones((1, len(tile)), dtype) if alike else curvatures(these)
            roots = np.sqrt(weights).astype(dtype, copy=False)
            if stands_for is not None:
                roots *= np.sqrt(stands_for[part])
            weighted = tile if len(grams) == 1 else np.empty_like(tile)
            for gram, root in zip(grams, roots, strict=True):
                np.multiply(tile, root[:, None], out=weighted)
                gram += weighted.T @ weighted
        return grams

    parts = design.tile_places(n_rows)
    hands = min(objective.team.hands_for(n_rows * count * width * (2 + width / 20)), len(parts))
    grams, *others = objective.team.map(add_up, [parts[hand::hands] for hand in range(hands)])
    grams = sum(others, grams)
    objective.count(n_rows / design.n_rows * width / objective.design.n_columns)
    return grams[0] * curvatures(slice(1))[:, :, None] if alike else grams


def invert_lower(lower: np.ndarray) -> np.ndarray:
    """NumPy has no triangular solve; by halves, nearly all the work is in matrix products."""
    half = lower.shape[-1] // 2
    if half < 24:
        return np.linalg.inv(lower)
    inverse = np.zeros_like(lower)
    top = inverse[:, :half, :half] = invert_lower(lower[:, :half, :half])
    bottom = inverse[:, half:, half:] = invert_lower(lower[:, half:, half:])
    inverse[:, half:, :half] = -(bottom @ lower[:, half:, :half]) @ top
    return inverse
