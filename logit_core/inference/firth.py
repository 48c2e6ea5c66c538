"""Firth's (1993) fit for two classes, and profile intervals and tests with or without its penalty.

It maximises log-likelihood + ½ log det(information), which has a finite maximum under separation.
Profiles keep the whole model's penalty, as in Heinze and Schemper (2002) and R's logistf.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logit_core.design import Design
from logit_core.families.binary import CERTAIN, Binary
from logit_core.inference.information import CentredDesign, inverse_root, quadratic_forms
from logit_core.linalg import CurvaturePair, two_loop

# A design of up to this many cells is made dense once, as every step multiplies it by a matrix.
_DENSE_CELLS = 4_000_000
_MOST_SEARCH_WORK = 5e6
_FEW_ROWS = 2_000
_MOST_STEPS = 500
_MEMORY = 12
_STRIP = 64
_FIRST_RADIUS = 5.0  # standard errors that a step may cover; it doubles while such steps succeed


@dataclass(frozen=True, eq=False)
class ProfilePoint:
    """The likelihood at `theta` (p + 1,). `root @ root.T` is the inverse of the information."""

    theta: np.ndarray
    value: float
    gradient: np.ndarray
    root: np.ndarray
    converged: bool = False


@dataclass(frozen=True, eq=False)
class _CellPairs:
    """The products of each row's cells that are not zero, which are few if most are categories.

    With hundreds of levels, they make an explanation nearly three times as fast.
    """

    places: np.ndarray  # (n, pairs), in the lower triangle of a flat Gram matrix
    products: np.ndarray
    times: np.ndarray  # (pairs,): how often each stands in the whole matrix
    width: int

    @classmethod
    def of(cls, cells: np.ndarray) -> "_CellPairs | None":
        """The pairs, unless dense products would be as quick."""
        most, width = np.count_nonzero(cells, axis=1).max(), cells.shape[1]
        if 10 * most > width or len(cells) * most**2 > 2 * _DENSE_CELLS:
            return None
        columns = np.argsort(cells == 0, axis=1, kind="stable")[:, :most]
        values, (a, b) = np.take_along_axis(cells, columns, axis=1), np.triu_indices(most)
        places = np.ascontiguousarray(columns[:, b] * width + columns[:, a])
        return cls(places, np.ascontiguousarray(values[:, a] * values[:, b]), 2.0 - (a == b), width)

    def gram(self, weights: np.ndarray) -> np.ndarray:
        """The lower triangle, which is all that a Cholesky factorisation reads."""
        terms = (self.products * weights[:, None]).ravel()
        return np.bincount(self.places.ravel(), terms, self.width**2).reshape(self.width, -1)

    def quadratic_forms(self, root: np.ndarray) -> np.ndarray:
        """xᵀ R Rᵀ x for each row. R is upper triangular, and strips of it skip most zeros."""
        inverse = np.zeros(root.shape)
        for start in range(0, self.width, _STRIP):
            strip = slice(start, start + _STRIP)
            inverse[strip, : strip.stop] = root[strip, start:] @ root[: strip.stop, start:].T
        return (inverse.take(self.places) * self.products) @ self.times


class ProfileLikelihood:
    """The binary log-likelihood, with or without Firth's penalty, and its constrained maxima."""

    def __init__(
        self, X: CentredDesign, labels: np.ndarray, weights: np.ndarray, firth: bool = True
    ) -> None:
        small = X.n_rows * X.width <= _DENSE_CELLS
        self.X = replace(X, design=Design(np.asfortranarray(X.design.to_dense()))) if small else X
        self.signs, self.weights, self.firth = 2.0 * labels - 1, weights, firth
        self._pairs = _CellPairs.of(self.X.design.blocks[0]) if small else None

    def at(self, theta: np.ndarray) -> ProfilePoint | None:
        """The likelihood at `theta`, or None so far out that rounding has lost the information."""
        X, margins = self.X, self.signs * self.X.design.times(theta)
        signs, weights, pairs = self.signs, self.weights, self._pairs
        # Under complete separation most rows are so surely right that they add nothing.
        # Leaving them out halves the wait for a large table.
        live = np.flatnonzero(margins < CERTAIN)
        if len(margins) > max(2 * len(live), _FEW_ROWS) and pairs is None:
            X, margins = X.take_rows(live), margins[live]
            signs, weights = signs[live], weights[live]
        value, errors, curvature = Binary.at_margins(margins, weights)
        try:
            root = inverse_root((pairs or X.design).gram(curvature))
        except np.linalg.LinAlgError:
            return None
        adjusted = weights * errors
        if self.firth:
            value -= np.log(np.diag(root)).sum()
            with np.errstate(all="ignore"):  # a trial step may overflow, and is then refused
                forms = pairs.quadratic_forms(root) if pairs else quadratic_forms(X, root)
                adjusted += curvature * forms * (errors - 0.5)
        if not np.isfinite(adjusted).all():
            return None
        gradient = X.design.transpose_times(signs * adjusted)
        return (
            ProfilePoint(theta, float(value), gradient, root)
            if np.isfinite(gradient).all()
            else None
        )

    def maximise(
        self,
        point: ProfilePoint,
        constraints: np.ndarray | None = None,
        tolerance: float = 1e-13,
        on_step: Callable[[], object] = lambda: None,
    ) -> ProfilePoint:
        """The maximum among the points with the same `held @ theta`.

        Fisher scoring alone crawls under separation, where the penalty's curvature rivals the
        likelihood's. L-BFGS on top of it learns the difference.
        """
        pairs: list[CurvaturePair] = []
        radius = _FIRST_RADIUS
        for _ in range(_MOST_STEPS):
            on_step()
            step = two_loop(point.gradient, pairs, partial(_scoring_step, point.root, constraints))
            decrement = float(step @ point.gradient)
            if decrement <= tolerance:
                return replace(point, converged=True)
            size = allowed = min(1.0, radius / np.sqrt(decrement))
            rounding = 1e-13 * (abs(point.value) + 100)
            while (new := self.at(point.theta + size * step)) is None or (
                new.value < point.value + 0.1 * size * decrement - rounding
            ):
                size /= 2
                # Large scores round the value by more than that, and then no short step can tell.
                if size < 1e-9 or size * decrement < rounding:
                    return replace(point, converged=decrement < 1e-6)
            radius = 2 * radius if size == allowed < 1 else _FIRST_RADIUS
            s, y = new.theta - point.theta, point.gradient - new.gradient
            pairs = [*pairs[-_MEMORY:], (s, y, sy)] if (sy := s @ y) > 0 else []
            point = new
        return replace(point, converged=decrement < 1e-6)

    def global_maximum(
        self,
        start: np.ndarray,
        separator: np.ndarray | None,
        on_step: Callable[[], object],
        tolerance: float = 1e-13,
    ) -> ProfilePoint:
        """The maximum. `separator` is where an ordinary fit ended under complete separation.

        Then there may be several maxima, so a small problem is also started from along that line.
        """
        starts = [self._best_start([start, np.zeros_like(start)])]
        if separator is not None and self.X.n_rows * self.X.width**2 <= _MOST_SEARCH_WORK:
            near_edge = np.quantile(np.abs(self.X.design.times(separator)), 0.1)
            starts += filter(None, (self.at(separator * size / near_edge) for size in (0.3, 1.0)))
        maxima = (self.maximise(point, None, tolerance, on_step) for point in starts)
        return max(maxima, key=lambda point: (point.converged, point.value))

    def profile(
        self, near: ProfilePoint, constraints: np.ndarray, values: np.ndarray
    ) -> ProfilePoint | None:
        """The maximum with `held @ theta` at `values`, followed from `near`."""
        for _ in range(30):
            move, share = _constrained_move(near, constraints, values), 1.0
            floor = near.value - 30 - np.square(np.linalg.solve(near.root, move)).sum()
            # Only as far at a time as the likelihood stays near its quadratic model.
            while (start := self.at(near.theta + share * move)) is None or start.value < floor:
                share /= 2
                if share < 1e-6:
                    return None
            near = self.maximise(start, constraints, tolerance=1e-8)
            if share == 1:
                return near if near.converged else None
        return None

    def ratio_statistic(self, best: ProfilePoint, constraints: np.ndarray) -> float | None:
        """The likelihood-ratio χ² for `held @ theta` being 0."""
        starts = (
            best.theta + _constrained_move(best, constraints, np.zeros(len(constraints))),
            np.zeros_like(best.theta),
        )
        null = self.maximise(self._best_start(starts), constraints, tolerance=1e-9)
        return max(2 * (best.value - null.value), 0.0) if null.converged else None

    def _best_start(self, thetas: Iterable[np.ndarray]) -> ProfilePoint:
        """The likeliest of several starts."""
        return max(filter(None, map(self.at, thetas)), key=lambda point: point.value)

    def profile_bound(self, best: ProfilePoint, contrast: np.ndarray, z: float) -> float | None:
        """The end of the profile interval of `contrast @ theta` that lies about `z` errors away."""
        centre, error = contrast @ best.theta, np.linalg.norm(contrast @ best.root) * np.sign(z)
        near, distance, inside, outside = best, abs(z), 0.0, np.inf
        for _ in range(40):
            point = self.profile(near, contrast[None], np.array([centre + distance * error]))
            if point is None:
                outside, distance = distance, (inside + distance) / 2
                continue
            # Newton's method on the root of the deviance, which is almost straight.
            root_deviance = np.sqrt(max(2 * (best.value - point.value), 1e-12))
            along = contrast @ point.root
            slope = -error * (point.gradient @ point.root @ along) / (along @ along) / root_deviance
            inside, outside = (distance, outside) if root_deviance < abs(z) else (inside, distance)
            near = point
            distance += (
                (abs(z) - root_deviance) / slope if slope > 0 and root_deviance > 0.01 else np.inf
            )
            if slope > 0 and abs(root_deviance - abs(z)) < 3e-4:
                return float(centre + distance * error)
            # Under complete separation there may be other maxima, which are stepped over.
            if not inside < distance < min(outside, 3 * inside + abs(z)):
                distance = min((inside + outside) / 2, 3 * inside + abs(z))
            if outside - inside < 1e-4:
                return float(centre + distance * error)
        return None


def _constrained_move(
    point: ProfilePoint, constraints: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """The move that brings `held @ theta` to `values` at least cost to the quadratic model."""
    return (
        point.root
        @ np.linalg.lstsq(constraints @ point.root, values - constraints @ point.theta)[0]
    )


def _scoring_step(
    root: np.ndarray, constraints: np.ndarray | None, gradient: np.ndarray
) -> np.ndarray:
    """Fisher scoring's step, among those that leave `held @ theta` as it is."""
    step = gradient @ root
    if constraints is not None:
        normals = np.linalg.qr((constraints @ root).T)[0]
        step -= normals @ (step @ normals)
    return root @ step


def intercept_shift(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """FLIC's shift, which makes the mean probability the share of events (Puhr et al., 2017)."""
    shift, events = 0.0, weights @ labels
    for _ in range(100):
        probability = (1 + np.tanh((scores + shift) / 2)) / 2
        step = (events - weights @ probability) / (weights @ (probability * (1 - probability)))
        shift += float(np.clip(step, -1, 1))
        if abs(step) < 1e-9:
            break
    return shift
