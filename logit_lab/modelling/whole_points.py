"""Fitting the steps between bands under their directions, and rounding them to whole points."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_core import Design, Penalty, family_for, fit

# Only keeps twin columns, such as two that both say "no internet", from being singular.
_RIDGE = 0.1
# The widest column of a small card is tried at each of these spans, from the narrowest.
_SPANS = np.arange(2, 10.5, 0.5)
MOST_SMALL_POINTS = 10
# A narrower span is taken if it loses no more deviance than this, or this share of the model's.
_SPARE_DEVIANCE, _SPARE_SHARE = 0.5, 0.003


@dataclass(frozen=True, eq=False)
class Cells:
    """The distinct rows of a 0/1 design (cells, steps), with their weight and expected events.

    A step with a sign of 1 or -1 in `signs` may not have the other. `owners` numbers its column.
    """

    steps: np.ndarray
    weights: np.ndarray
    events: np.ndarray
    signs: np.ndarray
    owners: np.ndarray

    def fitted(self, columns: np.ndarray, ridge: float) -> tuple[np.ndarray, float]:
        """The coefficients and intercept of a logistic regression on `columns` (cells, any)."""
        found = fit(
            Design(np.vstack([columns, columns])),
            np.repeat([0, 1], len(columns)),
            2,
            weights=np.r_[self.weights - self.events, self.events].clip(0),
            penalty=Penalty(ridge),
        )
        return found.coefficients[:, 0], float(found.intercepts[0])

    @cached_property
    def optimum(self) -> tuple[np.ndarray, float]:
        """The best steps before rounding. One that goes the wrong way is held at 0."""
        free = np.ones(len(self.signs), bool)
        while True:
            sizes, intercept = self.fitted(self.steps * free, _RIDGE)
            sizes = sizes * free
            if (sizes * self.signs >= 0).all():
                return sizes, intercept
            free[np.argmin(sizes * self.signs)] = False

    @cached_property
    def information(self) -> np.ndarray:
        """The loss's curvature in the steps at the optimum, with the intercept profiled out."""
        sizes, intercept = self.optimum
        chances = _sigmoid(self.steps @ sizes + intercept)
        curvature = self.weights * chances * (1 - chances) + 1e-300
        centred = self.steps - np.average(self.steps, axis=0, weights=curvature)
        return (centred.T * curvature) @ centred + _RIDGE * np.eye(len(sizes))

    def rounded(self, unit: float) -> np.ndarray:
        """Whole steps of `unit` log-odds. Each move of one step or band that helps is then made."""
        exact = self.optimum[0] / unit
        whole = np.zeros(len(exact))
        for own in (self.owners == owner for owner in np.unique(self.owners)):
            # Heights are rounded, not steps, so that the errors do not add up along a column.
            whole[own] = np.diff(np.round(np.cumsum(exact[own])), prepend=0)
        single = np.eye(len(exact))
        moves = np.vstack([single, (single[:-1] - single[1:])[np.diff(self.owners) == 0]])
        moves = np.vstack([moves, -moves])
        pulls = moves @ self.information
        while len(moves):
            changes = 2 * pulls @ (whole - exact) + (pulls * moves).sum(axis=1)
            changes[((whole + moves) * self.signs < 0).any(axis=1)] = 0
            if changes.min() > -1e-9:
                break
            whole += moves[changes.argmin()]
        return whole

    def small_points(self, span_of: Callable[[np.ndarray], float]) -> np.ndarray:
        """The smallest whole steps that lose next to nothing, or else those that lose least."""
        exact, information = self.optimum[0], self.information
        widest, deviance = span_of(exact), exact @ information @ exact
        if widest < 1e-6:
            return np.zeros(len(exact))
        tried = (self.rounded(widest / span) for span in _SPANS)
        cards = [whole for whole in tried if 0 < span_of(whole) <= MOST_SMALL_POINTS]
        losses = np.array(
            [deviance - (x @ information @ exact) ** 2 / (x @ information @ x) for x in cards]
        )
        enough = max(_SPARE_DEVIANCE, _SPARE_SHARE * deviance, losses.min())
        whole = cards[int(np.argmax(losses <= enough))]
        return whole / np.gcd.reduce(whole.astype(int))

    def intercept_for(self, scores: np.ndarray) -> float:
        """The intercept under which these scores expect the events that there are."""
        low, high = -scores.max() - 40, -scores.min() + 40
        while high - low > 1e-9:
            middle = (low + high) / 2
            too_many = self.weights @ _sigmoid(scores + middle) > self.events.sum()
            low, high = (low, middle) if too_many else (middle, high)
        return float(low)


def _sigmoid(scores: np.ndarray) -> np.ndarray:
    return family_for(2).probabilities(scores[:, None])[:, 1]
