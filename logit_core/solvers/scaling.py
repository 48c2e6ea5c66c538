"""The scaled units in which the gradient solvers step and every start is given."""

from dataclasses import dataclass

import numpy as np

from logit_core.design import Design
from logit_core.penalty import ColumnPenalty, pseudo_gradient
from logit_core.settings import Scaling
from logit_core.solvers.objective import NOT_FINITE, Iterate, Objective

# Up to this many columns, rows are simply copied into dense arrays.
NARROW = 512


@dataclass(frozen=True, eq=False)
class ScaledObjective:
    """The objective with each column x seen as (x - shift) / scale, and weights `phi`."""

    objective: Objective
    shift: np.ndarray
    scale: np.ndarray
    penalty: ColumnPenalty
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def of(
        cls, objective: Objective, raw: Design, centre: np.ndarray, how: Scaling
    ) -> "ScaledObjective":
        """The objective scaled as `how` says. `raw` is its design before centring."""
        design = objective.design
        shares = objective.weighted(np.ones(design.n_rows)) / objective.total_weight
        means, squares = design.transpose_times(shares), design.squared().transpose_times(shares)
        objective.count(2)
        if not np.isfinite(squares).all():
            raise ValueError(NOT_FINITE)
        means[-1] = 0
        variances = squares - means**2
        variances[variances <= 1e-10 * squares] = 0  # rounding, in a constant column

        # The objective's own columns are centred, which this shift undoes.
        shift, scale = np.append(-centre, 0), np.ones(design.n_columns)
        if how == "standard":
            # In a wide design, a column that is mostly zeros is left so.
            filled = (design.n_columns <= NARROW) | (4 * means**2 >= variances) | (shift != 0)
            shift, scale = means * filled, np.sqrt(variances)
        elif how == "max":
            scale[:-1] = raw.max_abs()
        scale[scale == 0] = scale[-1] = 1
        penalty = ColumnPenalty(objective.penalty.ridge / scale**2, objective.penalty.lasso / scale)
        return cls(objective, shift, scale, penalty, means, variances)

    def to_theta(self, phi: np.ndarray) -> np.ndarray:
        theta = phi / self.scale
        theta[:, -1] -= theta @ self.shift
        return theta

    def to_phi(self, theta: np.ndarray) -> np.ndarray:
        phi = theta * self.scale
        phi[:, -1] += theta @ self.shift
        return phi

    def rescale(self, gradient: np.ndarray) -> np.ndarray:
        """A gradient with respect to theta, as one with respect to phi."""
        return (gradient - gradient[:, -1:] * self.shift) / self.scale

    def evaluate(self, phi: np.ndarray) -> tuple[Iterate, np.ndarray]:
        """The point, and the gradient of its log-loss alone with respect to phi."""
        point = self.objective.evaluate(self.to_theta(phi))
        return point, self.rescale(point.gradient - point.theta * self.objective.penalty.ridge)

    def tile(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | slice]:
        """The rows as a dense array in scaled units, and the columns that it covers."""
        used: np.ndarray | slice = slice(None)
        if self.objective.design.n_columns > NARROW:
            part = self.objective.design.take_rows(rows)
            filled = part.squared().transpose_times(np.ones(len(rows))) > 0
            used = np.flatnonzero(filled | (self.shift != 0))
            tile = part.take_columns(used).to_dense()
        else:
            tile = self.objective.design.tile(rows, len(rows))
        tile -= self.shift[used]
        if (self.scale != 1).any():
            tile /= self.scale[used]
        return tile, used

    def has_converged(self, point: Iterate, tolerance: float) -> bool:
        """Whether a step would lower the mean value too little, judged alike for any scaling."""
        penalty, total = self.objective.penalty, self.objective.total_weight
        gradient = point.gradient - point.gradient[:, -1:] * self.means
        slope = pseudo_gradient(point.theta, gradient, penalty.lasso)
        curvature = total / 4 * self.variances + penalty.ridge
        varies = curvature > 0
        return float((slope[:, varies] ** 2 / curvature[varies]).sum()) / 2 / total <= tolerance

    def overshoot(self, point: Iterate, previous: np.ndarray) -> float:
        """How far the value rose again after the lowest point on the way from `previous`."""
        # On a parabola this is exact for a step that lands as high as it began.
        return -self.objective.linear_change(point, self.to_theta(previous)) / 4

    def safe_rate(self) -> float:
        """1 / the most that the summed log-loss can curve, found by power iteration."""
        objective, design = self.objective, self.objective.design
        vector = np.random.default_rng(0).standard_normal((1, design.n_columns))
        for _ in range(6):
            scores = design.times(self.to_theta(vector / np.linalg.norm(vector))[0])
            vector = self.rescale(design.transpose_times(objective.weighted(scores))[None])
            objective.count(1)
        return 1 / objective.family.max_curvature / float(np.linalg.norm(vector))
