"""Standard errors, intervals and tests for one fit with no penalty."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from logit_core import Design, Settings, family_for, fit
from logit_core.inference.clustered import jackknife_covariance, student_95
from logit_core.inference.firth import ProfileLikelihood, ProfilePoint
from logit_core.inference.information import (
    Z_95,
    CentredDesign,
    information_root,
    score_variance,
    wald_statistic,
)
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.unpenalised import UnpenalisedFit, kept_columns, weak_ridge

INTERCEPT = -1
# In units of `profile_cost`: a few seconds for a table, and a blink for a sentence.
PROFILE_BUDGET = 2e9
QUICK_PROFILE = 5e6


@dataclass(frozen=True)
class Coefficient:
    """An estimate on the scale of log-odds, against the reference class."""

    value: float
    error: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None

    def per(self, step: float) -> "Coefficient":
        error, low, high = (
            None if x is None else x * step for x in (self.error, self.low, self.high)
        )
        return Coefficient(self.value * step, error, low, high, self.p)


@dataclass(frozen=True)
class Test:
    """A χ² test or, with `residual_df`, the F test of `statistic` / `df`."""

    name: str
    statistic: float
    df: int
    residual_df: float | None = None

    @property
    def p(self) -> float:
        if self.residual_df:
            from scipy.special import fdtrc

            return float(fdtrc(self.df, self.residual_df, self.statistic / self.df))
        # The tail is a finite sum. Importing SciPy would add a fifth to a small table's wait.
        half = float(np.clip(self.statistic / 2, 1e-300, 1e300))
        powers = np.arange(self.df % 2 / 2, self.df / 2).tolist()
        terms = (math.exp(k * math.log(half) - half - math.lgamma(k + 1)) for k in powers)
        return min(sum(terms) + self.df % 2 * math.erfc(math.sqrt(half)), 1.0)


@dataclass(frozen=True, eq=False)
class Inference:
    """Standard errors, intervals and tests of one unpenalised fit.

    An `index` is a column of the whole design, and `k` counts the classes after the reference.
    `build` makes the design when it is needed, so that a session does not hold a copy of the data.
    `robust` errors are clustered by `data.groups`, if there are any.
    """

    build: Callable[[], Design]
    data: Dataset
    unpenalised: UnpenalisedFit
    robust: bool = False
    _profiles: dict[int, Coefficient] = field(default_factory=dict, init=False, repr=False)

    def design(self) -> Design:
        """The estimated columns."""
        return kept_columns(self.build(), self.unpenalised.estimated)

    def regressors(self) -> CentredDesign:
        return CentredDesign.of(self.design())

    @cached_property
    def positions(self) -> dict[int, int]:
        """Each estimated index's row of `theta`. An ordinal fit's later cuts count down from -2."""
        cuts = range(-2, -self.data.n_classes, -1) if self.unpenalised.ordinal else ()
        indices = [INTERCEPT, *self.unpenalised.estimated.tolist(), *cuts]
        return {index: row for row, index in enumerate(indices)}

    @property
    def width(self) -> int:
        return len(self.unpenalised.estimated) + 1

    @property
    def n_logits(self) -> int:
        return 1 if self.unpenalised.ordinal else self.data.n_classes - 1

    @cached_property
    def df(self) -> int | None:
        """Under clustering, the degrees of freedom of Student's t: the groups less 1."""
        clustered = self.robust and self.data.groups is not None
        return max(self.data.n_groups - 1, 1) if clustered else None

    @property
    def critical_value(self) -> float:
        """The half-width of a 95% interval, in units of `optimum.covariance`."""
        return student_95(self.df) if self.df else Z_95

    def places(self, indices: np.ndarray) -> np.ndarray:
        """Where these indices' coefficients, class by class, stand in a covariance."""
        rows = np.array([self.positions[s] for s in indices.tolist() if s in self.positions], int)
        return (rows + self.width * np.arange(self.n_logits)[:, None]).ravel()

    @cached_property
    def optimum(self) -> "Optimum":
        X, result, weights = self.regressors(), self.unpenalised.fit, self.data.row_weights
        intercepts = result.intercepts - self.unpenalised.intercept_shift
        theta = X.centred(result.coefficients[self.unpenalised.estimated], intercepts)
        logs = X.log_probabilities(theta)
        probabilities = np.exp(logs)
        prior: np.ndarray | float = 0.0
        if self.unpenalised.separation and self.unpenalised.ridge_stabilised:
            # The ridge is on one coefficient for each class, and these are their differences.
            coding = np.eye(self.n_logits) - 1 / self.data.n_classes
            prior = np.kron(coding, np.diag(np.r_[0, weak_ridge(X, self.unpenalised.separation)]))
        root = information_root(X, probabilities, weights, prior)
        covariance = sandwich = root @ root.T
        if self.robust:
            errors = family_for(self.data.n_classes).residuals(
                self.data.labels, probabilities, weights
            )
            groups = self.data.groups
            covariance = sandwich = root @ score_variance(X, errors, groups, root) @ root.T
            if groups is not None:
                left_out = jackknife_covariance(X, probabilities, weights, errors, groups, root)
                covariance = sandwich if left_out is None else left_out
        value = float(weights @ logs[np.arange(X.n_rows), self.data.labels])
        return Optimum(theta, X.to_own, value, root, covariance, sandwich)

    @cached_property
    def unbounded(self) -> np.ndarray:
        """Which rows of `theta` ordinary maximum likelihood could not estimate."""
        if self.unpenalised.separation is None:
            return np.zeros(len(self.positions), dtype=bool)
        unbounded = np.asarray(self.unpenalised.separation.unbounded.any(axis=1))
        unbounded[0] |= (unbounded & (self.optimum.to_own[0, : self.width] != 0)).any()
        return np.r_[unbounded, np.ones(len(self.positions) - self.width, dtype=bool)]

    @cached_property
    def _is_complete(self) -> bool:
        return self.unpenalised.separation is not None and self.unpenalised.separation.is_complete

    @property
    def profile_cost(self) -> float:
        """Roughly, the work of one profile interval. Complete separation takes many more steps."""
        cost = (self.data.n + 5 * self.width + 500) * self.width * (self.width + 30)
        return 4 * cost if self._is_complete else cost

    @cached_property
    def profiled(self) -> set[int]:
        """The rows of `theta` with profile intervals: all of a Firth fit, or those most in need."""
        if not self.unpenalised.firth or self.robust:
            return set()
        affordable = max(int(PROFILE_BUDGET / self.profile_cost), 1 if self._is_complete else 3)
        if affordable >= self.width:
            return set(range(self.width))
        rows = np.flatnonzero(self.unbounded)
        strength = (
            np.abs(self.optimum.theta[rows, 0]) / np.diag(self.optimum.covariance)[rows] ** 0.5
        )
        return set(rows[np.argsort(-strength * (rows > 0))][:affordable].tolist())

    def is_slow(self, index: int) -> bool:
        return self.positions.get(index) in self.profiled and self.profile_cost > QUICK_PROFILE

    def coefficient(self, index: int, k: int = 0) -> Coefficient:
        """Under separation, Wald's and robust intervals would mislead, so there may be none."""
        row = self.positions[index]
        found = self.wald(self.optimum.to_own[row], k)
        if row in self.profiled:
            if row not in self._profiles:
                test = self.test(np.array([index]))
                low, high = self.profile_interval(index)
                self._profiles[row] = replace(found, low=low, high=high, p=test.p if test else None)
            return self._profiles[row]
        return Coefficient(found.value) if self.unbounded[row] else found

    def of_class(self, k: int) -> slice:
        """Where the coefficients of one class stand in a covariance."""
        return slice(k * len(self.positions), (k + 1) * len(self.positions))

    def df_of(self, vector: np.ndarray, k: int) -> float | None:
        """The degrees of freedom of a combination's t, or None for a normal distribution."""
        return self.df

    def wald(self, vector: np.ndarray, k: int = 0) -> Coefficient:
        """A combination of the rows of `theta`, with Wald's interval and p-value."""
        optimum, own = self.optimum, self.of_class(k)
        value = float(vector @ optimum.theta[:, k])
        error = math.sqrt(max(vector @ optimum.reported[own, own] @ vector, 0))
        if not error:
            return Coefficient(value)
        scale = math.sqrt(max(vector @ optimum.covariance[own, own] @ vector, 0)) or error
        half, p = Z_95 * scale, math.erfc(abs(value) / scale / math.sqrt(2))
        if df := self.df_of(vector, k):
            half, p = student_95(df) * scale, Test("Wald", (value / scale) ** 2, 1, df).p
        return Coefficient(value, error, value - half, value + half, p)

    def profile_of(self, vector: np.ndarray) -> Coefficient:
        """A combination with its profile interval and likelihood-ratio p-value."""
        (likelihood, best), found = self._maximum, self.wald(vector)
        low, high = (likelihood.profile_bound(best, vector, z) for z in (-Z_95, Z_95))
        statistic = likelihood.ratio_statistic(best, vector[None])
        p = None if statistic is None else Test("likelihood-ratio", statistic, 1).p
        if low is None or high is None:
            return Coefficient(found.value, found.error, p=p)
        return Coefficient(found.value, found.error, low, high, p)

    def profile_interval(self, index: int) -> tuple[float | None, float | None]:
        likelihood, best = self._maximum
        contrast = self.optimum.to_own[self.positions[index]]
        bound = partial(likelihood.profile_bound, best, contrast)
        low, high = self.data.map_fits(bound, (-Z_95, Z_95))
        return (None, None) if low is None or high is None else (low, high)

    def test(self, indices: np.ndarray) -> Test | None:
        """Whether these indices' coefficients could all be 0, for every class."""
        places = self.places(indices)
        rows, optimum = places[places < self.width], self.optimum
        statistic: float | None
        if not len(rows):
            return None
        separating = set(rows[self.unbounded[rows]].tolist())
        if self.profiled.issuperset(rows.tolist()) or self.profiled & separating:
            likelihood, best = self._maximum
            name = "penalised likelihood-ratio"
            statistic = likelihood.ratio_statistic(best, optimum.to_own[rows])
        elif separating:
            return None
        elif self.robust or self.unpenalised.separation:
            name, covariance = "Wald", optimum.covariance[np.ix_(places, places)]
            statistic = wald_statistic(optimum.theta.T.ravel()[places], covariance)
        else:
            name, statistic = "likelihood-ratio", self._deviance_rise(rows, places)
        return None if statistic is None else Test(name, statistic, len(places), self.df)

    def _deviance_rise(self, rows: np.ndarray, places: np.ndarray) -> float:
        optimum, data = self.optimum, self.data
        # The fit without the rows starts where the quadratic model puts it.
        flat, covariance = optimum.theta.T.ravel(), optimum.covariance
        pull = np.linalg.solve(covariance[np.ix_(places, places)], flat[places])
        start = (flat - covariance[:, places] @ pull).reshape(self.n_logits, -1).T
        design, kept = self.design(), np.delete(np.arange(self.width - 1), rows - 1)
        coefficients, intercepts = CentredDesign.of(design).own(start)
        reduced = fit(
            design.take_columns(kept),
            data.labels,
            data.n_classes,
            weights=data.weights,
            settings=Settings(tolerance=1e-10),
            warm_start=(coefficients[kept], intercepts),
        )
        return max(2 * (optimum.log_likelihood + reduced.log_loss * data.row_weights.sum()), 0.0)

    @cached_property
    def _maximum(self) -> tuple[ProfileLikelihood, ProfilePoint]:
        data = self.data
        likelihood = ProfileLikelihood(
            self.regressors(), data.labels, data.row_weights, self.unpenalised.firth
        )
        best = likelihood.at(self.optimum.theta[:, 0])
        assert best is not None
        return likelihood, best


@dataclass(frozen=True, eq=False)
class Optimum:
    """`theta` is on centred columns. `root` is that of the inverse information, never robust.

    Intervals and tests use `covariance`. Standard errors come from `reported`, which differs only
    under clustering: it is R's vcovCL, and the other is the jackknife's.
    """

    theta: np.ndarray
    to_own: np.ndarray
    log_likelihood: float
    root: np.ndarray
    covariance: np.ndarray
    reported: np.ndarray
