"""The least sample for a model of a binary outcome (Riley and others, Stat Med 2019; 38: 1276)."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

SHRINKAGE = 0.9
# Both the optimism of Nagelkerke's R² and the margin of error of the overall risk.
MARGIN = 0.05


class SampleSize(NamedTuple):
    """The rows that each of the three criteria needs."""

    shrinkage: int
    optimism: int
    overall_risk: int


def required_sample(parameters: int, prevalence: float, r_squared: float) -> SampleSize:
    """As R's pmsampsize computes it, from the Cox-Snell R² that is expected on new rows."""

    def rows(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log1p(-r_squared / shrinkage)))

    return SampleSize(
        rows(SHRINKAGE),
        rows(r_squared / (r_squared + MARGIN * max_r_squared(prevalence))),
        math.ceil((1.96 / MARGIN) ** 2 * prevalence * (1 - prevalence)),
    )


def max_r_squared(prevalence: float) -> float:
    """The Cox-Snell R² of a perfect model."""
    return 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2


def r_squared_from_auc(auc: float, prevalence: float) -> float:
    """The Cox-Snell R² of scores that are normal in each class (Riley, Stat Med 2021; 40: 859).

    pmsampsize simulates this integral, and here it is taken by Gauss-Hermite quadrature.
    """
    gap = math.sqrt(2) * NormalDist().inv_cdf(min(max(auc, 0.5), 0.9999))
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    others = math.log(prevalence / (1 - prevalence)) + gap * nodes - gap**2 / 2
    losses = (1 - prevalence) * np.logaddexp(0, others)
    losses += prevalence * np.logaddexp(0, -others - gap**2)
    return 1 - (1 - max_r_squared(prevalence)) * math.exp(2 * np.average(losses, weights=weights))
