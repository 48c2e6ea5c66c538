"""Deciding how much curvature is worth its cost, when to measure it afresh, and when to stop."""

from math import log

import numpy as np

from logit_core.likelihood import variances
from logit_core.objective import NOT_FINITE, Objective, Point
from logit_core.solvers.costs import Costs
from logit_core.solvers.curvature import (
    FLOAT32_LIMIT,
    Effort,
    Matrix,
    Outline,
    full_hessian,
    if_uncorrelated,
    outline,
)

AFFORDABLE = 30  # passes: about what a fit takes with an outline alone
FRESH_RATE = 1e-3  # how the expected gain shrinks with each step on a fresh, exact Hessian
SLIVER = 0.005  # of a step
CAUTION = 1e-4  # the curvature then lent to every row, as a share of the expected gain
DRIFT = 0.25  # the change in the rows' curvature that dates an outline
NEAR = 1e-3  # of the value
CRAWL = 1e-9  # of the value; R's glm stops at the first step ten times that
MOST_CRAWLS = 8
MOST_HESSIANS = 100  # Newton's method needs a few dozen at worst, unless rounding defeats it
MANY_ROWS = 5_000
MANY_COLUMNS = 200
TINY_GAIN = 2.0  # in summed log-loss: too little for a step to turn a well-fitted row round


