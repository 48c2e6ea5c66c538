"""How a points score's whole points stand to its log-odds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PointScale:
    """Every coefficient is a whole multiple of `unit`, the log-odds of one point.

    Each column's fewest points are 0, and a total begins at `start`. On the lenders' scale, which
    has a `base_score`, the unit is negative: more points mean less risk.
    """

    unit: float
    start: int
    base_score: int | None
