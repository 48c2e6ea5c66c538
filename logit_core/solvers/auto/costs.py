"""The cost of curvature."""

from math import inf, sqrt

from logit_core.solvers.objective import Objective

LARGEST_MATRIX = 3000


class CostModel:
    """What a Hessian costs, in passes over the data.

    The figures are rough nanoseconds on one core. Only their ratios matter, and a wrong one costs
    time, never accuracy. Nothing is timed, so that a fit always takes the same path. Sizing samples
    by rows and columns alone makes wide or categorical fits two or three times as slow.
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
        least = max(12 * self._p * max(self._k // 4, 1), 500)
        return int(max(min(6 * sqrt(self._n * self._p), within_a_pass), least))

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
