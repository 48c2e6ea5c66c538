"""Unpenalised maximum likelihood. Drops aliased columns; under separation uses Firth's fit or a
weak ridge.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from logit_core import Design, Fit, Penalty, Progress, Settings, Status, fit, fit_ordinal
from logit_core.inference.firth import ProfileLikelihood, intercept_shift
from logit_core.inference.information import CentredDesign, redundant_columns
from logit_core.inference.separation import Separation, find_separation
from logit_core.ordinal.separation import find_ordinal_separation
from logit_lab.findings import Fix, InputError
from logit_lab.modelling.dataset import Dataset

# Checks, Firth's fit and intervals all factor a square matrix of this side.
MAX_TERMS = 500
MAX_COEFFICIENTS = 1_000
# Per standard deviation of a number, or per level: a normal prior with a spread of 3.2.
WEAK_RIDGE = 0.1

# Gets the fit's progress, or None during the work around it. True means stop.
OnProgress = Callable[[Progress | None], bool]


@dataclass(frozen=True, eq=False)
class UnpenalisedFit:
    """An unpenalised fit. `fit` has coefficients for every column: 0 where not `estimated`.

    `redundant` gives the columns that each dropped one follows from. `separation` counts only the
    estimated columns. Firth's own intercept is the fit's, less `intercept_shift`.
    """

    fit: Fit
    estimated: np.ndarray
    redundant: Mapping[int, np.ndarray] = field(default_factory=dict)
    separation: Separation | None = None
    firth: bool = False
    intercept_shift: float = 0.0
    ordinal: bool = False

    @property
    def ridge_stabilised(self) -> bool:
        """Whether a weak ridge holds the separating columns, as for three or more classes."""
        return self.separation is not None and not self.firth


def fit_unpenalised(
    design: Design,
    data: Dataset,
    candidates: np.ndarray,
    settings: Settings,
    on_progress: OnProgress = lambda _: False,
    ordinal: bool = False,
) -> UnpenalisedFit:
    """Fit the `candidates`: the design's columns but for reference levels, by priority."""
    estimated = np.sort(candidates)
    columns = kept_columns(design, estimated)
    if settings.solver != "auto":
        found = UnpenalisedFit(_maximise(columns, data, settings, on_progress), estimated)
        return _widened(found, design.n_columns)
    if is_too_wide(len(estimated), 2 if ordinal else data.n_classes):
        raise _too_wide(len(estimated), 2 if ordinal else data.n_classes)
    if not ordinal and not np.bincount(data.labels, minlength=data.n_classes).all():
        return _with_absent_classes(design, data, candidates, settings, on_progress)

    X = CentredDesign.of(columns)
    aliased = redundant_columns(X, np.searchsorted(estimated, candidates))
    redundant = {int(estimated[column]): estimated[sources] for column, sources in aliased.items()}
    if redundant:
        estimated = np.delete(estimated, list(aliased))
        X = CentredDesign.of(columns := kept_columns(design, estimated))
    result = _maximise(columns, data, settings, on_progress, ordinal)
    found = UnpenalisedFit(result, estimated, redundant, ordinal=ordinal)
    # A run that the user cut short stays as it is, and is reported as unfinished.
    cut_short = found.fit.status is Status.STOPPED or (
        found.fit.status is Status.OUT_OF_EPOCHS and settings.epochs is not None
    )
    if ordinal and not cut_short:
        if separation := find_ordinal_separation(columns, data.labels, result):
            penalty = Penalty(ridge=weak_ridge(X, separation))
            result = _maximise(columns, data, settings, lambda _: on_progress(None), True, penalty)
            found = replace(found, fit=result, separation=separation)
    elif not cut_short:
        theta = X.centred(found.fit.coefficients, found.fit.intercepts)
        if separation := find_separation(X, data.labels, theta):
            result, shift = _fit_separated(
                columns, data, separation, theta, settings.tolerance, on_progress
            )
            found = UnpenalisedFit(
                result, estimated, redundant, separation, data.n_classes == 2, shift
            )
    return _widened(found, design.n_columns)


def is_too_wide(n_terms: int, n_classes: int) -> bool:
    """Whether the information matrix would be too large to factor."""
    return n_terms > MAX_TERMS or n_terms * (n_classes - 1) > MAX_COEFFICIENTS


