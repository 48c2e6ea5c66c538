"""What a Hessian costs, in passes over the data.

The figures are rough nanoseconds on one core. Only their ratios matter, and a wrong one costs time,
never accuracy. Nothing is timed, so that a fit always takes the same path.
"""

from math import inf, sqrt

from logit_core.objective import Objective

LARGEST_MATRIX = 3000


class Costs:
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
        return int(max(min(6 * sqrt(self._n * self._p), within_a_pass), 12 * self._p, 500))

    def worth_float32(self, rows: int) -> bool:
        return rows * _row(self._p, self._pairs) > 300_000

    def full(self, rows: int) -> float:
        """Of the Hessian of all weights together."""
        side = self._k * self._p
        factoring = 60_000 + 10_000 * self._pairs + 8 * side**2 + side**3 / 60
        summing = rows * _row(self._p, self._pairs)
        return (summing + factoring) / self._pass if side <= LARGEST_MATRIX else inf

    def full_step(self) -> float:
        """Of a step with that Hessian: a pass, and two reads of its factor."""
        return 1 + 0.5 * (self._k * self._p) ** 2 / self._pass

    def head(self, rows: int, width: int) -> float:
        """Of a Hessian for each class, over `width` columns."""
        cost = rows * _row(width, self._k) + self._k * width**3 / 60
        return cost / self._pass if width <= LARGEST_MATRIX else inf


def _row(width: int, grams: int) -> float:
    return 10 + width + grams * (0.2 * width + width**2 / 80)
