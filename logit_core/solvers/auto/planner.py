"""Which curvature to measure, when, and when to stop."""

from math import log

import numpy as np

from logit_core.solvers.auto import curvature
from logit_core.solvers.auto.costs import CostModel
from logit_core.solvers.auto.curvature import Curvature, DenseHessian
from logit_core.solvers.auto.grams import FLAT, HessianSample
from logit_core.solvers.objective import NOT_FINITE, Iterate, Objective

# In passes: what a Hessian may cost, where a preconditioner leaves out the ties between columns,
# and where it leaves out only those between classes.
AFFORDABLE, AFFORDABLE_FOR_CLASSES = 30, 3
FRESH_RATE = 1e-3  # how the expected decrease shrinks with each step on a fresh, exact Hessian
# Float32 halves a wide fit's time. Variance inflation factors that sum to more exhaust its digits.
FLOAT32_LIMIT = 5e5
# Far from the optimum, curvature is taken this far towards each label, as R's glm starts. It bounds
# the steps of rare levels, which makes real tables up to twice as fast.
TOWARDS_LABELS = 0.2
TINY_STEP = 0.005  # of a step
CURVATURE_FLOOR = 1e-4  # the curvature then lent to every row, as a share of the expected decrease
STALL = 1e-9  # of the value; R's glm stops at the first step ten times that
MOST_STALLS = 8
MOST_HESSIANS = 250  # heavy-tailed classes that separate need up to 150; more means rounding
MANY_ROWS = 5_000
MANY_COLUMNS = 200
TINY_DECREASE = 2.0  # in summed log-loss: too little for a step to turn a well-fitted row round


