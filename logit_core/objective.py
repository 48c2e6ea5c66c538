"""The penalised log-loss, summed over rows. Descending it is climbing the log-likelihood.

The solvers' weights are `theta` (k, p + 1): a row for each score, with the intercept last.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from logit_core.design import Design
from logit_core.likelihood import CERTAIN, binary_losses, binary_residuals, softmax_losses
from logit_core.penalty import Strengths
from logit_core.team import Team

ROW_WORK = 15  # a loss and a residual cost as much as so many dense columns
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
    team: Team = field(default_factory=Team)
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
    def _shares(self) -> list[list[slice]]:
        """The runs of rows for each thread."""
        work = self.design.n_rows * (self.design.work() + ROW_WORK) * (self.k + 1) / 2
        hands = min(self.team.hands_for(work), self.design.n_rows)
        return self.design.shares(hands, for_sweep=self.k == 1)

    @cached_property
    def _one_run(self) -> bool:
        return sum(map(len, self._shares)) == 1

    @cached_property
    def rarity(self) -> np.ndarray | None:
        """How rare each row's categories and words are. The mean is their share of all columns."""
        if (thin := self.design.mostly_zero_part()) is None:
            return None
        self.count(1)
        squares = thin.squared()
        weights = np.broadcast_to(1.0, thin.n_rows) if self.weights is None else self.weights
        means = squares.transpose_times(weights) / self.total_weight
        shares = np.where(means > 0, 1 / means / self.design.n_columns, 0)[None]
        parts = [squares.run_times(shares, rows)[0].astype(np.float32) for rows in squares.runs()]
        return np.concatenate(parts)

    def count(self, passes: float) -> None:
        self.tally.passes += passes * self.share

    def evaluate(self, theta: np.ndarray, known_scores: np.ndarray | None = None) -> Point:
        """One pass over the rows."""
        self.count(1)
        kept = np.empty((self.k, self.design.n_rows), np.float32)
        one_run = self._two_classes if self.k == 1 else self._many_classes

        def add_up(runs: list[slice]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            gradient, sums = np.zeros(theta.shape), np.zeros(3)
            for rows in runs:
                weights = None if self.weights is None else self.weights[rows]
                scores, losses, misses = one_run(
                    theta, rows, known_scores, weights, kept[:, rows], gradient
                )
                weighted = misses if weights is None else misses * weights
                sums[0] += (losses if weights is None else losses * weights).sum()
                sums[1] += np.einsum("ij,ij->", weighted, misses)
                sums[2] += weighted.sum()
            return gradient, sums, scores

        gradients, sums, last_scores = zip(*self.team.map(add_up, self._shares), strict=True)
        gradient = sum(gradients, theta * self.penalty.ridge)
        loss, squared_error, absolute_error = sum(sums[1:], sums[0]).tolist()
        scores = last_scores[0] if self._one_run else None
        value = loss + self.penalty.value(theta)
        log_loss, curving = loss / self.total_weight, max(absolute_error - squared_error, 1e-300)
        return Point(theta, value, gradient, log_loss, squared_error, kept, curving, scores)

    def _two_classes(
        self,
        theta: np.ndarray,
        rows: slice,
        scores: np.ndarray | None,
        weights: np.ndarray | None,
        kept: np.ndarray,
        gradient: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A run's scores, losses and |p - y|. Writes p - y to `kept` and adds to `gradient`."""
        signs, residuals = self.targets[rows].astype(float), np.empty(kept.shape)
        weighted = residuals if weights is None else np.empty(kept.shape)
        plain, pulls = residuals[0], weighted[0]

        def respond(part: slice, scores: np.ndarray) -> np.ndarray:
            found = binary_residuals(scores, signs[part], plain[part])
            return found if weights is None else np.multiply(found, weights[part], pulls[part])

        if scores is None:
            scores = self.design.sweep(
                theta, rows, respond, weighted, gradient, len(self._shares) > 1
            )
        else:
            respond(slice(None), scores[0])
            self.design.add_run_transpose_times(weighted, rows, gradient)
        kept[:] = residuals
        misses = np.abs(residuals, residuals)
        return scores, binary_losses(scores[0], signs, misses[0]), misses

    def _many_classes(
        self,
        theta: np.ndarray,
        rows: slice,
        scores: np.ndarray | None,
        weights: np.ndarray | None,
        kept: np.ndarray,
        gradient: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if scores is None and theta[:, :-1].any():
            scores = self.design.run_times(theta, rows)
        elif scores is None:
            scores = theta[:, -1:].repeat(kept.shape[1], axis=1)
        spare = scores.copy() if self._one_run else scores
        losses, residuals = softmax_losses(spare, self.targets[rows])
        weighted = residuals if weights is None else residuals * weights
        self.design.add_run_transpose_times(weighted, rows, gradient)
        kept[:] = residuals
        return scores, losses, np.abs(residuals, residuals)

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