class Planner:
    def __init__(self, objective: Objective, target: float) -> None:
        self.objective, self._target, self._costs = objective, target, Costs(objective)
        self._size = self._costs.sample_size()
        self._many_columns = objective.design.n_columns >= MANY_COLUMNS
        # A column's levels sum to the intercept's column, which with many rows float32 cannot bear.
        levels = objective.design.n_rows > 100_000 and objective.rarity is not None
        self._float32 = not (objective.penalty.has_lasso or levels)

        self._gains: list[float] = []  # expected of each step so far
        self._share = 1.0  # of the last step, that was taken
        self._crawls = self._hessians = 0
        # The curvature in use: its kind, the steps since and before it, and the point then.
        self._full = False
        self._age = self._measured_at = 0
        self._value_then, self._variances_then = np.inf, np.empty(0)

    def _rows(self) -> int:
        n = self.objective.design.n_rows
        return n if 2 * self._size > n else self._size

    def _affords(self, passes: float) -> bool:
        return passes <= max(AFFORDABLE, len(self._gains))

    def _wants_full(self) -> bool:
        cost = self._costs.full(self._rows())
        # With no penalty, only the full Hessian shows the flat directions, which decide the digits.
        needed = self._full or (self.objective.penalty.is_zero and cost < np.inf)
        # A lasso needs several solves with it at each step.
        dearer = 3 if self.objective.penalty.has_lasso and self._many_columns else 1
        return needed or self._affords(dearer * cost)

    def measure(self, point: Point) -> Matrix | Outline:
        """The curvature at `point`. Each call uses more rows than the one before."""
        self._full, self._age, self._measured_at = self._wants_full(), 0, len(self._gains)
        self._value_then = point.value
        self._variances_then = np.empty(0) if self._full else variances(point.residuals)
        self._hessians += self._full
        plain = self._float32 and self.objective.k == 1 and self._rows() == self._size
        may_be_diagonal = plain and self._many_columns and self._full and not self._gains
        if may_be_diagonal and (matrix := if_uncorrelated(self.objective, point)):
            return matrix
        if self.objective.k > 1 and not point.theta[:, :-1].any():
            self._size //= 2  # many classes soon outgrow the Hessian of their start
        while True:
            size = self._rows()
            curvature = self._matrix(point, size) if self._full else self._outline(point, size)
            if size == self.objective.design.n_rows or not curvature.overlooks(point.gradient):
                self._size *= 2
                return curvature
            self._size *= 8

    def _matrix(self, point: Point, size: int) -> Matrix:
        # A step cut to a sliver has run into rows so well fitted that the Hessian ignored them.
        floor = CAUTION * min(point.log_loss, self._gains[-1]) if self._share < SLIVER else 0.0
        if self._float32 and self._costs.worth_float32(size):
            matrix = full_hessian(self.objective, point, Effort(size, np.float32, floor))
            diagonal = np.diagonal(matrix.hessians[0])
            in_range = np.isfinite(diagonal).all() and diagonal.min() > 1e-20
            if in_range and matrix.inflation().max() < FLOAT32_LIMIT:
                return matrix
            self._float32 = False
        matrix = full_hessian(self.objective, point, Effort(size, np.float64, floor))
        if not np.isfinite(matrix.hessians).all():
            raise ValueError(NOT_FINITE)
        return matrix

    def _outline(self, point: Point, size: int) -> Outline:
        # Dense columns are the likeliest to be correlated, then indicators. The head takes each
        # kind whole if it can; with a lasso, whose zeros come and go, it takes the intercept alone.
        ranks = self.objective.design.fill_rank()
        head = np.flatnonzero(ranks == 0)
        for rank in () if self.objective.penalty.has_lasso else (1, 2):
            wider = np.flatnonzero(ranks <= rank)
            if self._affords(self._costs.head(size, len(wider))):
                head = wider
        return outline(self.objective, point, Effort(size), head)

    def arrived(self, point: Point, gain: float) -> bool:
        """Before each step, given what it is expected to gain: is it the last?"""
        self._gains.append(gain)
        # An outline's steps each gain a small part of what is left, and the more so the more of
        # them it has taken.
        recent = (6 if self.objective.penalty.has_lasso else 1) + len(self._gains) // 10
        left = gain if self._full or gain < 1e-4 * self._target else sum(self._gains[-recent:])
        if self.trusts_last_step() and not self.objective.penalty.is_zero:
            left *= 10 * gain / self._gains[-2]  # what the step will leave, with a margin
        # Where classes separate there is no lowest point, and rounding can make the tail endless.
        self._crawls += self.objective.penalty.is_zero and self._full and gain < CRAWL * point.value
        return min(left, point.value) <= self._target or self._crawls > MOST_CRAWLS

    def _has_drifted(self, point: Point) -> bool:
        now = variances(point.residuals)
        return bool(np.abs(now - self._variances_then).sum() > DRIFT * now.sum())

    def is_lost(self) -> bool:
        return self._hessians > MOST_HESSIANS

    def trusts_last_step(self) -> bool:
        """Whether to spare the pass that would check a tiny step of a fast convergence."""
        if not (self._full and self._age and self._share == 1):
            return False
        before, now = self._gains[-2:]
        return self.objective.design.n_rows >= MANY_ROWS and now <= min(before / 10, TINY_GAIN)

    def worth_measuring(self, point: Point, gain: float, share: float) -> bool:
        """After a share of a step: would fresh curvature arrive sooner than going on?"""
        self._age += 1 if share > 0.25 else 5  # a step that was cut short took several passes
        self._share = share
        if gain <= self._target:
            return False
        if not self._full:
            # An outline is renewed ever more rarely, and gives way once the steps have cost more.
            due = self._age >= 3 + 3 * self._measured_at and self._has_drifted(point)
            due = due or point.value < self._value_then / 4
            return due or self._wants_full()
        distance, cost = log(max(self._target, 1e-300) / gain), self._costs.full(self._rows())
        if gain < NEAR * point.value:  # further out, a fresh Hessian soon goes stale again
            cost /= self._costs.full_step()
        if self.objective.penalty.has_lasso:  # whose every step costs several solves already
            cost = min(cost, 4)
        going_on = distance / log(gain / self._gains[-1]) if gain < self._gains[-1] else np.inf
        rows, design = self._rows(), self.objective.design
        rate = FRESH_RATE + (design.n_columns / rows if rows < design.n_rows else 0)
        return 2 * self._age >= cost - 4 and going_on > cost + distance / log(rate)
