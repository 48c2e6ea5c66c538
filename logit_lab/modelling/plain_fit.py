"""The fit with no penalty, on the columns that the data can tell apart."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from logit_core import Design, Fit, Progress, Settings, fit
from logit_lab.modelling.dataset import Dataset


@dataclass(frozen=True)
class PlainFit:
    """`fit` predicts, and has a row of coefficients for every column: 0 where not `estimated`."""

    fit: Fit
    estimated: np.ndarray
    firth: bool = False


def plain_fit(
    design: Design,
    data: Dataset,
    candidates: np.ndarray,
    settings: Settings,
    on_progress: Callable[[Progress], bool],
) -> PlainFit:
    """`candidates` are the design's columns but for reference levels, the first to keep first."""
    estimated = np.sort(candidates)
    result = fit(
        design.take_columns(estimated),
        data.labels,
        data.n_classes,
        weights=data.weights,
        settings=settings,
        on_progress=on_progress,
    )
    coefficients = np.zeros((design.n_columns, result.coefficients.shape[1]))
    coefficients[estimated] = result.coefficients
    return PlainFit(replace(result, coefficients=coefficients), estimated)
