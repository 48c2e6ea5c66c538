"""The hill that the solvers climb: the likelihood of some points, in the units of the ascent.

A weight vector `theta` is (w1, w2, ..., bias). Functions of it also take a stack of them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_core import (
    Design,
    Fit,
    Penalty,
    Progress,
    Settings,
    Status,
    fit,
    log_probabilities,
    probabilities,
)
from logit_core.inference.information import CentredDesign
from logit_core.inference.separation import find_separation
from logit_lab.findings import InputError, quoted
from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.points import Points

# Each term is a product of powers of the two columns.
STRAIGHT = ((1, 0), (0, 1))
CURVED = (*STRAIGHT, (2, 0), (0, 2), (1, 1))
_TERM_NAMES = ("x₁", "x₂", "x₁²", "x₂²", "x₁x₂")
_WEIGHT_NAMES = ("w₁", "w₂", "w₃", "w₄", "w₅")
# Past this, sums of fourth powers come near the limits of floating point.
_EXTREME = 1e30


@dataclass(frozen=True, eq=False)
class Hill:
    """The terms are made from the scaled columns, (points - centre) / scale."""

    points: Points
    centre: np.ndarray
    scale: np.ndarray
    powers: tuple[tuple[int, int], ...]
    ridge: float = 0.0
    lasso: float = 0.0

    @classmethod
    def of(cls, points: Points, experiment: Experiment) -> "Hill":
        xy, centre, scale = points.xy, np.zeros(2), np.ones(2)
        for name, column in zip(points.names, xy.T, strict=True):
            if not np.ptp(column):
                raise InputError(f"{quoted(name)} is the same in every row. Pick another column.")
            if not 1 / _EXTREME < abs(column).max() < _EXTREME:
                raise InputError(f"The numbers in {quoted(name)} are too large or small to draw.")
        if experiment.scaling == "standard":
            centre, scale = xy.mean(axis=0), xy.std(axis=0)
        elif experiment.scaling == "max":
            scale = abs(xy).max(axis=0)
        powers = CURVED if experiment.curves else STRAIGHT
        penalty = {} if experiment.penalty == "none" else {experiment.penalty: experiment.strength}
        _refuse_redundant_terms(points, powers)
        return cls(points, centre, scale, powers, **penalty)

    @property
    def n(self) -> int:
        return len(self.points.labels)

    @property
    def penalised(self) -> bool:
        return bool(self.ridge or self.lasso)

    @property
    def term_names(self) -> tuple[str, ...]:
        return _TERM_NAMES[: len(self.powers)]

    @property
    def weight_names(self) -> tuple[str, ...]:
        return (*_WEIGHT_NAMES[: len(self.powers)], "b")

    def terms_at(self, xy: np.ndarray) -> np.ndarray:
        """(n, 2) -> (n, terms + 1), the last column being the bias's 1."""
        return _products((xy - self.centre) / self.scale, self.powers)

    @cached_property
    def terms(self) -> np.ndarray:
        return self.terms_at(self.points.xy)

    def climb(
        self,
        settings: Settings,
        start: np.ndarray | None = None,
        on_progress: Callable[[Progress], bool] | None = None,
    ) -> Fit:
        return fit(
            Design(np.ascontiguousarray(self.terms[:, :-1])),
            self.points.labels,
            2,
            penalty=Penalty(self.ridge, self.lasso),
            settings=settings,
            warm_start=None if start is None else (start[:-1, None], start[-1:]),
            on_progress=on_progress,
        )

    def scores(self, theta: np.ndarray) -> np.ndarray:
        return theta @ self.terms.T

    def chances(self, theta: np.ndarray) -> np.ndarray:
        return sigmoid(self.scores(theta))

    def log_likelihood(self, theta: np.ndarray) -> np.ndarray:
        return _log_sigmoid(self.scores(theta) * (2 * self.points.labels - 1)).sum(axis=-1)

    def log_loss(self, theta: np.ndarray) -> np.ndarray:
        return -self.log_likelihood(theta) / self.n

    def squared_error(self, theta: np.ndarray) -> np.ndarray:
        return ((self.points.labels - self.chances(theta)) ** 2).sum(axis=-1)

    def accuracy(self, theta: np.ndarray) -> np.ndarray:
        return ((self.scores(theta) >= 0) == self.points.labels).mean(axis=-1)

    def height(self, theta: np.ndarray) -> np.ndarray:
        """What the solvers maximise: the log-likelihood less the penalty."""
        weights = theta[..., :-1]
        penalty = self.ridge / 2 * weights**2 + self.lasso * abs(weights)
        return self.log_likelihood(theta) - penalty.sum(axis=-1)

    @cached_property
    def peak(self) -> np.ndarray | None:
        """The optimum, or None where the classes can be separated and the hill rises for ever."""
        if self.penalised:
            top = self.climb(Settings())
            if top.status is not Status.CONVERGED:
                raise InputError("The best fit cannot be found in these units. Switch scaling on.")
            return weights_of(top)
        # A year and its square are all but the same column; orthogonal ones keep the fit exact.
        means = self.terms[:, :-1].mean(axis=0)
        basis, to_basis = np.linalg.qr(self.terms[:, :-1] - means)
        design, labels = Design(basis), self.points.labels
        top, columns = fit(design, labels, 2), CentredDesign.of(design)
        if find_separation(columns, labels, columns.centred(top.coefficients, top.intercepts)):
            return None
        weights = np.linalg.solve(to_basis, top.coefficients[:, 0])
        return np.append(weights, top.intercepts - means @ weights)

    def with_best_bias(self, thetas: np.ndarray) -> np.ndarray:
        """Each of (m, terms + 1) with the bias at which the residuals sum to 0."""
        scores = thetas[:, :-1] @ self.terms[:, :-1].T
        ones = int(self.points.labels.sum())
        odds = np.log(ones / (self.n - ones))
        low, high = odds - scores.max(axis=1), odds - scores.min(axis=1)
        # Exact for very large weights, where Newton's method is at its worst.
        cut = self.n - ones
        bias = -np.partition(scores, [cut - 1, cut], axis=1)[:, cut - 1 : cut + 1].mean(axis=1)
        bias, open_ = bias.clip(low, high), np.arange(len(bias))
        for _ in range(60):
            chances = sigmoid(scores[open_] + bias[open_, None])
            excess = chances.sum(axis=1) - ones
            room = (high - low)[open_] > 1e-12 * abs(bias[open_])
            unsettled = (abs(excess) > 1e-4) & room
            open_, excess, chances = open_[unsettled], excess[unsettled], chances[unsettled]
            if not len(open_):
                break
            high[open_] = np.where(excess > 0, bias[open_], high[open_])
            low[open_] = np.where(excess < 0, bias[open_], low[open_])
            newton = bias[open_] - excess / ((chances * (1 - chances)).sum(axis=1) + 1e-100)
            inside = (low[open_] <= newton) & (newton <= high[open_])
            bias[open_] = np.where(inside, newton, (low[open_] + high[open_]) / 2)
        return np.column_stack([thetas[:, :-1], bias])


def weights_of(result: Fit) -> np.ndarray:
    return np.append(result.coefficients, result.intercepts)


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return probabilities(scores.reshape(-1, 1))[:, 1].reshape(scores.shape)


def _log_sigmoid(scores: np.ndarray) -> np.ndarray:
    return log_probabilities(scores.reshape(-1, 1))[:, 1].reshape(scores.shape)


def _products(xy: np.ndarray, powers: tuple[tuple[int, int], ...]) -> np.ndarray:
    return np.column_stack([xy[:, 0] ** a * xy[:, 1] ** b for a, b in (*powers, (0, 0))])


def _refuse_redundant_terms(points: Points, powers: tuple[tuple[int, int], ...]) -> None:
    """They would turn the peak into a level ridge, with no one best fit to mark."""
    standard = (points.xy - points.xy.mean(axis=0)) / points.xy.std(axis=0)
    both = " and ".join(map(quoted, points.names))
    for terms, problem in (
        (STRAIGHT, f"{both} lie on one straight line, so they say the same. Pick another column."),
        (powers, f"{both} have too few different values for curves. Switch curves off."),
    ):
        if np.linalg.matrix_rank(_products(standard, terms), rtol=1e-7) <= len(terms):
            raise InputError(problem)