def _too_wide(n_terms: int, n_classes: int) -> InputError:
    limit = min(MAX_TERMS, MAX_COEFFICIENTS // (n_classes - 1))
    return InputError(
        f"These columns make {n_terms:,} terms (one for each number, category or word). A fit with "
        f"no penalty, which is what gives intervals and p-values, takes at most {limit:,}"
        f"{f' with {n_classes} classes' * (limit < MAX_TERMS)}. Use fewer columns, or a penalty.",
        Fix("Use a ridge penalty", {"penalty": "ridge"}),
    )


def kept_columns(design: Design, columns: np.ndarray) -> Design:
    """`columns` are sorted. With all of them, the design is not copied."""
    return design if len(columns) == design.n_columns else design.take_columns(columns)


def _maximise(
    design: Design,
    data: Dataset,
    settings: Settings,
    on_progress: OnProgress,
    ordinal: bool = False,
    penalty: Penalty = Penalty(),  # noqa: B008 (frozen)
) -> Fit:
    fitter = fit_ordinal if ordinal else fit
    return fitter(
        design,
        data.labels,
        data.n_classes,
        weights=data.weights,
        penalty=penalty,
        settings=settings,
        on_progress=on_progress,
    )


def _fit_separated(
    design: Design,
    data: Dataset,
    separation: Separation,
    runaway: np.ndarray,
    tolerance: float,
    on_progress: OnProgress,
) -> tuple[Fit, float]:
    """A weak ridge on the separating columns; for two classes, only as the start of Firth's fit."""
    X, weights = CentredDesign.of(design), data.row_weights
    result = fit(
        design,
        data.labels,
        data.n_classes,
        weights=data.weights,
        penalty=Penalty(ridge=weak_ridge(X, separation)),
        settings=Settings(tolerance=max(tolerance, 1e-8) if data.n_classes == 2 else tolerance),
        on_progress=lambda _: on_progress(None),
    )
    theta, shift = X.centred(result.coefficients, result.intercepts), 0.0
    if data.n_classes == 2:
        best = ProfileLikelihood(X, data.labels, weights).global_maximum(
            theta[:, 0],
            runaway[:, 0] if separation.is_complete else None,
            lambda: on_progress(None),
            # Beyond the default, the tolerance is for a mean over rows, as in the other fits.
            1e-13 if tolerance <= Settings().tolerance else 2 * tolerance * weights.sum(),
        )
        shift = intercept_shift(X.design.times(best.theta), data.labels, weights)
        theta = best.theta[:, None].copy()
        theta[0] += shift
        given = X.log_probabilities(theta)[np.arange(data.n), data.labels]
        status = Status.CONVERGED if best.converged else Status.OUT_OF_EPOCHS
        result = replace(result, status=status, log_loss=float(-weights @ given / weights.sum()))
    coefficients, intercepts = X.own(theta)
    return replace(result, coefficients=coefficients, intercepts=intercepts), shift


def weak_ridge(X: CentredDesign, separation: Separation) -> np.ndarray:
    """The ridge on each column: none unless it separates."""
    ones = np.ones(X.n_rows)
    means, squares = (
        x.transpose_times(ones)[1:] / X.n_rows for x in (X.design, X.design.squared())
    )
    is_indicator = np.isclose(np.abs(means), squares, rtol=1e-12, atol=0)
    variances = np.where(is_indicator, 1.0, squares - means**2)
    return WEAK_RIDGE * variances * separation.unbounded[1:].any(axis=1)


def _widened(found: UnpenalisedFit, width: int) -> UnpenalisedFit:
    """With zeros for the columns that were not estimated."""

    def widen(values: np.ndarray) -> np.ndarray:
        out = np.zeros((*values.shape[:-2], width, values.shape[-1]))
        out[..., found.estimated, :] = values
        return out

    history = found.fit.history
    if history.coefficients is not None:
        history = replace(history, coefficients=widen(history.coefficients))
    result = replace(found.fit, coefficients=widen(found.fit.coefficients), history=history)
    return replace(found, fit=result)


def _with_absent_classes(
    design: Design,
    data: Dataset,
    candidates: np.ndarray,
    settings: Settings,
    on_progress: OnProgress,
) -> UnpenalisedFit:
    """For a fold without some class, whose probability is then at most half a row's share."""
    present, labels = np.unique(data.labels, return_inverse=True)
    if len(present) > 1:
        seen = replace(data, labels=labels, n_classes=len(present))
        found = fit_unpenalised(design, seen, candidates, settings, on_progress)
    else:
        # An even split of two made-up rows on no column: a fit whose coefficients are all 0.
        even = Dataset({}, np.arange(2), 2, np.arange(2))
        found = fit_unpenalised(
            design.take_rows(np.zeros(2, dtype=int)), even, candidates[:0], settings
        )
    known = np.vstack([found.fit.intercepts, found.fit.coefficients])
    known = np.hstack([np.zeros_like(known)] * (known.shape[1] == 1) + [known])[:, : len(present)]
    theta = np.repeat(known.mean(axis=1, keepdims=True), data.n_classes, axis=1)
    theta[0] -= np.log(2 * data.n)
    theta[:, present] = known
    theta = (theta - theta[:, :1])[:, int(data.n_classes == 2) :]
    return replace(found, fit=replace(found.fit, coefficients=theta[1:], intercepts=theta[0]))
