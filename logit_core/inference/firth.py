"""Firth's (1993) fit for two classes, and profile intervals and tests with or without its penalty.

It maximises log-likelihood + ½ log det(information), which has a finite maximum under separation.
Profiles keep the whole model's penalty, as in Heinze and Schemper (2002) and R's logistf.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from logit_core.design import Design
from logit_core.inference.information import CentredDesign, inverse_root, quadratic_forms
from logit_core.likelihood import CERTAIN

# A design of up to this many cells is made dense once, as every step multiplies it by a matrix.
_DENSE_CELLS = 4_000_000
_MOST_SEARCH_WORK = 5e6
_FEW_ROWS = 2_000
_MOST_STEPS = 500
_MEMORY = 12


@dataclass(frozen=True, eq=False)
class Point:
    """`root` times its transpose is the inverse of the information at `theta` (p + 1,)."""

    theta: np.ndarray
    value: float
    gradient: np.ndarray
    root: np.ndarray
    converged: bool = False


class ProfileLikelihood:
    def __init__(
        self, X: CentredDesign, labels: np.ndarray, weights: np.ndarray, firth: bool = True
    ) -> None:
        small = X.n_rows * X.width <= _DENSE_CELLS
        self.X = replace(X, design=Design(np.asfortranarray(X.design.to_dense()))) if small else X
        self.signs, self.weights, self.firth = 2.0 * labels - 1, weights, firth

    def at(self, theta: np.ndarray) -> Point | None:
        """None so far out that the information has vanished in rounding."""
        X, margins = self.X, self.signs * self.X.design.times(theta)
        signs, weights = self.signs, self.weights
        # Under complete separation most rows are so surely right that they add nothing.
        live = np.flatnonzero(margins < CERTAIN)
        if len(margins) > max(2 * len(live), _FEW_ROWS):
            X, margins, signs, weights = (
                X.take_rows(live),
                margins[live],
                signs[live],
                weights[live],
            )
        tail = np.exp(-np.abs(margins))
        missed = np.where(margins > 0, tail, 1.0) / (1 + tail)
        curvature = weights * tail / (1 + tail) ** 2
        try:
            root = inverse_root(X.design.gram(curvature))
        except np.linalg.LinAlgError:
            return None
        value = weights @ (np.minimum(margins, 0) - np.log1p(tail))
        pull = weights * missed
        if self.firth:
            value -= np.log(np.diag(root)).sum()
            pull += curvature * quadratic_forms(X, root) * (missed - 0.5)
        gradient = X.design.transpose_times(signs * pull)
        return Point(theta, float(value), gradient, root) if np.isfinite(gradient).all() else None

    def climb(
        self,
        point: Point,
        held: np.ndarray | None = None,
        tolerance: float = 1e-13,
        on_step: Callable[[], object] = lambda: None,
    ) -> Point:
        """The maximum among the points with the same `held @ theta`.

        Fisher scoring alone crawls under separation, where the penalty's curvature rivals the
        likelihood's. L-BFGS on top of it learns the difference.
        """
        pairs: list[tuple[np.ndarray, np.ndarray]] = []
        for _ in range(_MOST_STEPS):
            on_step()
            step = _quasi_newton(point, held, pairs)
            rise = float(step @ point.gradient)
            if rise <= tolerance:
                return replace(point, converged=True)
            size = min(1.0, 5 / np.sqrt(rise))
            rounding = 1e-13 * (abs(point.value) + 100)
            while (new := self.at(point.theta + size * step)) is None or (
                new.value < point.value + 0.1 * size * rise - rounding
            ):
                size /= 2
                if size < 1e-9:
                    return replace(point, converged=rise < 1e-6)
            moved, turned = new.theta - point.theta, point.gradient - new.gradient
            pairs = [*pairs[-_MEMORY:], (moved, turned)] if moved @ turned > 0 else []
            point = new
        return replace(point, converged=rise < 1e-6)

    def peak(
        self, start: np.ndarray, runaway: np.ndarray | None, on_step: Callable[[], object]
    ) -> Point:
        """The maximum. `runaway` is where an ordinary fit ended under complete separation.

        Then there may be several peaks, so a small problem is also climbed from along that line.
        """
        starts = [self.highest([start, np.zeros_like(start)])]
        if runaway is not None and self.X.n_rows * self.X.width**2 <= _MOST_SEARCH_WORK:
            near_edge = np.quantile(np.abs(self.X.design.times(runaway)), 0.1)
            starts += filter(None, (self.at(runaway * size / near_edge) for size in (0.3, 1.0)))
        peaks = (self.climb(point, on_step=on_step) for point in starts)
        return max(peaks, key=lambda point: (point.converged, point.value))

    def profile(self, near: Point, held: np.ndarray, values: np.ndarray) -> Point | None:
        """The maximum with `held @ theta` at `values`, followed from `near`."""
        for _ in range(30):
            lean, share = _lean(near, held, values), 1.0
            floor = near.value - 30 - np.square(np.linalg.solve(near.root, lean)).sum()
            # Only as far at a time as the likelihood stays near its quadratic model.
            while (start := self.at(near.theta + share * lean)) is None or start.value < floor:
                share /= 2
                if share < 1e-6:
                    return None
            near = self.climb(start, held, tolerance=1e-8)
            if share == 1:
                return near if near.converged else None
        return None

    def ratio_statistic(self, best: Point, held: np.ndarray) -> float | None:
        """The likelihood-ratio χ² for `held @ theta` being 0."""
        starts = (best.theta + _lean(best, held, np.zeros(len(held))), np.zeros_like(best.theta))
        null = self.climb(self.highest(starts), held, tolerance=1e-9)
        return max(2 * (best.value - null.value), 0.0) if null.converged else None

    def highest(self, thetas: Iterable[np.ndarray]) -> Point:
        return max(filter(None, map(self.at, thetas)), key=lambda point: point.value)

    def limit(self, best: Point, contrast: np.ndarray, z: float) -> float | None:
        """The end of the profile interval of `contrast @ theta` that lies about `z` errors away."""
        centre, error = contrast @ best.theta, np.linalg.norm(contrast @ best.root) * np.sign(z)
        near, distance, inside, outside = best, abs(z), 0.0, np.inf
        for _ in range(40):
            point = self.profile(near, contrast[None], np.array([centre + distance * error]))
            if point is None:
                outside, distance = distance, (inside + distance) / 2
                continue
            # Newton's method on the root of the deviance, which is almost straight.
            reached = np.sqrt(max(2 * (best.value - point.value), 1e-12))
            along = contrast @ point.root
            slope = -error * (point.gradient @ point.root @ along) / (along @ along) / reached
            inside, outside = (distance, outside) if reached < abs(z) else (inside, distance)
            near = point
            distance += (abs(z) - reached) / slope if slope > 0 and reached > 0.01 else np.inf
            if slope > 0 and abs(reached - abs(z)) < 3e-4:
                return float(centre + distance * error)
            # Under complete separation there may be other peaks, which are stepped over.
            if not inside < distance < min(outside, 3 * inside + abs(z)):
                distance = min((inside + outside) / 2, 3 * inside + abs(z))
            if outside - inside < 1e-4:
                return float(centre + distance * error)
        return None


def _lean(point: Point, held: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The move that brings `held @ theta` to `values` at least cost to the quadratic model."""
    return point.root @ np.linalg.lstsq(held @ point.root, values - held @ point.theta)[0]


def _quasi_newton(
    point: Point, held: np.ndarray | None, pairs: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    step, shares = point.gradient, []
    for moved, turned in reversed(pairs):
        shares.append(moved @ step / (moved @ turned))
        step = step - shares[-1] * turned
    step = step @ point.root
    if held is not None:
        barred = np.linalg.qr((held @ point.root).T)[0]
        step -= barred @ (step @ barred)
    step = point.root @ step
    for (moved, turned), share in zip(pairs, reversed(shares), strict=True):
        step += (share - turned @ step / (moved @ turned)) * moved
    return step


def intercept_shift(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """What makes the mean probability equal the share of events (FLIC; Puhr and others, 2017)."""
    shift, events = 0.0, weights @ labels
    for _ in range(100):
        probability = (1 + np.tanh((scores + shift) / 2)) / 2
        step = (events - weights @ probability) / (weights @ (probability * (1 - probability)))
        shift += float(np.clip(step, -1, 1))
        if abs(step) < 1e-9:
            break
    return shift
