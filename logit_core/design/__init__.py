"""The design matrix: blocks of dense, categorical and sparse columns, side by side."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import Any, Literal

import numpy as np

from logit_core.design.blocks import Block, Dense, LossGradient, Ones, Rows, Sparse
from logit_core.design.indicators import Categories, Indicators
from logit_core.threads import ThreadPool

# A chunk of rows is read from memory once and then stays in cache for its second product. It is
# still large enough for BLAS to share among threads, and for NumPy's overhead not to show.
CHUNK_VALUES = 2**19
CHUNK_ROWS = 2**15
CHUNK_SCORES = 2**18
# No powers of two: columns that far apart would evict each other from the cache.
TILE_VALUES = 125_000
TILE_ROWS = 1_000


class Design:
    """A design matrix, from 2-D arrays, `Categories` or sparse matrices. It has no intercept."""

    def __init__(self, *blocks: Any) -> None:
        if len({block.shape[0] for block in blocks}) != 1:
            raise ValueError("A design needs one or more blocks with the same number of rows.")
        self.n_rows: int = blocks[0].shape[0]
        self._blocks = list(_stored(blocks)) or [_no_columns(self.n_rows)]
        edges = [0, *accumulate(block.shape[1] for block in self._blocks)]
        self.n_columns: int = edges[-1]
        self._placed = [
            (block, slice(*span)) for block, span in zip(self._blocks, pairwise(edges), strict=True)
        ]

    @property
    def blocks(self) -> list[Any]:
        """The arrays, `Categories` and sparse matrices that hold the columns."""
        found: list[Any] = []
        for block in self._blocks:
            match block:
                case Dense():
                    found.append(block.values)
                case Sparse():
                    found.append(block.matrix)
                case Indicators():
                    found += map(Categories, block.codes, block.sizes.tolist())
        return found

    def times(self, coefficients: np.ndarray) -> np.ndarray:
        """X @ B, for B of shape (p,) or (p, k)."""
        by_class = np.atleast_2d(np.asarray(coefficients, float).T)
        scores = np.empty((len(by_class), self.n_rows))
        for rows in self.chunks():
            scores[:, rows] = self.chunk_times(by_class, rows)
        return scores.T if np.ndim(coefficients) == 2 else scores[0]

    def transpose_times(self, values: np.ndarray) -> np.ndarray:
        """X.T @ R, for R of shape (n,) or (n, k)."""
        by_class = np.atleast_2d(values.T)
        totals = np.zeros((len(by_class), self.n_columns))
        for rows in self.chunks():
            chunk = np.ascontiguousarray(by_class[:, rows], float)
            self.add_chunk_transpose_times(chunk, rows, totals)
        return totals.T if values.ndim == 2 else totals[0]

    def gram(self, weights: np.ndarray) -> np.ndarray:
        """X.T @ diag(weights) @ X."""
        total = np.zeros((self.n_columns, self.n_columns))
        for rows in self.tile_slices(self.n_rows):
            tile, part = self.tile(rows, rows.stop - rows.start), weights[rows, None]
            if part.min() < 0:
                total += tile.T @ (tile * part)
            else:  # an array times its own transpose takes half the work
                tile *= np.sqrt(part)
                total += tile.T @ tile
        return total

    def take_rows(self, rows: Rows) -> "Design":
        """The rows named by a slice, indices or a mask."""
        if not isinstance(rows, slice):
            rows = np.asarray(rows)
            rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp, copy=False)
        return Design(*(block.take_rows(rows) for block in self._blocks))

    def take_columns(self, columns: Any) -> "Design":
        """The columns named by a slice, indices or a mask, in that order."""
        columns = np.arange(self.n_columns)[columns]
        blocks = []
        for rising in np.split(columns, np.flatnonzero(np.diff(columns) <= 0) + 1):
            for block, span in self._placed:
                inside = rising[(span.start <= rising) & (rising < span.stop)] - span.start
                if len(inside):
                    blocks.append(block.take_columns(inside))
        return Design(np.empty((self.n_rows, 0)), *blocks)

    def to_dense(self) -> np.ndarray:
        """All the columns as one float64 array."""
        return self.tile(slice(None), self.n_rows)

    # What follows serves the solvers.

    @property
    def stored_blocks(self) -> list[Block]:
        """The blocks as they are stored, with their centres."""
        return self._blocks

    def chunks(self) -> list[slice]:
        """The chunks of rows in which products are taken."""
        return self.chunks_by_thread(1)[0]

    def chunks_by_thread(self, n_threads: int, n_scores: int = 0) -> list[list[slice]]:
        """The chunks of rows for each thread. A pass for one score splits them further itself."""
        if any(isinstance(block, Sparse) for block in self._blocks):
            return [[slice(0, self.n_rows)]]
        width = sum(block.shape[1] for block in self._blocks if isinstance(block, Dense))
        most = CHUNK_ROWS * min(n_threads, 2)
        most = most if n_scores == 1 else min(most, CHUNK_VALUES // (width + 1) + 64)
        if n_scores > 1:  # which must stay in cache too
            most = min(most, CHUNK_SCORES // n_scores + 64)
        edges = [self.n_rows * thread // n_threads for thread in range(n_threads + 1)]
        return [_split(stop, most, start) for start, stop in pairwise(edges)]

    def chunk_times(self, coefficients: np.ndarray, rows: slice) -> np.ndarray:
        """The scores (k, rows) of one chunk, from coefficients (k, p)."""
        (first, span), *others = self._placed
        scores = first.times(coefficients[:, span], rows)
        for block, span in others:
            part = coefficients[:, span]
            scores += part if isinstance(block, Ones) else block.times(part, rows)
        return scores

    def add_chunk_transpose_times(
        self, values: np.ndarray, rows: slice, totals: np.ndarray
    ) -> None:
        """Add the values (k, rows) of one chunk, times its rows, to `totals` (k, p)."""
        for block, span in self._placed:
            totals[:, span] += block.transpose_times(values, rows)

    def fused_pass(
        self,
        theta: np.ndarray,
        rows: slice,
        loss_gradient: LossGradient,
        values: np.ndarray,
        sums: np.ndarray,
    ) -> np.ndarray:
        """A chunk's scores for one class and its gradient, from one read of the widest dense block.

        `loss_gradient` fills in `values` (1, rows), whose product with the rows is added to `sums`.
        The last column must be the intercept's.
        """
        widest, columns, others = self._widest_dense
        centre = widest.deferred_centre
        scores = np.full(values.shape, theta[0, -1] - theta[0, columns] @ centre)
        for block, span in others:
            scores += block.times(theta[:, span], rows)
        product = widest.fused_pass(theta[0, columns], rows, scores[0], loss_gradient)
        for block, span in others:
            sums[:, span] += block.transpose_times(values, rows)
        total = values.sum()
        sums[0, columns] += product - total * centre
        sums[0, -1] += total
        return scores

    @cached_property
    def _widest_dense(self) -> tuple[Dense, slice, list[tuple[Block, slice]]]:
        """The widest dense block, its columns, and the other blocks but for the last."""
        dense = [(block, span) for block, span in self._placed if isinstance(block, Dense)]
        widest, columns = max(
            dense or [(_no_columns(self.n_rows), slice(0))], key=lambda placed: placed[0].work
        )
        return widest, columns, [placed for placed in self._placed[:-1] if placed[0] is not widest]

    def tile_slices(self, count: int) -> list[slice]:
        """Slices of so many rows, each small enough to make dense."""
        return _split(count, max(TILE_ROWS, TILE_VALUES // (self.n_columns + 1)))

    @cached_property
    def order(self) -> Literal["C", "F"]:
        """The memory order of the widest block."""
        widest = max(self._blocks, key=lambda block: block.shape[1])
        by_rows = isinstance(widest, Sparse) or (
            isinstance(widest, Dense) and widest.values.strides[0] > widest.values.strides[1]
        )
        return "C" if by_rows else "F"

    def tile(self, rows: Rows, count: int) -> np.ndarray:
        """A dense copy of `count` rows."""
        tile = np.empty((count, self.n_columns), order=self.order)
        self.fill(tile, rows)
        return tile

    def fill(self, tile: np.ndarray, rows: Rows) -> None:
        """Write the rows into the dense array `tile`."""
        for block, span in self._placed:
            block.fill(tile[:, span], rows)

    def centred_with_intercept(self, probe: np.ndarray) -> tuple["Design", np.ndarray]:
        """[X - centre, 1] and the centre, a typical one of the rows `probe`."""
        blocks, centres = zip(*(block.centred(probe) for block in self._blocks), strict=True)
        return Design(*blocks, Ones(self.n_rows)), np.concatenate(centres)

    def with_pool(self, pool: ThreadPool) -> "Design":
        """The same design, whose sparse blocks share their own rows among these threads."""
        blocks = (Sparse(b.matrix, pool) if isinstance(b, Sparse) else b for b in self._blocks)
        return Design(*blocks)

    def squared(self) -> "Design":
        """The design with each cell squared."""
        return Design(*(block.squared() for block in self._blocks))

    def max_abs(self) -> np.ndarray:
        """Each column's largest absolute value."""
        return np.concatenate([block.max_abs() for block in self._blocks])

    def work(self) -> float:
        """The cost of a product for each row, where one dense column costs 1."""
        return sum(block.work for block in self._blocks)

    def sparsity_rank(self) -> np.ndarray:
        """For each column: 0 if it is the intercept, 1 if dense, 2 if an indicator, 3 if sparse."""
        ranks = [(Ones, Dense, Indicators, Sparse).index(type(block)) for block in self._blocks]
        return np.repeat(ranks, [block.shape[1] for block in self._blocks])

    def rare_part(self) -> "Design | None":
        """The blocks with columns that a sample of rows may miss, if there are any."""
        blocks = [block for block in self._blocks if block.has_rare_columns]
        return Design(*blocks) if blocks else None


def _stored(blocks: tuple[Any, ...]) -> Iterator[Block]:
    present = (block for block in blocks if block.shape[1])
    for categorical, group in groupby(present, lambda block: isinstance(block, Categories)):
        if categorical:
            yield Indicators.of(list(group))
            continue
        for block in group:
            if isinstance(block, np.ndarray):
                yield Dense(np.asarray(block), np.zeros(block.shape[1]))
            elif hasattr(block, "tocsr"):
                yield Sparse(block.tocsr().astype(float, copy=False))
            else:
                yield block


def _no_columns(n_rows: int) -> Dense:
    return Dense(np.empty((n_rows, 0)), np.empty(0))


def _split(stop: int, most: int, first: int = 0) -> list[slice]:
    return [slice(start, min(start + most, stop)) for start in range(first, stop, most)]
