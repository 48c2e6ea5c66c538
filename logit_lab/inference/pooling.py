"""Rubin's (1987) rules: one set of estimates, intervals and tests from several imputations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_core.inference.information import wald_statistic
from logit_lab.inference.coefficients import Inference, Optimum, Test


@dataclass(frozen=True, eq=False)
class PooledInference(Inference):
    """The pooled inference of its `parts`. `build` and `data` are those of the first."""

    parts: tuple[Inference, ...] = ()

    @classmethod
    def of(cls, parts: list[Inference]) -> "PooledInference":
        """Pool fits that estimate the same columns."""
        first = parts[0]
        worst = next((part for part in parts if part.unpenalised.separation), first)
        return cls(first.build, first.data, worst.unpenalised, first.robust, tuple(parts))

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The mean estimate; the two within variances; and (1 + 1/m) × the between variance."""
        first, m = self.parts[0].optimum, len(self.parts)
        estimates, within, reported = [], 0.0, 0.0
        for optimum in (part.optimum for part in self.parts):
            # Each fit centres its columns in its own way.
            move = np.kron(np.eye(self.n_logits), np.linalg.solve(first.to_own, optimum.to_own))
            estimates.append(move @ optimum.theta.T.ravel())
            within = within + move @ optimum.covariance @ move.T / m
            reported = reported + move @ optimum.reported @ move.T / m
        between = (1 + 1 / m) * np.atleast_2d(np.cov(np.transpose(estimates)))
        return np.mean(estimates, axis=0), np.asarray(within), np.asarray(reported), between

    @cached_property
    def optimum(self) -> Optimum:
        first, (mean, within, reported, between) = self.parts[0].optimum, self._moments
        total = within + between
        return Optimum(
            mean.reshape(self.n_logits, -1).T,
            first.to_own,
            float(np.mean([part.optimum.log_likelihood for part in self.parts])),
            first.root,
            total,
            total if first.reported is first.covariance else reported + between,
        )

    @cached_property
    def unbounded(self) -> np.ndarray:
        return np.any([part.unbounded for part in self.parts], axis=0)

    @cached_property
    def profiled(self) -> set[int]:
        """None: profile likelihoods do not pool."""
        return set()

    def _share_between(self, vector: np.ndarray, k: int) -> float:
        own = self.of_class(k)
        within, between = (vector @ self._moments[i][own, own] @ vector for i in (1, 3))
        return float(max(between, 0) / (within + between))

    def _barnard_rubin(self, share: float, large_sample_df: float) -> float:
        """Barnard and Rubin's (1999) degrees of freedom, which never pass the complete data's."""
        complete = self.df or max(self.data.n - self.optimum.theta.size, 1)
        observed = (complete + 1) / (complete + 3) * complete * (1 - share)
        return max(1 / (1 / large_sample_df + 1 / max(observed, 1e-9)), 1.0)

    def df_of(self, vector: np.ndarray, k: int) -> float:
        share = max(self._share_between(vector, k), 1e-9)
        return self._barnard_rubin(share, (len(self.parts) - 1) / share**2)

    def missing_information(self, vector: np.ndarray, k: int = 0) -> float:
        """The fraction of missing information of a combination of the rows of `theta`."""
        share = self._share_between(vector, k)
        return share + (1 - share) * 2 / (self.df_of(vector, k) + 3)

    def test(self, indices: np.ndarray) -> Test | None:
        """The D1 test (Li, Raghunathan and Rubin, 1991), with Barnard and Rubin's correction."""
        places = self.places(indices)
        if not len(places) or self.unbounded[places[places < self.width]].any():
            return None
        mean, within, _, between = self._moments
        own, size = np.ix_(places, places), len(places)
        if (statistic := wald_statistic(mean[places], within[own])) is None:
            return None
        scale = np.outer(*[np.diag(within[own]) ** 0.5] * 2)
        rise = np.trace(np.linalg.solve(within[own] / scale, between[own] / scale)) / size
        rise, t = max(float(rise), 1e-9), size * (len(self.parts) - 1)
        if t > 4 and size > 1:
            df = 4 + (t - 4) * (1 + (1 - 2 / t) / rise) ** 2
        else:
            df = t * (1 + 1 / size) * (1 + 1 / rise) ** 2 / 2
        df = self._barnard_rubin(rise / (1 + rise), df)
        return Test("pooled Wald (D1)", statistic / (1 + rise), size, df)
