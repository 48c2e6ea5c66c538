"""The ways a block of columns is stored, behind one set of operations.

Classes run along the first axis, so that work on one class is contiguous: `times` maps
coefficients (k, width) to scores (k, rows), and `transpose_times` maps back.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from math import isqrt
from typing import Any, Protocol

import numpy as np

from logit_core.threads import ThreadPool

Rows = slice | np.ndarray
# (a part of the rows, its scores) -> those rows' weighted p - y
LossGradient = Callable[[slice, np.ndarray], np.ndarray]

# So many values stay in cache between two products, and threads seldom queue for the interpreter.
CACHED_VALUES = 2**18

# Subtracting a centre after the product loses log10(centre / spread) digits. Past this ratio it
# is subtracted from each chunk of rows before the product, which is slower.
FAR_FROM_ZERO = 1e3
# A cell is extreme at so many times its column's typical spread from the centre.
EXTREME = 1e5


class Block(Protocol):
    """Columns stored in one way. The defaults suit columns of zeros and ones."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def work(self) -> float:
        """The cost of a product for each row, where one dense column costs 1."""

    @property
    def has_rare_columns(self) -> bool:
        """Whether a column may vary in so few rows that a sample misses them."""
        return True

    def times(self, coefficients: np.ndarray, rows: slice) -> np.ndarray: ...

    def transpose_times(self, values: np.ndarray, rows: slice) -> np.ndarray: ...

    def fill(self, tile: np.ndarray, rows: Rows) -> None:
        """Write the rows into the dense array `tile`."""

    def take_rows(self, rows: Rows) -> "Block": ...

    def take_columns(self, columns: np.ndarray) -> "Block":
        """The block of these columns, which are in increasing order."""

    def squared(self) -> "Block":
        return self

    def max_abs(self) -> np.ndarray:
        """Each column's largest absolute value."""
        return np.ones(self.shape[1])

    def centred(self, probe: np.ndarray) -> tuple["Block", np.ndarray]:
        """The block less a typical row, judged on the rows `probe`, and that row."""
        return self, np.zeros(self.shape[1])


def _sum_rows(weights: np.ndarray, chunk: np.ndarray) -> np.ndarray:
    # `@` holds the interpreter's lock for a short result, and `dot` copies a strided chunk.
    return weights.dot(chunk) if chunk.flags.forc else weights @ chunk


def _median(sample: np.ndarray) -> np.ndarray:
    # A value of the column itself, so that a constant column is centred to exactly zero.
    median = np.sort(sample, axis=0)[len(sample) // 2].astype(float)
    if np.abs(median).max(initial=0) > EXTREME:  # extreme cells may be the majority
        median[np.abs(median) > EXTREME * np.maximum(np.abs(sample).min(axis=0), 1)] = 0
    return median


@dataclass(frozen=True, eq=False)
class Dense(Block):
    """A 2-D array less its `centre`, which is subtracted inside the products, with no copy."""

    values: np.ndarray
    centre: np.ndarray
    centre_first: bool = False
    square: bool = False
    has_rare_columns: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values), len(self.centre)

    @property
    def work(self) -> float:
        return len(self.centre)

    def _read(self, rows: slice) -> np.ndarray:
        """The rows less all of the centre that is not deferred."""
        if not self.centre_first:
            return self.values[rows].astype(float, copy=False)
        chunk = self.values[rows] - self.centre
        return np.square(chunk, out=chunk) if self.square else chunk

    def times(self, coefficients: np.ndarray, rows: slice) -> np.ndarray:
        scores = np.asfortranarray(coefficients) @ self._read(rows).T
        scores -= (coefficients @ self.deferred_centre)[:, None]
        return scores

    def transpose_times(self, values: np.ndarray, rows: slice) -> np.ndarray:
        shift = values.sum(axis=1, keepdims=True) * self.deferred_centre
        return _sum_rows(values, self._read(rows)) - shift

    def fused_pass(
        self, coefficients: np.ndarray, rows: slice, scores: np.ndarray, loss_gradient: LossGradient
    ) -> np.ndarray:
        """X.T @ loss_gradient(scores), after adding X @ b to `scores`, from one read of memory.

        Both products leave out the `deferred_centre`.
        """
        total = np.zeros(len(coefficients))
        by_rows = self.values.strides[0] > self.values.strides[1]
        size = CACHED_VALUES // max(len(total), 1) + (64 if by_rows else 1024)
        for start in range(0, len(scores), size):
            part = slice(start, min(start + size, len(scores)))
            chunk, own = self._read(slice(rows.start + start, rows.start + part.stop)), scores[part]
            own += chunk.dot(coefficients) if chunk.flags.forc else chunk @ coefficients
            total += _sum_rows(loss_gradient(part, own), chunk)
        return total

    @cached_property
    def deferred_centre(self) -> np.ndarray:
        return self.centre * (not self.centre_first)

    def fill(self, tile: np.ndarray, rows: Rows) -> None:
        np.subtract(self._gather(rows), self.centre, out=tile, casting="same_kind")

    def _gather(self, rows: Rows) -> np.ndarray:
        # `take` is faster than indexing, but would copy an array that is not in C order.
        if isinstance(rows, np.ndarray) and self.values.flags.c_contiguous:
            return self.values.take(rows, axis=0)
        if isinstance(rows, np.ndarray) and self.values.flags.f_contiguous:
            return self.values.T.take(rows, axis=1).T
        return self.values[rows]

    def take_rows(self, rows: Rows) -> "Dense":
        return replace(self, values=self._gather(rows))

    def take_columns(self, columns: np.ndarray) -> "Dense":
        first, last = columns[0], columns[-1]
        if last - first + 1 == len(columns):
            values = self.values[:, first : last + 1]
        elif self.values.flags.c_contiguous:
            values = self.values.take(columns, axis=1)
        else:
            values = self.values[:, columns]
        return replace(self, values=values, centre=self.centre[columns])

    def squared(self) -> "Dense":
        return replace(self, centre_first=True, square=True)

    def max_abs(self) -> np.ndarray:
        return np.abs(np.array([self.values.min(axis=0), self.values.max(axis=0)], float)).max(0)

    def centred(self, probe: np.ndarray) -> tuple["Dense", np.ndarray]:
        sample = self.values[probe]
        centre = _median(sample)
        reach, rare = np.abs(sample - centre).max(axis=0), False
        if not reach.all():
            # A Hessian's sample has ten or twenty times these rows.
            self._widen(reach, reach == 0, centre, isqrt(len(self.values)))
            rare = not reach.all()
            self._widen(reach, (reach == 0) & (centre != 0), centre, 1)
        far = bool((np.abs(centre) > FAR_FROM_ZERO * reach).any())
        return Dense(self.values, centre, far, has_rare_columns=rare), centre

    def _widen(self, reach: np.ndarray, flat: np.ndarray, centre: np.ndarray, stride: int) -> None:
        """Measure again how far the columns `flat` reach from the centre, on more rows."""
        reach[flat] = np.abs(self.values[::stride, flat] - centre[flat]).max(axis=0)


