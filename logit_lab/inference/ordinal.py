"""Standard errors and tests of a proportional-odds fit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_core import Design, fit_ordinal
from logit_core.inference.information import inverse_root
from logit_core.ordinal.likelihood import OrdinalLikelihood, centre_columns
from logit_lab.inference.coefficients import Inference, Optimum
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.unpenalised import UnpenalisedFit, weak_ridge

# With more groups for each coefficient the sandwich is as good, and far quicker.
_JACKKNIFE_GROUPS = 20
_MOST_JACKKNIFED = 1_000


def inference_for(
    build: Callable[[], Design], data: Dataset, unpenalised: UnpenalisedFit, robust: bool = False
) -> Inference:
    """The inference that suits a fit's family."""
    kind = OrdinalInference if unpenalised.ordinal else Inference
    return kind(build, data, unpenalised, robust)


@dataclass(frozen=True, eq=False)
class OrdinalInference(Inference):
    """`theta` is one column: the first cut's intercept, the slopes, then the other intercepts."""

    @cached_property
    def optimum(self) -> Optimum:
        data, result, p = self.data, self.unpenalised.fit, self.width - 1
        design, centre = centre_columns(self.design(), data.row_weights)
        slopes = result.coefficients[self.unpenalised.estimated, 0]
        theta = np.r_[slopes, result.intercepts + centre @ slopes]
        likelihood = OrdinalLikelihood(design, data.labels, data.n_classes, data.row_weights)
        point = likelihood.at(theta)
        ridge = np.zeros(len(theta))
        if separation := self.unpenalised.separation:
            ridge[:p] = weak_ridge(self.regressors(), separation)
        curvature = likelihood.hessian(point) + np.diag(ridge)
        root = likelihood.extreme_root(point, curvature, ridge)
        root = inverse_root(curvature) if root is None else root
        covariance = sandwich = root @ root.T
        if self.robust:
            sums = likelihood.row_scores(point, slice(None))
            if data.groups is not None:
                groups = np.unique(data.groups, return_inverse=True)[1]
                sums = np.column_stack([np.bincount(groups, column) for column in sums.T])
            steps = sums @ covariance
            covariance = sandwich = steps.T @ steps * len(sums) / max(len(sums) - 1, 1)
            few = min(_JACKKNIFE_GROUPS * len(theta), _MOST_JACKKNIFED)
            if data.groups is not None and len(sums) <= few:
                covariance = _jackknife(design, data, groups, theta, root, sums)
        order = np.r_[p, 0:p, p + 1 : len(theta)]
        to_own = np.eye(len(theta))
        to_own[p:, :p] = -centre
        both = np.ix_(order, order)
        reported = sandwich[both]
        covariance = reported if covariance is sandwich else covariance[both]
        return Optimum(
            theta[order, None], to_own[both], -point.loss, root[order], covariance, reported
        )

    def _deviance_rise(self, rows: np.ndarray, places: np.ndarray) -> float:
        data, result = self.data, self.unpenalised.fit
        kept = np.delete(np.arange(self.width - 1), rows - 1)
        start = result.coefficients[self.unpenalised.estimated[kept]], result.intercepts
        design = self.design().take_columns(kept)
        reduced = fit_ordinal(
            design, data.labels, data.n_classes, weights=data.weights, warm_start=start
        )
        rise = self.optimum.log_likelihood + reduced.log_loss * data.row_weights.sum()
        return max(2 * rise, 0.0)


def _jackknife(
    design: Design,
    data: Dataset,
    groups: np.ndarray,
    theta: np.ndarray,
    root: np.ndarray,
    sums: np.ndarray,
) -> np.ndarray:
    """CR3: one Newton step without each group, where the whole information is the identity."""
    steps, by_group = [], np.split(np.argsort(groups), np.bincount(groups).cumsum()[:-1])
    for rows, score in zip(by_group, sums @ root, strict=True):
        own = OrdinalLikelihood(
            design.take_rows(rows), data.labels[rows], data.n_classes, data.row_weights[rows]
        )
        rest = np.eye(len(theta)) - root.T @ own.hessian(own.at(theta)) @ root
        # What one group alone determines cannot move without it.
        values, vectors = np.linalg.eigh(rest)
        steps.append(root @ vectors @ (score @ vectors / np.where(values > 1e-6, values, np.inf)))
    return np.transpose(steps) @ steps * (len(steps) - 1) / len(steps)
