"""The penalised log-loss, summed over rows. Descending it is climbing the log-likelihood.

The solvers' weights are `theta` (k, p + 1): a row for each score, with the intercept last.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from logit_core.design import Design
from logit_core.likelihood import CERTAIN, losses_and_residuals
from logit_core.penalty import Strengths

NOT_FINITE = "The columns hold NaN, infinity or numbers too large to square."


@dataclass(frozen=True, eq=False)
class Point:
    theta: np.ndarray
    value: float  # summed, with the penalty
    gradient: np.ndarray  # of all but the lasso
    log_loss: float  # mean, without the penalty
    squared_error: float
    residuals: np.ndarray  # p - y, (k, n), in float32: it only serves to estimate curvature
    curving: float  # the sum of p (1 - p)
    scores: np.ndarray | None  # (k, n), kept where the rows are one run


@dataclass
class Tally:
    """Passes over the data, shared by an objective and the smaller ones made from it."""

    passes: float = 0.0


@dataclass(frozen=True, eq=False)
class Objective:
    design: Design  # centred, with the intercept's column
    targets: np.ndarray
    k: int
    weights: np.ndarray | None
    penalty: Strengths
    tally: Tally = field(default_factory=Tally)
    share: float = 1.0  # of the whole data

    @cached_property
    def total_weight(self) -> float:
        return self.design.n_rows if self.weights is None else float(self.weights.sum())

    @cached_property
    def class_weights(self) -> np.ndarray:
        if self.k > 1:
            return np.bincount(self.targets, self.weights, self.k).astype(float)
        second = self.targets < 0
        if self.weights is None:
            count = np.count_nonzero(second)
            return np.array([len(second) - count, count], float)
        return np.array([self.weights @ ~second, self.weights @ second])

    @cached_property
    def _runs(self) -> list[slice]:
        return self.design.runs()

    @cached_property
    def rarity(self) -> np.ndarray | None:
        """How rare each row's categories and words are. The mean is their share of all columns."""
        if (thin := self.design.mostly_zero_part()) is None:
            return None
        self.count(1)
        squares = thin.squared()
        weights = np.ones(thin.n_rows) if self.weights is None else self.weights
        means = squares.transpose_times(weights) / self.total_weight
        shares = squares.times(np.where(means > 0, 1 / means, 0))
        return (shares / self.design.n_columns).astype(np.float32)

    def count(self, passes: float) -> None:
        self.tally.passes += passes * self.share

    def evaluate(self, theta: np.ndarray, known_scores: np.ndarray | None = None) -> Point:
        """One pass over the rows."""
        self.count(1)
        loss = squared_error = absolute_error = 0.0
        gradient = theta * self.penalty.ridge
        kept = np.empty((self.k, self.design.n_rows), np.float32)
        intercepts_only = not theta[:, :-1].any()
        for rows in self._runs:
            if known_scores is not None:
                scores = known_scores.copy()
            elif intercepts_only:
                scores = theta[:, -1:].repeat(rows.stop - rows.start, axis=1)
            else:
                scores = self.design.run_times(theta, rows)
            if known_scores is None and len(self._runs) == 1:
                known_scores = scores.copy()
            losses, residuals = losses_and_residuals(scores, self.targets[rows])
            kept[:, rows] = weighted = residuals
            if self.weights is not None:
                losses *= self.weights[rows]
                weighted = residuals * self.weights[rows]
            loss += float(losses.sum())
            squared_error += float(np.einsum("ij,ij->", weighted, residuals))
            self.design.add_run_transpose_times(weighted, rows, gradient)
            absolute_error += float(np.abs(weighted, out=weighted).sum())
        value = loss + self.penalty.value(theta)
        log_loss, curving = loss / self.total_weight, max(absolute_error - squared_error, 1e-300)
        return Point(theta, value, gradient, log_loss, squared_error, kept, curving, known_scores)

    def foresee(self, point: Point, step: np.ndarray, gain: float) -> Point:
        """The point after a step so small that its value is known without a pass."""
        theta, value = point.theta + step, point.value - gain
        log_loss = max(value - self.penalty.value(theta), 0) / self.total_weight
        return replace(point, theta=theta, value=value, log_loss=log_loss)

    def intercepts_only(self) -> tuple[np.ndarray, float]:
        """The best weights that use no column, and their value, without a pass."""
        logs = np.log(np.maximum(self.class_weights / self.total_weight, np.exp(-CERTAIN)))
        theta = np.zeros((self.k, self.design.n_columns))
        theta[:, -1] = logs[1] - logs[0] if self.k == 1 else logs - logs.mean()
        return theta, -float(self.class_weights @ logs)

    def balanced(self, theta: np.ndarray) -> np.ndarray:
        """Adding to every class's score changes no probability; take the least ridge penalty."""
        return theta if self.k == 1 else theta - theta.mean(axis=0) * (self.penalty.lasso == 0)

    def rebalance(self, point: Point) -> Point:
        """The point with the same probabilities and balanced weights, without a pass."""
        if self.k == 1:
            return point
        theta = self.balanced(point.theta)
        value = point.log_loss * self.total_weight + self.penalty.value(theta)
        gradient = point.gradient + (theta - point.theta) * self.penalty.ridge
        return replace(point, theta=theta, value=value, gradient=gradient)

    def on_rows(self, rows: np.ndarray, weights: np.ndarray) -> "Objective":
        """An estimate of this objective, from rows that each stand for `weights` rows."""
        return replace(
            self,
            design=self.design.take_rows(rows),
            targets=self.targets[rows],
            weights=weights if self.weights is None else weights * self.weights[rows],
            share=self.share * len(rows) / self.design.n_rows,
        )

    def on_columns(self, columns: np.ndarray) -> "Objective":
        """This objective with the other columns' coefficients held at zero."""
        design = self.design.take_columns(columns)
        return replace(
            self,
            design=design,
            penalty=self.penalty.take(columns),
            share=self.share * (design.work() + 1) / (self.design.work() + 1),
        )