class Planner:
    """The policy of one descent."""

    def __init__(self, objective: Objective, target: float) -> None:
        self.objective, self._target, self._costs = objective, target, CostModel(objective)
        self._size = self._costs.sample_size()
        self._many_columns = objective.design.n_columns >= MANY_COLUMNS
        self._float32 = not objective.penalty.has_lasso
        self._has_rare_columns = objective.design.rare_part() is not None

        self._decreases: list[float] = []  # expected of each step so far
        self._step_size = 1.0  # of the last step, that was taken
        self._stalls = self._hessians = 0
        # The curvature in use: whether it is the full Hessian, and the steps since and before it.
        self._full = False
        self._age = self._measured_at = 0

    def _rows(self) -> int:
        n = self.objective.design.n_rows
        return n if 2 * self._size > n else self._size

    def _affords(self, passes: float, most: float = AFFORDABLE) -> bool:
        return passes <= max(most, len(self._decreases))

    def _wants_full(self) -> bool:
        cost, penalty = self._costs.full(self._rows()), self.objective.penalty
        # With no penalty, only the full Hessian shows the flat directions, which decide the digits.
        if self._full or (penalty.is_zero and cost < np.inf):
            return True
        # A wide lasso needs several solves with it at each step; ignoring them costs 1.5 to 3x.
        cost *= 3 if penalty.has_lasso and self._many_columns else 1
        return self._affords(cost, AFFORDABLE if self.objective.k == 1 else AFFORDABLE_FOR_CLASSES)

    def measure(self, point: Iterate) -> Curvature:
        """The curvature at `point`. Each call uses more rows than the one before."""
        objective, first = self.objective, not self._decreases
        self._full, self._age, self._measured_at = self._wants_full(), 0, len(self._decreases)
        self._hessians += self._full
        plain = objective.k == 1 and self._float32 and not self._has_rare_columns
        plain &= first and self._full and self._many_columns and self._rows() == self._size
        if plain and (diagonal := curvature.diagonal_if_uncorrelated(objective, point)):
            return diagonal
        cold, slopes, floor = not point.theta[:, :-1].any(), point.loss_gradient, 0.0
        if self._full and (cold or self._step_size < 1):
            slopes = slopes * np.float32(1 - TOWARDS_LABELS)
        if self._full and self._step_size < TINY_STEP:
            # Such a step has run into rows so well fitted that the Hessian ignored them.
            floor = CURVATURE_FLOOR * min(point.log_loss, self._decreases[-1])
        if cold and objective.k > 1:
            self._size //= 2  # many classes soon outgrow the Hessian of their start: up to 1.3x
        while True:
            sample = HessianSample(slopes, self._rows(), floor=floor)
            found = self._hessian(sample) if self._full else self._block_diagonal(sample)
            if sample.rows == objective.design.n_rows or not found.misses_column(point.gradient):
                # With rare columns a Hessian fails by going stale, which more rows do not mend.
                self._size += self._size // 4 if self._has_rare_columns else self._size
                return found
            self._size *= 8

    def _hessian(self, sample: HessianSample) -> DenseHessian:
        if self._float32:
            matrix = curvature.full_hessian(self.objective, sample._replace(dtype=np.float32))
            diagonal = np.diagonal(matrix.hessians[0])
            in_range = np.isfinite(diagonal).all() and diagonal.min() > FLAT
            if in_range and matrix.inflation().sum() < FLOAT32_LIMIT:
                return matrix
            self._float32 = False
        matrix = curvature.full_hessian(self.objective, sample)
        if not np.isfinite(matrix.hessians).all():
            raise ValueError(NOT_FINITE)
        return matrix

    def _block_diagonal(self, sample: HessianSample) -> Curvature:
        # Dense columns are the likeliest to be correlated, then indicators. The head takes each
        # kind whole if it can; with a lasso, whose zeros come and go, it takes the intercept alone.
        ranks = self.objective.design.sparsity_rank()
        head = np.flatnonzero(ranks == 0)
        for rank in () if self.objective.penalty.has_lasso else (1, 2):
            wider = np.flatnonzero(ranks <= rank)
            if self._affords(self._costs.head(sample.rows, len(wider))):
                head = wider
        return curvature.block_diagonal(self.objective, sample, head)

    def has_converged(self, point: Iterate, decrease: float) -> bool:
        """Whether the coming step, with this expected decrease, is the last."""
        self._decreases.append(decrease)
        # A preconditioner's steps each gain a small part of what is left, more so the more of
        # them it has taken.
        recent = (6 if self.objective.penalty.has_lasso else 1) + len(self._decreases) // 10
        left = (
            decrease
            if self._full or decrease < 1e-4 * self._target
            else sum(self._decreases[-recent:])
        )
        if self.trusts_last_step() and not self.objective.penalty.is_zero:
            left *= 10 * decrease / self._decreases[-2]  # what the step will leave, with a margin
        # Where classes separate there is no lowest point, and rounding can make the tail endless.
        self._stalls += (
            self.objective.penalty.is_zero and self._full and decrease < STALL * point.value
        )
        return min(left, point.value) <= self._target or self._stalls > MOST_STALLS

    def has_failed(self) -> bool:
        """Whether so many Hessians have failed that rounding must be the cause."""
        return self._hessians > MOST_HESSIANS

    def trusts_last_step(self) -> bool:
        """Whether to spare the pass that would check a tiny last step: a fifth to a half of all."""
        if not (self._full and self._age and self._step_size == 1):
            return False
        before, now = self._decreases[-2:]
        return self.objective.design.n_rows >= MANY_ROWS and now <= min(before / 10, TINY_DECREASE)

    def worth_measuring(self, point: Iterate, decrease: float, step_size: float) -> bool:
        """Whether, after a step of this size, fresh curvature would arrive sooner than going on."""
        self._age += 1 if step_size > 0.25 else 5  # a step that was cut short took several passes
        self._step_size = step_size
        if decrease <= self._target:
            return False
        if not self._full:
            # Only rare columns' and classes' curvatures drift apart: renewing them, ever more
            # rarely, makes text twice as fast. A Hessian takes over once the steps cost more.
            drifts = self._has_rare_columns or self.objective.k > 1
            due = drifts and self._age >= 3 + 3 * self._measured_at
            return (due and not self.objective.penalty.has_lasso) or self._wants_full()
        distance, cost = log(max(self._target, 1e-300) / decrease), self._costs.full(self._rows())
        going_on = (
            distance / log(decrease / self._decreases[-1])
            if decrease < self._decreases[-1]
            else np.inf
        )
        rows, design = self._rows(), self.objective.design
        rate = FRESH_RATE + (design.n_columns / rows if rows < design.n_rows else 0)
        # A dear Hessian is given time to repay itself, which halves the time on many levels.
        return 2 * self._age >= cost - 4 and going_on > cost + distance / log(rate)
