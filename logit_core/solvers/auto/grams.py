"""The weighted Gram matrices that Hessians are made of, from an importance sample of the rows."""

from typing import NamedTuple

import numpy as np

from logit_core.design import Design
from logit_core.families import Multinomial
from logit_core.solvers.objective import Objective

# In float32 no row's curvature counts as less, which keeps clear of slow subnormal numbers. Float64
# must do without: times the square of a huge cell, it would outweigh all the other rows.
FLAT = 1e-20
MANY_CLASSES = 6  # from here, on narrow designs, one product for all pairs is 1.2x as fast
LANES = 8  # BLAS prefers widths that are multiples of this: up to 1.3x with several classes
DRAWS = 2**16  # the range of the whole numbers that choose a sample


class HessianSample(NamedTuple):
    """How a Hessian is to be measured."""

    loss_gradient: np.ndarray  # p - y (k, n), which gives each row's curvature
    rows: int  # about how many to sample
    dtype: type = np.float64
    floor: float = 0.0  # added to each row's curvature


def grams(
    objective: Objective, design: Design, sample: HessianSample, by_pairs: bool
) -> np.ndarray:
    """X.T W X for each class, or each pair of classes, with W their curvature."""
    k, width, dtype = objective.k, design.n_columns, sample.dtype
    floor = sample.floor + FLAT * (dtype is np.float32)
    rows, row_weights = None, objective.weights
    if sample.rows < design.n_rows:
        importance = objective.family.variances(sample.loss_gradient)
        importance += floor + FLAT
        if k > 1:  # a rare class gets its share of the sample
            importance = (1 / importance.sum(axis=1))[None] @ importance
        rows, row_weights = sample_rows(objective, importance[0], sample.rows)
        row_weights = objective.weighted(row_weights, rows)
    n_rows = design.n_rows if rows is None else len(rows)
    count = k * (k - 1) // 2 if by_pairs else k
    at_once = by_pairs and k >= MANY_CLASSES > width / 8 and not sample.floor
    parts = design.tile_slices(n_rows)

    def add_up(own_parts: list[slice]) -> np.ndarray:
        padded = width if at_once else -(-width // LANES) * LANES
        order = "F" if count > 1 else design.order
        buffer: np.ndarray = np.zeros((parts[0].stop, padded), dtype, order=order)
        total = np.zeros((count, width, width))
        for part in own_parts:
            these = part if rows is None else rows[part]
            tile, slopes = buffer[: part.stop - part.start], sample.loss_gradient[:, these]
            design.fill(tile[:, :width], these)
            scale = 1 if row_weights is None else np.sqrt(row_weights[part]).astype(dtype)
            if not by_pairs:
                curvatures = objective.family.variances(slopes)
            else:
                chances = Multinomial.from_loss_gradient(slopes, objective.targets[these])
                if at_once:
                    # A pair with the row's own class gets this floor, and any other its square.
                    total += _all_pairs(tile, np.maximum(chances, 1e4 * floor) * scale)
                    continue
                curvatures = np.multiply(*chances[np.array(np.triu_indices(k, 1))])
            weighted = tile if count == 1 else np.empty_like(tile)
            for gram, root in zip(total, np.sqrt(curvatures + floor) * scale, strict=True):
                np.multiply(tile, root[:, None], out=weighted)
                gram += (weighted.T @ weighted)[:width, :width]
        return total

    work = n_rows * count * width * (2 + width / 20)
    n_threads = min(objective.pool.threads_for(work), len(parts))
    first, *others = objective.pool.map(add_up, [parts[i::n_threads] for i in range(n_threads)])
    objective.count(n_rows / design.n_rows * width / objective.design.n_columns)
    return sum(others, first)


def _all_pairs(tile: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Every pair's gram from one product, of the rows times each class's factors (k, rows)."""
    k, width = len(factors), tile.shape[1]
    by_class = np.multiply(factors[:, None], tile.T, order="C").reshape(k * width, -1)
    first, second = np.triu_indices(k, 1)
    return (by_class @ by_class.T).reshape(k, width, k, width)[first, :, second]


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
