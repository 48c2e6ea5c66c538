"""The univariate models of chained equations. Each draws its parameters, and then the blanks.

Predictors are `X` (p, rows): standardised, with a row of ones. `known` and `blank` index its rows.
"""

from dataclasses import dataclass

import numpy as np

from logit_core.inference.information import inverse_root

DONORS = 5
# Keeps a regression defined with redundant predictors, and moves no fitted value.
_JITTER = 1e-6
# A normal prior with a spread of 2.5 for each standard deviation keeps a separated draw finite.
_PRIOR_PRECISION = 1 / 2.5**2
# A Newton decrement: the mode is then known to a fifth of a standard error.
_CLOSE = 0.04
_MOST_STEPS = 50
# Past this many coefficients a multinomial model's information is too slow to factor.
MOST_COEFFICIENTS = 300


def match_predictive_means(
    X: np.ndarray,
    gram: np.ndarray,
    used: np.ndarray,
    rows: tuple[np.ndarray, np.ndarray],
    values: np.ndarray,
    rng: np.random.Generator,
    strata: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """For each blank, a donor among the known rows: type 1 matching (van Buuren 2018, 3.4).

    `gram` is X Xᵀ, of which the predictors `used` enter. `rows` are the known and the blank ones.
    With `strata`, those of the known rows and of the blanks, a donor shares its blank's stratum.
    """
    known, blank = rows[0], X.take(rows[1], axis=1)[used]
    gram = gram[np.ix_(used, used)] - blank @ blank.T
    gram.flat[:: len(gram) + 1] += _JITTER * len(values)
    noise = np.linalg.cholesky(gram) @ rng.standard_normal(len(gram))
    totals = X @ np.bincount(known, values, X.shape[1])
    slopes, deviation = np.linalg.solve(gram, np.column_stack([totals[used], noise])).T
    fitted = (np.bincount(used, slopes, len(X)) @ X)[known]
    residuals = values - fitted
    sigma = np.sqrt(residuals @ residuals / rng.chisquare(max(len(values) - len(gram), 1)))
    wanted = (slopes + sigma * deviation) @ blank
    if strata is None:
        return _near_donors(fitted, wanted, rng)
    donors = np.empty(len(wanted), np.intp)
    for stratum in np.unique(strata[1]):
        pool, own = np.flatnonzero(strata[0] == stratum), strata[1] == stratum
        donors[own] = pool[_near_donors(fitted[pool], wanted[own], rng)]
    return donors


def _near_donors(fitted: np.ndarray, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One of the nearest DONORS at random, or any row that ties with it."""
    order, k = fitted.argsort(), min(DONORS, len(fitted))
    ranked = fitted[order]
    places = np.searchsorted(ranked[:-k] + ranked[k:], 2 * wanted)
    places += rng.integers(k, size=len(wanted))
    steps = np.diff(ranked) > 1e-10
    if not steps.all():
        # Tied rows are drawn by the Bayesian bootstrap: a plain draw would understate the doubt.
        starts, block = np.flatnonzero(np.r_[True, steps, True]), np.r_[0, steps.cumsum()][places]
        mass = np.r_[0, rng.standard_exponential(len(ranked)).cumsum()]
        drawn = rng.uniform(mass[starts[block]], mass[starts[block + 1]])
        places = np.searchsorted(mass[1:-1], drawn, side="right")
    return order[places]


@dataclass
class MultinomialImputer:
    """A logistic or multinomial model, drawn from the normal approximation to its posterior.

    It keeps its mode and curvature between visits, since the predictors change little.
    """

    n_levels: int
    width: int
    theta: np.ndarray | None = None  # (levels - 1, p)
    root: np.ndarray | None = None  # R Rᵀ is the posterior covariance

    @property
    def is_wide(self) -> bool:
        """Whether discriminant analysis, which gives scores of the same form, stands in for it."""
        return self.n_levels > 2 and (self.n_levels - 1) * self.width > MOST_COEFFICIENTS

    @property
    def name(self) -> str:
        if self.is_wide:
            return "discriminant analysis"
        return "multinomial regression" if self.n_levels > 2 else "logistic regression"

    def draw(
        self, known: np.ndarray, levels: np.ndarray, blank: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """A level for each blank."""
        if self.is_wide:
            scores = _discriminant_scores(known, levels, self.n_levels, blank, rng)
        else:
            theta, root = self._mode(known, levels)
            theta = theta + (root @ rng.standard_normal(theta.size)).reshape(theta.shape)
            scores = np.vstack([np.zeros(blank.shape[1]), theta @ blank])
        totals = np.exp(scores - scores.max(axis=0)).cumsum(axis=0)
        return (totals[:-1] < totals[-1] * rng.random(blank.shape[1])).sum(axis=0)

    def _mode(self, X: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Newton's method, which keeps the old curvature for as long as that makes good steps."""
        observed = levels == np.arange(1, self.n_levels)[:, None]
        totals = observed @ X.T

        def at(theta: np.ndarray) -> tuple[float, np.ndarray]:
            odds = np.exp(np.minimum(theta @ X, 600))
            sums = 1 + odds.sum(axis=0)
            prior = _PRIOR_PRECISION * np.vdot(theta, theta) / 2
            return np.vdot(theta, totals) - np.log(sums).sum() - prior, odds / sums

        theta = np.zeros(totals.shape) if self.theta is None else self.theta
        (value, chances), root, last = at(theta), self.root, np.inf
        for _ in range(_MOST_STEPS):
            gradient = (totals - chances @ X.T - _PRIOR_PRECISION * theta).ravel()
            if root is None or np.square(gradient @ root).sum() > last / 10:
                root = _posterior_root(X, chances)
            pull = gradient @ root
            step, last = (root @ pull).reshape(theta.shape), pull @ pull
            if last < _CLOSE:
                theta = theta + step
                break
            while (reached := at(theta + step))[0] < value and np.abs(step).max() > 1e-9:
                step /= 2
            theta, (value, chances) = theta + step, reached
        assert root is not None
        self.theta, self.root = theta, root
        return theta, root


def _posterior_root(X: np.ndarray, chances: np.ndarray) -> np.ndarray:
    m, p = len(chances), len(X)
    information = np.empty((m, p, m, p))
    for a in range(m):
        for b in range(a + 1):
            block = (X * (chances[a] * ((a == b) - chances[b]))) @ X.T
            information[a, :, b] = information[b, :, a] = block
    return inverse_root(information.reshape(m * p, -1) + _PRIOR_PRECISION * np.eye(m * p))


def _discriminant_scores(
    known: np.ndarray, levels: np.ndarray, size: int, blank: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The scores (levels, blanks) of linear discriminant analysis on a Bayesian bootstrap."""
    weights = rng.standard_exponential(len(levels))
    totals = np.bincount(levels, weights, size)
    # One row's worth of shrinkage keeps a rare level's mean from fitting its noise.
    means = np.array([np.bincount(levels, weights * x, size) for x in known]) / (totals + 1)
    varies = np.ptp(known, axis=1) > 0
    means, residuals = means[varies], (known - means[:, levels])[varies]
    within = (residuals * weights) @ residuals.T / totals.sum() + 1e-3 * np.eye(len(means))
    slopes = np.linalg.solve(within, means)
    return slopes.T @ blank[varies] + (np.log(totals) - (slopes * means).sum(axis=0) / 2)[:, None]