@dataclass(frozen=True, eq=False)
class Sparse(Block):
    """A SciPy matrix in CSR form."""

    matrix: Any
    pool: ThreadPool = field(default_factory=ThreadPool)

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @property
    def work(self) -> float:
        return 4 * self.matrix.nnz / max(self.shape[0], 1)

    @cached_property
    def _parts(self) -> list[tuple[slice, Any, Any]]:
        """For each thread: its rows, their matrix and its transpose."""
        matrix, (n_rows, width) = self.matrix, self.shape
        n_threads, transpose = self.pool.threads_for(self.work * n_rows), matrix.T
        if n_threads == 1:
            return [(slice(None), matrix, transpose)]
        parts = []
        for start, stop in pairwise(
            n_rows * thread // n_threads for thread in range(n_threads + 1)
        ):
            part = type(matrix)((stop - start, width))
            part_transpose = type(transpose)((width, stop - start))
            starts = matrix.indptr[start : stop + 1]
            span = slice(starts[0], starts[-1])
            for view in (part, part_transpose):  # SciPy's slices and constructors would copy
                view.data, view.indices = matrix.data[span], matrix.indices[span]
                view.indptr = starts - starts[0]
            parts.append((slice(start, stop), part, part_transpose))
        return parts

    def _with_values(self, values: np.ndarray) -> "Sparse":
        matrix = self.matrix
        matrix = type(matrix)((values, matrix.indices, matrix.indptr), shape=self.shape)
        return replace(self, matrix=matrix)

    # Slicing a sparse matrix copies it, so a design that holds one multiplies all rows at once.
    def times(self, coefficients: np.ndarray, rows: slice) -> np.ndarray:
        by_column = np.ascontiguousarray(coefficients.T)
        parts = self.pool.map(lambda part: part[1] @ by_column, self._parts)
        return np.ascontiguousarray(np.concatenate(parts).T)

    def transpose_times(self, values: np.ndarray, rows: slice) -> np.ndarray:
        first, *others = self.pool.map(lambda part: part[2] @ values.T[part[0]], self._parts)
        return sum(others, first).T

    def fill(self, tile: np.ndarray, rows: Rows) -> None:
        tile[:] = self.matrix[rows].toarray()

    def take_rows(self, rows: Rows) -> "Sparse":
        return replace(self, matrix=self.matrix[rows])

    def take_columns(self, columns: np.ndarray) -> "Sparse":
        return replace(self, matrix=self.matrix[:, columns])

    def squared(self) -> "Sparse":
        return self._with_values(self.matrix.data**2)

    def max_abs(self) -> np.ndarray:
        max_abs = np.zeros(self.shape[1])
        np.maximum.at(max_abs, self.matrix.indices, np.abs(self.matrix.data))
        return max_abs

    def centred(self, probe: np.ndarray) -> tuple["Sparse", np.ndarray]:
        # Only a column with no zeros can lie far from zero, and shifting it keeps it as sparse.
        matrix, (n_rows, width) = self.matrix, self.shape
        centre = np.zeros(width)
        first_rows = matrix.indices[: matrix.indptr[len(probe)]]
        if np.bincount(first_rows, minlength=1).max() < len(probe):
            return self, centre
        full = np.bincount(matrix.indices, minlength=width) == n_rows
        if not (full.any() and matrix.has_canonical_format):
            return self, centre
        centre[full] = _median(matrix[probe][:, full].toarray())
        return self._with_values(matrix.data - centre[matrix.indices]), centre


@dataclass(frozen=True)
class Ones(Block):
    """The intercept's column."""

    n_rows: int
    work = 0.0
    has_rare_columns = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.n_rows, 1

    def times(self, coefficients: np.ndarray, rows: slice) -> np.ndarray:
        return coefficients.repeat(len(range(self.n_rows)[rows]), axis=1)

    def transpose_times(self, values: np.ndarray, rows: slice) -> np.ndarray:
        return values.sum(axis=1, keepdims=True)

    def fill(self, tile: np.ndarray, rows: Rows) -> None:
        tile[:] = 1

    def take_rows(self, rows: Rows) -> "Ones":
        return Ones(len(range(self.n_rows)[rows] if isinstance(rows, slice) else rows))

    def take_columns(self, columns: np.ndarray) -> "Ones":
        return self
