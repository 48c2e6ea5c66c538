"""Ridge and lasso penalties."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Penalty:
    """ridge / 2 * b² + lasso * |b|, taken from the summed log-likelihood."""

    ridge: float | np.ndarray = 0.0
    lasso: float | np.ndarray = 0.0
