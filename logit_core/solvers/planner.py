"""Deciding how much curvature is worth its cost, and when to measure it afresh.

Costs are rough nanoseconds on one core. Only their ratios matter, and a wrong one costs time,
never accuracy. They are not timed, so that a fit always takes the same path.
"""

from math import log, sqrt

import numpy as np

from logit_core.objective import NOT_FINITE, Objective, Point
from logit_core.solvers.curvature import FLOAT32_LIMIT, Matrix, Outline, full_hessian, outline

LARGEST_MATRIX = 3000
AFFORDABLE = 30  # passes: about what a fit takes with an outline alone
FRESH_RATE = 1e-3  # how the expected gain shrinks with each step on a fresh Hessian


class Planner:
    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        n, p, k = objective.design.n_rows, objective.design.n_columns, objective.k
        self._pairs = max(k * (k - 1) // 2, 1)
        row = (0.15 + 0.25 * k) * objective.design.work() + 4 * k
        self._pass = 60_000 + n * row + 20 * k * p
        # A sample's Hessian is off by about sqrt(p / size). The size grows with the rows, as each
        # pass saved is worth more, until the sample costs as much as a pass.
        within_budget = self._pass / self._row_cost(p, self._pairs)
        self.size = int(max(min(6 * sqrt(n * p), within_budget), 12 * p, 500))
        self._float32 = not objective.penalty.has_lasso
        self._steps = 0
        self._age = 0
        self._full = False

    @staticmethod
    def _row_cost(p: int, grams: int) -> float:
        return 10 + p + grams * (0.2 * p + p * p / 80)

    def _rows(self) -> int:
        n = self.objective.design.n_rows
        return n if 2 * self.size > n else self.size

    def _full_cost(self) -> float:
        """In passes."""
        p, k = self.objective.design.n_columns, self.objective.k
        if k * p > LARGEST_MATRIX:
            return np.inf
        factoring = 60_000 + 10_000 * self._pairs + 8 * (k * p) ** 2 + (k * p) ** 3 / 60
        return (self._rows() * self._row_cost(p, self._pairs) + factoring) / self._pass

    def _wants_full(self) -> bool:
        cost = self._full_cost()
        # With no penalty, only the full Hessian shows the flat directions, which decide the digits.
        needed = self._full or (self.objective.penalty.is_zero and cost < np.inf)
        return needed or cost <= max(AFFORDABLE, self._steps)

    def measure(self, point: Point) -> Matrix | Outline:
        """The curvature at `point`. Each call uses more rows than the one before."""
        self._full, self._age = self._wants_full(), 0
        while True:
            size = self._rows()
            curvature = self._matrix(point, size) if self._full else self._outline(point, size)
            if size == self.objective.design.n_rows or not curvature.overlooks(point.gradient):
                self.size *= 2
                return curvature
            self.size *= 8

    def _matrix(self, point: Point, size: int) -> Matrix:
        if self._float32 and size * self._row_cost(point.theta.shape[1], self._pairs) > 300_000:
            matrix = full_hessian(self.objective, point, size, np.float32)
            diagonal = np.diagonal(matrix.hessians[0])
            in_range = np.isfinite(diagonal).all() and diagonal.min() > 1e-20
            if in_range and matrix.inflation() < FLOAT32_LIMIT:
                return matrix
            self._float32 = False
        matrix = full_hessian(self.objective, point, size, np.float64)
        if not np.isfinite(matrix.hessians).all():
            raise ValueError(NOT_FINITE)
        return matrix

    def _outline(self, point: Point, size: int) -> Outline:
        # Dense columns are the likeliest to be correlated, then indicators. The head takes each
        # kind whole if it can; with a lasso, whose zeros come and go, it takes the intercept alone.
        ranks, k = self.objective.design.fill_rank(), self.objective.k
        head = np.flatnonzero(ranks == 0)
        for rank in () if self.objective.penalty.has_lasso else (1, 2):
            wider = np.flatnonzero(ranks <= rank)
            cost = size * self._row_cost(len(wider), k) + k * len(wider) ** 3 / 60
            if cost <= max(AFFORDABLE, self._steps) * self._pass and len(wider) <= LARGEST_MATRIX:
                head = wider
        return outline(self.objective, point, size, head)

    def worth_measuring(self, gain: float, last_gain: float, target: float) -> bool:
        """After a step: would fresh curvature reach the target sooner than going on?"""
        self._steps += 1
        self._age += 1
        if gain <= target:
            return False
        if not self._full:
            return 2 * self._age >= self._steps
        distance, cost = log(max(target, 1e-300) / gain), self._full_cost()
        going_on = distance / log(gain / last_gain) if gain < last_gain else np.inf
        return 2 * self._age >= cost - 4 and going_on > cost + distance / log(FRESH_RATE)
