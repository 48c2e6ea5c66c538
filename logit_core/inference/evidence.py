"""Ridge strengths and new terms, judged by Laplace's approximation to the evidence.

A ridge is a normal prior on the coefficients, and the evidence is how well that prior predicts the
rows one after another. So it measures held-out loss with no inner folds (MacKay 1992). Each class
is treated with the others held fixed, which is exact for two classes.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from logit_core.families import family_of_scores

# Coefficients' worth of belief that pulls a group's variance to 1, and a term's to its group's.
GROUP_PRIOR = 1.5
TERM_PRIOR = 12.0
# Single-precision curvature is good to 1e-6 of its size; a weaker ridge would be lost in that.
_WEAKEST = 1e-5
_VARIANCES = np.geomspace(1e-3, 10, 13)
# A candidate whose log Bayes factor is this far short is not looked at again.
_HOPELESS = 3.0
_CHUNK_CELLS = 200_000


class Evidence:
    """Laplace's approximation at a fit. `columns` (p, n): float32, centred, in prior units."""

    def __init__(
        self,
        columns: np.ndarray,
        coefficients: np.ndarray,
        ridge: np.ndarray,
        scores: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        self.coefficients, self.ridge = coefficients.T, ridge
        self._scores, self._labels, self._weights = scores, labels, weights
        self._columns = np.vstack([columns, np.ones_like(columns, shape=(1, len(labels)))])
        family = self._family = family_of_scores(scores)
        fitted, first = family.probabilities(scores), family.n_classes - family.n_scores
        residuals = family.residuals(labels, fitted, weights, first)
        self.residuals = np.ascontiguousarray(residuals.T, np.float32)
        curvature = [
            family.curvature(fitted, weights, a, a) for a in range(first, family.n_classes)
        ]
        self.curvature = (np.array(curvature) + 1e-12).astype(np.float32)
        # K columns of scores carry only K - 1 columns of information.
        self.rank_share = (family.n_classes - 1) / family.n_scores
        self._gram = self._information(self._columns)
        self._floor = _WEAKEST * self._gram[:, -1, -1].max()

    def _information(self, columns: np.ndarray) -> np.ndarray:
        if len(self.curvature) < max(len(columns), 4):
            rooted = (columns * np.sqrt(weights) for weights in self.curvature)
            return np.array([part @ part.T for part in rooted], dtype=float)
        a, b = np.triu_indices(len(columns))
        out = np.empty((len(self.curvature), len(columns), len(columns)))
        out[:, a, b] = out[:, b, a] = self._of_products(columns, a, columns, b)
        return out

    def _between(self, few: np.ndarray, many: np.ndarray) -> np.ndarray:
        """Each class's information (k, few, many) between two sets of columns."""
        if len(self.curvature) <= len(many):
            return np.array([(few * w) @ many.T for w in self.curvature], dtype=float)
        a, b = np.indices((len(few), len(many))).reshape(2, -1)
        return self._of_products(few, a, many, b).reshape(-1, len(few), len(many))

    def _of_products(
        self, left: np.ndarray, a: np.ndarray, right: np.ndarray, b: np.ndarray
    ) -> np.ndarray:
        """The information (k, pairs) of each pair `left[a]`, `right[b]`.

        Each product is made once for all classes, which saves a quarter with 100 of them.
        """
        size = max(_CHUNK_CELLS // len(a), 64)
        out = np.zeros((len(self.curvature), len(a)))
        for rows in (slice(at, at + size) for at in range(0, left.shape[1], size)):
            out += self.curvature[:, rows] @ (left[a, rows] * right[b, rows]).T
        return out

    def _covariance(self, ridge: np.ndarray) -> np.ndarray:
        return np.linalg.inv(self._gram + np.diag(np.r_[np.maximum(ridge, self._floor), 1e-6]))

    @cached_property
    def covariance(self) -> np.ndarray:
        return self._covariance(self.ridge)

    def better_ridge(
        self, terms: np.ndarray, groups: np.ndarray, beliefs: np.ndarray, rounds: int = 4
    ) -> np.ndarray:
        """Each term's strength by MacKay's rule, given each column's term and term's group.

        `beliefs` are the coefficients' worth of pull on each term's variance toward its group's.
        """
        ridge, covariance = self.ridge, self.covariance
        for round in range(rounds):
            covariance = self._covariance(ridge) if round else covariance
            slopes = covariance[:, :-1, :-1]
            updated = self.coefficients - np.matvec(
                slopes, (ridge - self.ridge) * self.coefficients
            )
            determined = np.maximum(1 - ridge * slopes.diagonal(axis1=1, axis2=2), 0)
            count = np.bincount(terms, determined.sum(axis=0)) * self.rank_share
            size = np.bincount(terms, (updated**2).sum(axis=0))
            counts, sizes = np.bincount(groups, count) + 1e-9, np.bincount(groups, size) + 1e-9
            variance = (sizes / counts) ** (counts / (counts + GROUP_PRIOR))
            strengths = (count + beliefs) / (size + beliefs * variance[groups])
            ridge = np.maximum(strengths, self._floor)[terms]
        return np.maximum(strengths, self._floor)

    @cached_property
    def loo_losses(self) -> np.ndarray:
        """Each row's weighted log-loss had it been left out, to one Newton step."""
        columns, covariances = self._columns, self.covariance.astype(np.float32)
        variance = np.array([np.einsum("pn,pn->n", c @ columns, columns) for c in covariances])
        leverage = variance * self.curvature
        shift = self.rank_share * variance * self.residuals / np.maximum(1 - leverage, 0.01)
        log_fitted = self._family.log_probabilities(self._scores - shift.T)
        return -self._weights * log_fitted[np.arange(len(self._labels)), self._labels]

    def screening_score(self, block: np.ndarray) -> float:
        """A quick lower estimate of a block's log Bayes factor, blind to the columns in the fit."""
        return self._bayes_factor(self._information(block), self.residuals @ block.T)[0]

    def forward_select(
        self, blocks: Sequence[np.ndarray], thresholds: np.ndarray
    ) -> Iterator[tuple[int, float]]:
        """Blocks of columns whose log Bayes factor passes a threshold, each given those before it.

        Yields a block's position and the ridge strength that suits it, best first.
        """
        candidates = np.vstack(blocks)
        ends = np.cumsum([len(block) for block in blocks])
        waiting = {i: slice(end - len(blocks[i]), end) for i, end in enumerate(ends)}
        shared = self._between(self._columns, candidates).mT
        information = -shared @ self.covariance @ shared.mT
        # The information between two blocks is needed only once one of them is chosen.
        for i, span in waiting.items():
            information[:, span, span] += self._information(blocks[i])
        gradient = (self.residuals @ candidates.T).astype(float)
        while waiting:
            factors = {
                i: self._bayes_factor(information[:, span, span], gradient[:, span])
                for i, span in waiting.items()
            }
            best = max(factors, key=lambda i: factors[i][0] - thresholds[i])
            factor, ridge = factors[best]
            if factor < thresholds[best]:
                return
            yield best, ridge
            span = waiting.pop(best)
            waiting = {
                i: s for i, s in waiting.items() if factors[i][0] > thresholds[i] - _HOPELESS
            }
            between = self._between(blocks[best], candidates)
            between[:, :, span] = 0
            information[:, span] += between
            own = information[:, span, span] + ridge * np.eye(len(blocks[best]))
            explained = np.linalg.solve(own, information[:, span]).mT
            gradient -= np.matvec(explained, gradient[:, span])
            information -= explained @ information[:, span]

    def backward_select(self, spans: Sequence[slice], threshold: float) -> Iterator[int]:
        """Spans of the fit's columns whose log Bayes factor is short of a threshold, worst first.

        Each is judged by the Savage-Dickey ratio, with those before it taken out.
        """
        waiting, ridge = dict(enumerate(spans)), np.maximum(self.ridge, self._floor)
        means, covariance = self.coefficients, self.covariance[:, :-1, :-1]

        def factor(i: int) -> float:
            own, block = means[:, spans[i], None], covariance[:, spans[i], spans[i]]
            distance = np.vdot(own, np.linalg.solve(block, own))
            narrowing = np.linalg.slogdet(block * ridge[spans[i]])[1].sum()
            return float(distance + self.rank_share * narrowing) / 2

        while waiting and factor(worst := min(waiting, key=factor)) < threshold:
            yield worst
            span = waiting.pop(worst)
            explained = np.linalg.solve(covariance[:, span, span], covariance[:, span]).mT
            means = means - np.matvec(explained, means[:, span])
            covariance = covariance - explained @ covariance[:, span]

    def _bayes_factor(self, information: np.ndarray, gradient: np.ndarray) -> tuple[float, float]:
        """The score test's log Bayes factor at the best prior variance, and that prior's ridge."""
        sizes, directions = np.linalg.eigh(information)
        variances = _VARIANCES[:, None, None]
        growth = 1 + variances * np.maximum(sizes, self._floor)
        gains = np.vecmat(gradient, directions) ** 2 * variances / growth - np.log(growth)
        factors = 0.5 * self.rank_share * gains.sum(axis=(1, 2))
        return float(factors.max()), float(1 / _VARIANCES[factors.argmax()])
