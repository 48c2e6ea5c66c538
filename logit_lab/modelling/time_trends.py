"""Date columns that mark when a row was recorded, and whether the outcome drifts over them."""

import re
from dataclasses import dataclass

import numpy as np

from logit_lab.columns import Numbers, parse
from logit_lab.columns.headings import suggests
from logit_lab.features.sample import sample_rows
from logit_lab.modelling.working_model import (
    SCREEN_ROWS,
    WorkingModel,
    normal_score,
    residuals_of,
    strongest,
)

_PERIODS = 8
_MOST_SLOPES = 5
# One-sided z scores, for the outcome's level and for the best of several slopes.
_CLEAR_LEVEL, _CLEAR_SLOPE = 3.0, 3.6
_LIFETIME_DAYS = 25 * 365
_FEWEST_ROWS = 100
# Over fewer years than this, taking out the seasons would take out much of any drift.
_SEASONS_FROM_DAYS = 2.5 * 365
_START = re.compile(
    r"\b(sign(ed)? ?up|join(ed|ing)?|hired?|start(ed)?|since|opened|regist\w+|enrol\w+|tenure)\b"
)


@dataclass(frozen=True)
class Clock:
    """A date column that may mark the time of each row. Above 0, `drift` is beyond chance."""

    column: str
    drift: float


def find_clocks(working: WorkingModel, groups: np.ndarray | None) -> list[Clock]:
    """The date columns that are no age or tenure, with the clearest drift first."""
    clocks, n = [], working.table.n_rows
    for name, profile in working.profiles.items():
        if profile.format.kind != "date" or suggests(name, "birth"):
            continue
        dates = parse(working.table, profile.format)
        assert isinstance(dates, Numbers)
        rows = sample_rows(n, SCREEN_ROWS)
        rows = rows[working.labels[rows] >= 0]
        # A date that is often blank is that of an event, such as a cancellation.
        if np.isnan(dates.values[rows]).sum() > 0.1 * len(rows) or not len(rows):
            continue
        rows = rows[~np.isnan(dates.values[rows])]
        days = dates.values[rows]
        in_order = abs(np.sign(np.diff(days)).sum()) > 0.8 * np.count_nonzero(np.diff(days))
        if np.ptp(days) > _LIFETIME_DAYS and not in_order:
            continue
        drift, wander = _drift(working, rows, days, None if groups is None else groups[rows])
        # A steady trend may be a tenure's effect or a drift, so the heading breaks the tie.
        words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
        if wander > 0 or not _START.search(words):
            clocks.append(Clock(name, drift))
    return sorted(clocks, key=lambda clock: -clock.drift)


def _drift(
    working: WorkingModel, rows: np.ndarray, days: np.ndarray, groups: np.ndarray | None
) -> tuple[float, float]:
    """How far score tests of constant coefficients pass their bars: all, and beyond a cubic."""
    edges = np.quantile(days, np.arange(1, _PERIODS) / _PERIODS, method="lower")
    periods = np.unique(np.searchsorted(edges, days), return_inverse=True)[1]
    if len(rows) < _FEWEST_ROWS or not periods.any():
        return -np.inf, -np.inf
    outcomes, (features, _) = working.outcomes(rows), working.features(rows, without="")
    basis = strongest(features, outcomes, len(rows) // 20)
    if np.ptp(days) > _SEASONS_FROM_DAYS:
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12
        seasons = months == np.arange(12)[:, None]
        basis = np.vstack([basis, seasons - seasons.mean(axis=1, keepdims=True)])
    residuals = residuals_of(outcomes, basis)
    trend = np.vander((days - days.mean()) / days.std(), 4)[:, :3].T
    untrended = residuals_of(
        outcomes, np.vstack([basis, trend - trend.mean(axis=1, keepdims=True)])
    )
    # Orthonormal contrasts between the periods, of which the first is the linear trend.
    contrasts = np.linalg.qr(np.vander(np.linspace(-1, 1, periods.max() + 1), increasing=True))[0]
    contrasts = contrasts[periods, 1:].T
    contrasts -= contrasts.mean(axis=1, keepdims=True)
    slopes = [
        residuals[0] * x
        for x in (outcomes[0] - residuals[0], *strongest(features, outcomes, _MOST_SLOPES))
    ]

    def z(score: np.ndarray) -> float:
        """The larger of the test for a linear trend and that for any difference."""
        parts = contrasts * score
        if groups is not None:
            parts = np.array([np.bincount(groups, part) for part in parts])
        parts /= np.sqrt(np.square(parts).sum(axis=1, keepdims=True)) + 1e-100
        root = np.linalg.cholesky(parts @ parts.T + 1e-6 * np.eye(len(parts)))
        squares = np.linalg.solve(root, parts.sum(axis=1)) ** 2
        return float(max(normal_score(squares[0], 1), normal_score(squares.sum(), len(squares))))

    level_bar = _CLEAR_LEVEL + 0.1 * len(residuals)
    drift = max(max(map(z, residuals)) - level_bar, max(map(z, slopes)) - _CLEAR_SLOPE)
    return drift, max(map(z, untrended)) - level_bar
