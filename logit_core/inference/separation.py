"""Whether the likelihood has a maximum at all (Albert and Anderson, 1984).

It has none when some direction d raises, or leaves alone, every margin: a row's score for its own
class less its score for another. A fit that has run off along d shows which margins may be rising.
The others must stay put, which confines d to their null space. That is empty as a rule, and the
search within it is exact.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logit_core.families import Multinomial
from logit_core.inference.information import (
    REDUNDANT_SHARE,
    CentredDesign,
    information,
    sample_step,
)

# At the end of a fit, no separated margin leaves the wrong class anywhere near this likely.
_SUSPECT = 1e-3
# On standardised columns and along a direction of length 1, a smaller margin is rounding.
_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Separation:
    """Complete or quasi-complete separation: where the likelihood has no maximum."""

    ruled_out: np.ndarray  # (n, K): probabilities that can go to 0, at no cost to other rows
    unbounded: np.ndarray  # (p + 1, m): coefficients that the data put no finite value on

    @property
    def is_complete(self) -> bool:
        """Whether every row's other classes are all ruled out."""
        n, n_classes = self.ruled_out.shape
        return int(self.ruled_out.sum()) == n * (n_classes - 1)


def find_separation(X: CentredDesign, labels: np.ndarray, theta: np.ndarray) -> Separation | None:
    """The separation, if any. `theta` ended an unpenalised fit on these independent columns."""
    m = theta.shape[1]
    fitted_margins = _margins(X, labels, theta)
    suspect = fitted_margins > -np.log(_SUSPECT)
    if not suspect.any():
        return None
    if (fitted_margins > 0).sum() == X.n_rows * m:
        return Separation(fitted_margins > 0, np.ones(theta.shape, dtype=bool))
    sample = slice(None, None, sample_step(X.n_rows, theta.size))
    if not _null_space(X.take_rows(sample), ~suspect[sample], 1.0)[0].size:
        return None
    # Only a margin's sign matters, so extreme rows are shrunk to the size of the others.
    shrink = 1 / X.row_sizes
    free, scale = _null_space(X, ~suspect, shrink)
    if not free.size:
        return None

    def margins(direction: np.ndarray) -> np.ndarray:
        return _margins(X, labels, (free @ direction / scale).reshape(m, -1).T) * shrink[:, None]

    def gradient(some: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """Of the sum of the margins that `pairs` marks in some rows."""
        signs = -pairs.astype(float)
        signs[np.arange(len(some)), labels[some]] += pairs.sum(axis=1)
        signs *= shrink[some, None]
        return X.design.take_rows(some).transpose_times(signs[:, 1:]).T.ravel() / scale @ free

    ruled_out = np.zeros_like(suspect)
    # The fit's own direction is usually the answer. After it, the sum of the margins still in
    # doubt finds a direction whenever there is one, and a later one need not spare earlier gains.
    target, is_guess = (theta.T.ravel() * scale) @ free, True
    while length := np.linalg.norm(target):
        gained = _project_on_cone(target / length, margins, gradient, ruled_out) > 10 * _TOLERANCE
        if not (gained.any() or is_guess):
            break
        ruled_out |= gained
        doubtful = suspect & ~ruled_out
        some = np.flatnonzero(doubtful.any(axis=1))
        if not len(some):
            break
        target, is_guess = gradient(some, doubtful[some]), False
    if not ruled_out.any():
        return None
    free, _ = _null_space(X, ~ruled_out, shrink)
    return Separation(ruled_out, (np.linalg.norm(free, axis=1) > 1e-5).reshape(m, -1).T)


def _margins(X: CentredDesign, labels: np.ndarray, theta: np.ndarray) -> np.ndarray:
    scores = Multinomial(theta.shape[1] + 1).from_contrasts(X.design.times(theta))
    return scores[np.arange(X.n_rows), labels][:, None] - scores


def _null_space(
    X: CentredDesign, tied: np.ndarray, shrink: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """A basis, in units of 1 / scale, of the moves that keep each row's `tied` classes level."""
    weights = np.ones(X.n_rows) * shrink**2
    curvature = information(X, tied / tied.sum(axis=1, keepdims=True), weights)
    scale = np.sqrt(np.diag(curvature) / X.n_rows)
    if not scale.all():
        overall = np.sqrt(np.diag(X.design.gram(weights)) / X.n_rows)
        scale = np.where(scale > 0, scale, np.resize(overall + (overall == 0), len(scale)))
    values, vectors = np.linalg.eigh(curvature / scale / scale[:, None] / X.n_rows)
    return vectors[:, values < REDUNDANT_SHARE], scale


def _project_on_cone(
    target: np.ndarray,
    margins: Callable[[np.ndarray], np.ndarray],
    gradient: Callable[[np.ndarray, np.ndarray], np.ndarray],
    ignored: np.ndarray,
) -> np.ndarray:
    """The margins along the direction nearest to `target` in which none falls.

    Lawson and Hanson's non-negative least squares: falling margins push the target back.
    """
    normals, multipliers = np.empty((len(target), 0)), np.empty(0)
    for _ in range(10 * len(target) + 20):
        found = np.where(ignored, 0.0, margins(target + normals @ multipliers))
        row, other = np.unravel_index(found.argmin(), found.shape)
        if found[row, other] > -_TOLERANCE:
            return found
        pair = np.arange(found.shape[1])[None] == other
        normals = np.column_stack([normals, gradient(np.array([row]), pair)])
        multipliers = np.append(multipliers, 0.0)
        while ((wanted := np.linalg.lstsq(normals, -target)[0]) < 0).any():
            reach = np.where(
                wanted < 0, multipliers / np.maximum(multipliers - wanted, 1e-300), np.inf
            )
            kept = np.arange(len(multipliers)) != reach.argmin()
            normals, multipliers = (
                normals[:, kept],
                (multipliers + reach.min() * (wanted - multipliers))[kept],
            )
        multipliers = wanted
    return np.zeros(ignored.shape)
