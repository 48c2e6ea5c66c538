"""Estimates of the Hessian, to scale the gradient by."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logit_core.design import Design
from logit_core.design.blocks import Rows
from logit_core.families import Multinomial
from logit_core.linalg import invert_lower
from logit_core.solvers.objective import NOT_FINITE, Iterate, Objective

# In float32 no row's curvature counts as less, which keeps clear of slow subnormal numbers. Float64
# must do without: times the square of a huge cell, it would outweigh all the other rows.
FLAT = 1e-20
# Added to a unit diagonal: above float64's rounding, so repeated columns can be factored.
DAMPING = 1e-12
# A variance inflation above this leaves too few of float32's seven digits.
FLOAT32_LIMIT = 5e5
MANY_CLASSES = 6  # from here, on narrow designs, one large product beats one for each pair
DRAWS = 2**16  # the range of the whole numbers that choose a sample


class HessianSample(NamedTuple):
    """How a Hessian is to be measured."""

    rows: int  # about how many to sample
    dtype: type = np.float64
    floor: float = 0.0  # added to each row's curvature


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


def full_hessian(objective: Objective, point: Iterate, sample: HessianSample) -> DenseHessian:
    """The Hessian of all weights together."""
    k, p = point.theta.shape
    grams = _grams(objective, objective.design, point, sample, by_pairs=k > 1)
    hessian = grams[0]
    objective.note_curvatures(np.einsum("bii->bi", grams))
    if k > 1:
        # Each pair of classes adds a gram to its own two diagonal blocks and takes it from the two
        # between them. Nothing cancels, so the sum is positive semi-definite in any precision.
        blocks = np.zeros((k, p, k, p))
        first, second = np.triu_indices(k, 1)
        blocks[first, :, second] = blocks[second, :, first] = -grams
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

    With hundreds of columns, the noise in any affordable sample would slow every step.
    """
    design, p = objective.design, objective.design.n_columns
    hessian = full_hessian(objective, point, HessianSample(3 * p, np.float32)).hessians[0]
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


def block_diagonal(
    objective: Objective, point: Iterate, sample: HessianSample, head: np.ndarray
) -> Curvature:
    """The preconditioner at `point`, with a matrix for the columns `head`."""
    design, ridge = objective.design, objective.penalty.ridge
    hessians = _grams(objective, design.take_columns(head), point, sample, by_pairs=False)
    np.einsum("bii->bi", hessians)[:] += ridge[head]
    if len(head) == design.n_columns:
        objective.note_curvatures(np.einsum("bii->bi", hessians) - ridge)
        return DenseHessian(hessians, complete=False)
    weights = objective.family.variances(point.loss_gradient).astype(float)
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


def _grams(
    objective: Objective, design: Design, point: Iterate, sample: HessianSample, by_pairs: bool
) -> np.ndarray:
    """X.T W X for each class, or each pair of classes, with W their curvature."""
    size, dtype = sample.rows, sample.dtype
    floor = sample.floor + FLAT * (dtype is np.float32)
    rows, sampling_weights = None, objective.weights
    if size < design.n_rows:
        importance = objective.family.variances(point.loss_gradient)
        importance += floor + FLAT
        if objective.k > 1:  # a rare class gets its share of the sample
            importance = (1 / importance.sum(axis=1))[None] @ importance
        rows, sampling_weights = sample_rows(objective, importance[0], size)
        sampling_weights = objective.weighted(sampling_weights, rows)
    count = objective.k * (objective.k - 1) // 2 if by_pairs else objective.k
    n_rows, width = design.n_rows if rows is None else len(rows), design.n_columns

    def curvatures(these: Rows) -> np.ndarray:
        slopes = point.loss_gradient[:, these]
        if by_pairs:
            return Multinomial.pair_curvatures(slopes, objective.targets[these]) + floor
        return objective.family.variances(slopes) + floor

    # With intercepts alone every row curves alike, so one gram serves all the classes.
    alike = count > 1 and not point.theta[:, :-1].any()

    def add_up_at_once(parts: list[slice]) -> np.ndarray:
        """Every pair's gram from one product, of the rows times each class's probability."""
        k, total = objective.k, 0
        for part in parts:
            these = part if rows is None else rows[part]
            cells = design.tile(these, part.stop - part.start, dtype).T
            if sampling_weights is not None:
                cells *= np.sqrt(sampling_weights[part])
            own = objective.targets[these] == np.arange(k)[:, None]
            chances = np.maximum(point.loss_gradient[:, these] + own, np.float32(floor**0.5))
            by_class = np.multiply(chances[:, None], cells, order="C").reshape(k * width, -1)
            total += by_class @ by_class.T
        first, second = np.triu_indices(k, 1)
        return np.reshape(total, (k, width, k, width))[first, :, second].astype(float)

    def add_up(parts: list[slice]) -> np.ndarray:
        if by_pairs and objective.k >= MANY_CLASSES > width / 8 and not (alike or sample.floor):
            return add_up_at_once(parts)
        grams = np.zeros((1 if alike else count, width, width))
        for part in parts:
            these = part if rows is None else rows[part]
            tile = design.tile(these, part.stop - part.start, dtype)
            weights = np.ones((1, len(tile)), dtype) if alike else curvatures(these)
            roots = np.sqrt(weights).astype(dtype, copy=False)
            if sampling_weights is not None:
                roots *= np.sqrt(sampling_weights[part])
            weighted = tile if len(grams) == 1 else np.empty_like(tile)
            for gram, root in zip(grams, roots, strict=True):
                np.multiply(tile, root[:, None], out=weighted)
                gram += weighted.T @ weighted
        return grams

    parts = design.tile_slices(n_rows)
    n_threads = min(
        objective.pool.threads_for(n_rows * count * width * (2 + width / 20)), len(parts)
    )
    grams, *others = objective.pool.map(
        add_up, [parts[thread::n_threads] for thread in range(n_threads)]
    )
    grams = sum(others, grams)
    objective.count(n_rows / design.n_rows * width / objective.design.n_columns)
    return grams[0] * curvatures(slice(1))[:, :, None] if alike else grams


def sample_rows(
    objective: Objective, importance: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """An importance sample of about `size` rows, and how many rows each stands for.

    A row counts for more if it holds a rare category or word, which a plain sample would miss.
    Overwrites `importance`.
    """
    design = objective.design
    if objective.leverage is not None:
        # A rare level's rows are needed even where all of them are well fitted.
        importance += objective.leverage * (importance + importance.mean() / 4) * 2
    if objective.weights is not None:
        importance *= objective.weights / objective.weights.max()
    importance *= DRAWS * size / importance.sum()
    # Whole-number draws are several times faster than fractions. The seed is fixed, as it
    # changes the path alone.
    raw = np.random.SFC64(size).random_raw(design.n_rows // 4 + 1)
    rows = np.flatnonzero(raw.view(np.uint16)[: design.n_rows] < importance)
    return rows, DRAWS / np.minimum(np.ceil(importance[rows], dtype=float), DRAWS)
