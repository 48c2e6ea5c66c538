"""Weighing curvature against its cost."""

from math import inf, log, sqrt

import numpy as np

from logit_core.solvers.auto import curvature
from logit_core.solvers.auto.curvature import Curvature, DenseHessian
from logit_core.solvers.auto.grams import FLAT, HessianSample
from logit_core.solvers.objective import NOT_FINITE, Iterate, Objective

TOWARDS_LABELS = 0.2
AFFORDABLE = 30  # passes: about what a fit takes with a preconditioner alone
FRESH_RATE = 1e-3  # how the expected decrease shrinks with each step on a fresh, exact Hessian
# Variance inflation factors that add up to more leave too few of float32's seven digits.
FLOAT32_LIMIT = 5e5
TINY_STEP = 0.005  # of a step
CURVATURE_FLOOR = 1e-4  # the curvature then lent to every row, as a share of the expected decrease
STALL = 1e-9  # of the value; R's glm stops at the first step ten times that
MOST_STALLS = 8
MOST_HESSIANS = 100  # Newton's method needs a few dozen at worst, unless rounding defeats it
MANY_ROWS = 5_000
MANY_COLUMNS = 200
TINY_DECREASE = 2.0  # in summed log-loss: too little for a step to turn a well-fitted row round
LARGEST_MATRIX = 3000


class CostModel:
    """What a Hessian costs, in passes over the data.

    The figures are rough nanoseconds on one core. Only their ratios matter, and a wrong one costs
    time, never accuracy. Nothing is timed, so that a fit always takes the same path.
    """

    def __init__(self, objective: Objective) -> None:
        design, k = objective.design, objective.k
        self._n, self._p, self._k = design.n_rows, design.n_columns, k
        self._pairs = max(k * (k - 1) // 2, 1)
        row = (0.15 + 0.25 * k) * design.work() + 4 * k
        self._pass = 60_000 + self._n * row + 20 * k * self._p

    def sample_size(self) -> int:
        """Rows for a first Hessian, which is off by about sqrt(columns / rows).

        The more data, the more each pass saved is worth, until the sample costs a pass itself.
        """
        within_a_pass = self._pass / _row(self._p, self._pairs)
        return int(max(min(6 * sqrt(self._n * self._p), within_a_pass), 12 * self._p * max(self._k // 4, 1), 500))

    def full(self, rows: int) -> float:
        """The cost of the Hessian of all weights together."""
        side = self._k * self._p
        factoring = 60_000 + 10_000 * self._pairs + 8 * side**2 + side**3 / 60
        summing = rows * _row(self._p, self._pairs)
        return (summing + factoring) / self._pass if side <= LARGEST_MATRIX else inf

    def head(self, rows: int, width: int) -> float:
        """The cost of a Hessian for each class, over `width` columns."""
        cost = rows * _row(width, self._k) + self._k * width**3 / 60
        return cost / self._pass if width <= LARGEST_MATRIX else inf


def _row(width: int, grams: int) -> float:
    return 10 + width + grams * (0.2 * width + width**2 / 80)


class Planner:
    """The policy of one descent: which curvature to measure, when, and when to stop."""

    def __init__(self, objective: Objective, target: float) -> None:
        self.objective, self._target, self._costs = objective, target, CostModel(objective)
        self._size = self._costs.sample_size()
        self._many_columns = objective.design.n_columns >= MANY_COLUMNS
        self._float32 = not objective.penalty.has_lasso
        # Only rare columns' curvatures drift apart; renewing them makes text 2.5 times as fast.
        self._renews = self._float32 and (objective.k > 1 or objective.design.rare_part() is not None)

        self._decreases: list[float] = []  # expected of each step so far
        self._step_size = 1.0  # of the last step, that was taken
        self._stalls = self._hessians = 0
        # The curvature in use: its kind, the steps since and before it, and the point then.
        self._full = False
        self._age = self._measured_at = 0

    def _rows(self) -> int:
        n = self.objective.design.n_rows
        return n if 2 * self._size > n else self._size

    def _affords(self, passes: float) -> bool:
        return passes <= max(AFFORDABLE, len(self._decreases))

    def _wants_full(self) -> bool:
        cost = self._costs.full(self._rows())
        # With no penalty, only the full Hessian shows the flat directions, which decide the digits.
        needed = self._full or (self.objective.penalty.is_zero and cost < np.inf)
        # A lasso needs several solves with it at each step.
        solves = 3 if self.objective.penalty.has_lasso and self._many_columns else 1
        return needed or (self._affords(solves * cost) if self.objective.k == 1 else solves * cost <= max(3, len(self._decreases)))

    def measure(self, point: Iterate) -> Curvature:
        """The curvature at `point`. Each call uses more rows than the one before."""
        objective = self.objective
        self._full, self._age, self._measured_at = self._wants_full(), 0, len(self._decreases)
        self._hessians += self._full
        cold, slopes = not point.theta[:, :-1].any(), point.loss_gradient
        if self._full and (cold or self._step_size < 1):
            slopes = slopes * np.float32(1 - TOWARDS_LABELS)
        plain = self._float32 and objective.k == 1 and self._rows() == self._size
        plain = plain and self._many_columns and self._full and not self._decreases
        if plain and objective.leverage is None:
            if matrix := curvature.diagonal_if_uncorrelated(objective, point):
                return matrix
        if objective.k > 1 and cold:
            self._size //= 2  # many classes soon outgrow the Hessian of their start
        # A step cut to a sliver has run into rows so well fitted that the Hessian ignored them.
        blocked = self._full and self._step_size < TINY_STEP
        floor = CURVATURE_FLOOR * min(point.log_loss, self._decreases[-1]) if blocked else 0.0
        while True:
            sample = HessianSample(slopes, self._rows(), floor=floor)
            found = self._hessian(sample) if self._full else self._block_diagonal(sample)
            if sample.rows == objective.design.n_rows or not found.misses_column(point.gradient):
                # With rare columns a Hessian fails by going stale, which more rows do not mend.
                self._size += self._size // (1 if objective.design.rare_part() is None else 4)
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
        """Whether to spare the pass that would check a tiny step of a fast convergence."""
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
            # It is renewed ever more rarely, and gives way to a Hessian once the steps cost more.
            due = self._renews and self._age >= 3 + 3 * self._measured_at
            return due or self._wants_full()
        distance, cost = log(max(self._target, 1e-300) / decrease), self._costs.full(self._rows())
        going_on = (
            distance / log(decrease / self._decreases[-1])
            if decrease < self._decreases[-1]
            else np.inf
        )
        rows, design = self._rows(), self.objective.design
        rate = FRESH_RATE + (design.n_columns / rows if rows < design.n_rows else 0)
        return 2 * self._age >= cost - 4 and going_on > cost + distance / log(rate)
