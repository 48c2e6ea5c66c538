"""The surface on which the solvers move.

A weight vector `theta` is (w1, w2, ..., bias). Functions of it also take a stack of them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_core import Binary, Design, Fit, Penalty, Progress, Settings, Status, fit
from logit_core.inference.information import CentredDesign
from logit_core.inference.separation import find_separation
from logit_lab.findings import InputError, quoted
from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.points import Points

# Each term is a product of powers of the two columns.
LINEAR = ((1, 0), (0, 1))
QUADRATIC = (*LINEAR, (2, 0), (0, 2), (1, 1))
_TERM_NAMES = ("x₁", "x₂", "x₁²", "x₂²", "x₁x₂")
_WEIGHT_NAMES = ("w₁", "w₂", "w₃", "w₄", "w₅")
# Past this, sums of fourth powers come near the limits of floating point.
_EXTREME = 1e30


@dataclass(frozen=True, eq=False)
class LossSurface:
    """The likelihood of some points, in terms made from (points - centre) / scale."""

    points: Points
    centre: np.ndarray
    scale: np.ndarray
    powers: tuple[tuple[int, int], ...]
    ridge: float = 0.0
    lasso: float = 0.0

    @classmethod
    def of(cls, points: Points, experiment: Experiment) -> "LossSurface":
        """The surface with the experiment's scaling, terms and penalty."""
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
        powers = QUADRATIC if experiment.curves else LINEAR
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
        """The terms (n, terms + 1) of points (n, 2), the last being the bias's 1."""
        return _products((xy - self.centre) / self.scale, self.powers)

    @cached_property
    def terms(self) -> np.ndarray:
        return self.terms_at(self.points.xy)

    def solve(
        self,
        settings: Settings,
        start: np.ndarray | None = None,
        on_progress: Callable[[Progress], bool] | None = None,
    ) -> Fit:
        """A run of the core's solver on these terms."""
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

    def probabilities(self, theta: np.ndarray) -> np.ndarray:
        return sigmoid(self.scores(theta))

    def log_likelihood(self, theta: np.ndarray) -> np.ndarray:
        return _log_sigmoid(self.scores(theta) * (2 * self.points.labels - 1)).sum(axis=-1)

    def log_loss(self, theta: np.ndarray) -> np.ndarray:
        return -self.log_likelihood(theta) / self.n

    def squared_error(self, theta: np.ndarray) -> np.ndarray:
        return ((self.points.labels - self.probabilities(theta)) ** 2).sum(axis=-1)

    def accuracy(self, theta: np.ndarray) -> np.ndarray:
        return ((self.scores(theta) >= 0) == self.points.labels).mean(axis=-1)

    def objective(self, theta: np.ndarray) -> np.ndarray:
        """What the solvers maximise: the log-likelihood less the penalty."""
        weights = theta[..., :-1]
        penalty = self.ridge / 2 * weights**2 + self.lasso * abs(weights)
        return self.log_likelihood(theta) - penalty.sum(axis=-1)

    @cached_property
    def optimum(self) -> np.ndarray | None:
        """The best weights, or None where the classes can be separated."""
        if self.penalised:
            best = self.solve(Settings())
            if best.status is not Status.CONVERGED:
                raise InputError("The best fit cannot be found in these units. Switch scaling on.")
            return np.append(best.coefficients, best.intercepts)
        # A year and its square are all but the same column; orthogonal ones keep the fit exact.
        means = self.terms[:, :-1].mean(axis=0)
        basis, to_basis = np.linalg.qr(self.terms[:, :-1] - means)
        design, labels = Design(basis), self.points.labels
        best, columns = fit(design, labels, 2), CentredDesign.of(design)
        if find_separation(columns, labels, columns.centred(best.coefficients, best.intercepts)):
            return None
        weights = np.linalg.solve(to_basis, best.coefficients[:, 0])
        return np.append(weights, best.intercepts - means @ weights)

    def profile_bias(self, thetas: np.ndarray) -> np.ndarray:
        """Weights (m, terms + 1), each with its bias profiled out by safeguarded Newton steps."""
        scores = thetas[:, :-1] @ self.terms[:, :-1].T
        events = int(self.points.labels.sum())
        odds = np.log(events / (self.n - events))
        low, high = odds - scores.max(axis=1), odds - scores.min(axis=1)
        # Exact for very large weights, where Newton's method is at its worst.
        cut = self.n - events
        bias = -np.partition(scores, [cut - 1, cut], axis=1)[:, cut - 1 : cut + 1].mean(axis=1)
        bias, active = bias.clip(low, high), np.arange(len(bias))
        for _ in range(60):
            probabilities = sigmoid(scores[active] + bias[active, None])
            excess = probabilities.sum(axis=1) - events
            room = (high - low)[active] > 1e-12 * abs(bias[active])
            unsettled = (abs(excess) > 1e-4) & room
            active, excess, probabilities = (
                active[unsettled],
                excess[unsettled],
                probabilities[unsettled],
            )
            if not len(active):
                break
            high[active] = np.where(excess > 0, bias[active], high[active])
            low[active] = np.where(excess < 0, bias[active], low[active])
            newton = bias[active] - excess / (
                (probabilities * (1 - probabilities)).sum(axis=1) + 1e-100
            )
            inside = (low[active] <= newton) & (newton <= high[active])
            bias[active] = np.where(inside, newton, (low[active] + high[active]) / 2)
        return np.column_stack([thetas[:, :-1], bias])


def sigmoid(scores: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(-score)), for scores of any shape."""
    return np.exp(_log_sigmoid(scores))


def _log_sigmoid(scores: np.ndarray) -> np.ndarray:
    return Binary().log_probabilities(scores.reshape(-1, 1))[:, 1].reshape(scores.shape)


def _products(xy: np.ndarray, powers: tuple[tuple[int, int], ...]) -> np.ndarray:
    return np.column_stack([xy[:, 0] ** a * xy[:, 1] ** b for a, b in (*powers, (0, 0))])


def _refuse_redundant_terms(points: Points, powers: tuple[tuple[int, int], ...]) -> None:
    """They would turn the optimum into a level ridge, with no one best fit to mark."""
    standard = (points.xy - points.xy.mean(axis=0)) / points.xy.std(axis=0)
    both = " and ".join(map(quoted, points.names))
    for terms, problem in (
        (LINEAR, f"{both} lie on one straight line, so they say the same. Pick another column."),
        (powers, f"{both} have too few different values for curves. Switch curves off."),
    ):
        if np.linalg.matrix_rank(_products(standard, terms), rtol=1e-7) <= len(terms):
            raise InputError(problem)
