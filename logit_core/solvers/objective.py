"""What the solvers minimise.

The solvers' weights are `theta` (k, p + 1): a row for each score, with the intercept last.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from logit_core.design import Design
from logit_core.families import CanonicalFamily, Multinomial
from logit_core.families.binary import CERTAIN, Binary
from logit_core.penalty import ColumnPenalty
from logit_core.threads import ThreadPool

PROBE_ROWS = 33  # enough to find a typical value of each column
LOST_IN_ROUNDING = 1e-10  # a share of the value
ROW_WORK = 15  # a loss and its gradient cost as much as so many dense columns
NOT_FINITE = "The columns hold NaN, infinity or numbers too large to square."

Scores = np.ndarray | None  # (k, n), where they are known
Sums = tuple[float, float, float]  # weighted: of the log-loss, (p - y)² and |p - y|


@dataclass(frozen=True, eq=False)
class Iterate:
    """The objective, evaluated at the weights `theta`."""

    theta: np.ndarray
    value: float  # summed, with the penalty
    gradient: np.ndarray  # of all but the lasso
    log_loss: float  # mean, without the penalty
    squared_error: float
    loss_gradient: np.ndarray  # p - y (k, n), in float32: it only serves to estimate curvature
    total_curvature: float  # the sum of p (1 - p)
    scores: Scores  # kept where the rows are one chunk


@dataclass
class PassCounter:
    """Passes over the data, shared by an objective and the smaller ones made from it."""

    passes: float = 0.0


@dataclass
class Peaks:
    """The largest slope and curvature met so far in each column."""

    slopes: np.ndarray
    curvatures: np.ndarray


@dataclass(frozen=True, eq=False)
class Objective:
    """The penalised negative log-likelihood, summed over rows."""

    design: Design  # centred, with the intercept's column
    family: CanonicalFamily
    targets: np.ndarray
    weights: np.ndarray | None
    penalty: ColumnPenalty
    pool: ThreadPool = field(default_factory=ThreadPool)
    counter: PassCounter = field(default_factory=PassCounter)
    share: float = 1.0  # of the whole data
    # The objective that this one has some columns of, and which.
    source: "tuple[Objective, np.ndarray] | None" = None

    @cached_property
    def peaks(self) -> Peaks:
        return Peaks(*np.zeros((2, self.design.n_columns)))

    def note_curvatures(self, diagonals: np.ndarray) -> None:
        """Keep the peaks of a Hessian's diagonal (k, p + 1), less its penalty."""
        owner, columns = self.source or (self, slice(None))
        peaks = owner.peaks.curvatures
        peaks[columns] = np.fmax(peaks[columns], diagonals.max(axis=0))

    @cached_property
    def total_weight(self) -> float:
        return self.design.n_rows if self.weights is None else float(self.weights.sum())

    @cached_property
    def k(self) -> int:
        return self.family.n_scores

    @cached_property
    def class_weights(self) -> np.ndarray:
        return self.family.class_weights(self.targets, self.weights)

    def weighted(self, values: np.ndarray, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Values (..., rows) times the weights of those rows."""
        return values if self.weights is None else values * self.weights[rows]

    @cached_property
    def _chunks(self) -> list[list[slice]]:
        """The chunks of rows for each thread."""
        work = self.design.n_rows * (self.design.work() + ROW_WORK) * (self.k + 1) / 2
        n_threads = min(self.pool.threads_for(work), self.design.n_rows)
        return self.design.chunks_by_thread(n_threads, self.k)

    @cached_property
    def leverage(self) -> np.ndarray | None:
        """How rare each row's cells are, in the blocks that may have rare columns.

        The mean is their share of all columns.
        """
        if (part := self.design.rare_part()) is None:
            return None
        self.count(1)
        squares = part.squared()
        weights = self.weighted(np.broadcast_to(1.0, part.n_rows))
        means = squares.transpose_times(weights) / self.total_weight
        shares = np.where(means > 0, 1 / means / self.design.n_columns, 0)[None]
        parts = [
            squares.chunk_times(shares, rows)[0].astype(np.float32) for rows in squares.chunks()
        ]
        return np.concatenate(parts)

    def count(self, passes: float) -> None:
        """Count passes over these rows, as their share of the whole data."""
        self.counter.passes += passes * self.share

    def evaluate(self, theta: np.ndarray, known_scores: Scores = None) -> Iterate:
        """The value and gradient at `theta`, from one pass over the rows."""
        self.count(1)
        kept = np.empty((self.k, self.design.n_rows), np.float32)
        on_chunk = self._binary_chunk if self.k == 1 else self._multinomial_chunk

        def add_up(chunks: list[slice]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            gradient, sums = np.zeros(theta.shape), np.zeros(3)
            for rows in chunks:
                scores, part = on_chunk(theta, rows, known_scores, kept[:, rows], gradient)
                sums += part
            return gradient, sums, scores

        gradients, sums, last_scores = zip(*self.pool.map(add_up, self._chunks), strict=True)
        gradient = sum(gradients, theta * self.penalty.ridge)
        np.fmax(self.peaks.slopes, np.abs(gradient).max(axis=0), out=self.peaks.slopes)
        loss, squared_error, absolute_error = sum(sums[1:], sums[0]).tolist()
        scores = last_scores[0] if last_scores[0].shape == kept.shape else None
        value = loss + self.penalty.value(theta)
        log_loss, total_curvature = (
            loss / self.total_weight,
            max(absolute_error - squared_error, 1e-300),
        )
        return Iterate(
            theta, value, gradient, log_loss, squared_error, kept, total_curvature, scores
        )

    def _binary_chunk(
        self, theta: np.ndarray, rows: slice, scores: Scores, kept: np.ndarray, gradient: np.ndarray
    ) -> tuple[np.ndarray, Sums]:
        """A chunk's scores and sums. Writes p - y to `kept` and adds to `gradient`."""
        weights = None if self.weights is None else self.weights[rows]
        signs, slopes = self.targets[rows].astype(float), np.empty(kept.shape)
        weighted = slopes if weights is None else np.empty(kept.shape)
        plain, out = slopes[0], weighted[0]

        def loss_gradient(part: slice, scores: np.ndarray) -> np.ndarray:
            found = Binary.precise_loss_gradient(scores, signs[part], plain[part])
            return found if weights is None else np.multiply(found, weights[part], out[part])

        if scores is None:
            scores = self.design.fused_pass(theta, rows, loss_gradient, weighted, gradient)
        else:
            loss_gradient(slice(None), scores[0])
            self.design.add_chunk_transpose_times(weighted, rows, gradient)
        kept[:] = slopes
        squared_error, errors = out.dot(plain), np.abs(plain, plain)
        loss = Binary.summed_loss(scores[0], signs, errors, weights)
        return scores, (loss, squared_error, self._sum(errors, rows))

    def _multinomial_chunk(
        self, theta: np.ndarray, rows: slice, scores: Scores, kept: np.ndarray, gradient: np.ndarray
    ) -> tuple[np.ndarray, Sums]:
        if scores is None:
            scores = self.design.chunk_times(theta, rows)
        spare = scores.copy() if kept.shape[1] == self.design.n_rows else scores
        losses, slopes = Multinomial.losses_and_gradient(spare, self.targets[rows])
        weighted = self.weighted(slopes, rows)
        self.design.add_chunk_transpose_times(weighted, rows, gradient)
        kept[:] = slopes
        errors = -2 * np.expm1(-losses)  # the other classes hold what a row's own lacks
        return scores, (self._sum(losses, rows), np.vdot(weighted, slopes), self._sum(errors, rows))

    def _sum(self, values: np.ndarray, rows: slice) -> float:
        return values.sum() if self.weights is None else values.dot(self.weights[rows])

    def linear_change(self, point: Iterate, theta: np.ndarray) -> float:
        """The change in value on going to `theta`, if the log-loss did not curve."""
        slope = float(np.vdot(point.gradient, theta - point.theta))
        return slope + self.penalty.lasso_change(point.theta, theta)

    def change(self, old: Iterate, new: Iterate) -> float:
        """new.value - old.value, from the gradients once rounding would swamp the difference."""
        difference = new.value - old.value
        if not abs(difference) <= LOST_IN_ROUNDING * old.value:
            return difference
        return (self.linear_change(old, new.theta) - self.linear_change(new, old.theta)) / 2

    def extrapolate(self, point: Iterate, step: np.ndarray, decrease: float) -> Iterate:
        """The iterate after a step so small that its value is known without a pass."""
        theta, value = point.theta + step, point.value - decrease
        log_loss = max(value - self.penalty.value(theta), 0) / self.total_weight
        return replace(point, theta=theta, value=value, log_loss=log_loss)

    def intercepts_only(self) -> tuple[np.ndarray, float]:
        """The best weights that use no column, and their value, without a pass."""
        logs = np.log(np.maximum(self.class_weights / self.total_weight, np.exp(-CERTAIN)))
        theta = np.zeros((self.k, self.design.n_columns))
        theta[:, -1] = logs[1] - logs[0] if self.k == 1 else logs - logs.mean()
        return theta, -float(self.class_weights @ logs)

    def centre_classes(self, theta: np.ndarray) -> np.ndarray:
        """Weights centred across classes: the same probabilities, for the least ridge penalty."""
        return theta if self.k == 1 else theta - theta.mean(axis=0) * (self.penalty.lasso == 0)

    def recentre(self, point: Iterate) -> Iterate:
        """The iterate with its weights centred across the classes, without a pass."""
        if self.k == 1:
            return point
        theta = self.centre_classes(point.theta)
        value = point.log_loss * self.total_weight + self.penalty.value(theta)
        gradient = point.gradient + (theta - point.theta) * self.penalty.ridge
        return replace(point, theta=theta, value=value, gradient=gradient)

    def on_rows(self, rows: np.ndarray, weights: np.ndarray) -> "Objective":
        """An estimate of this objective, from rows that each stand for `weights` rows."""
        design, targets = self.design.take_rows(rows), self.targets[rows]
        weights, share = self.weighted(weights, rows), self.share * len(rows) / self.design.n_rows
        return replace(self, design=design, targets=targets, weights=weights, share=share)

    def on_columns(self, columns: np.ndarray) -> "Objective":
        """This objective with the other columns' coefficients held at zero."""
        design = self.design.take_columns(columns)
        share = self.share * (design.work() + 1) / (self.design.work() + 1)
        penalty = self.penalty.take(columns)
        return replace(self, design=design, penalty=penalty, share=share, source=(self, columns))
