"""The same scores within each value of a column, and the segments that are served worse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from logit_lab.columns import Labels, Numbers, parse, profile_columns
from logit_lab.columns.parsed import as_labels
from logit_lab.evaluation.decision import Decision
from logit_lab.evaluation.metrics import two_sided_p
from logit_lab.evaluation.scorecard import Scorecard
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.plan import exact_name
from logit_lab.reading import Table

MOST_SEGMENTS = 24
_BANDS = 4
# A segment is worse only by a margin that matters: in AUC, or in the share of expected events.
_LEAST_AUC_GAP, _LEAST_LEVEL_GAP = 0.03, 0.15
_FEWEST_OF_A_CLASS = 10

Fault = Literal["ranking", "too-low", "too-high"]


@dataclass(frozen=True, eq=False)
class Segment:
    """The rows with one value of a column. `faults` are beyond chance, after Bonferroni."""

    column: str
    value: str
    scores: Scorecard
    faults: tuple[Fault, ...] = ()


def segments_of(decision: Decision, columns: Sequence[str]) -> list[Segment]:
    """For any columns of the tested table, whether the model uses them or not."""
    evaluation, by_column = decision.evaluation, []
    for name in dict.fromkeys(exact_name(evaluation.table, name) for name in columns):
        codes, values = _bins(evaluation.table, name, evaluation.rows)
        rows = (np.flatnonzero(codes == code) for code in range(len(values)))
        found = zip(values, rows, strict=True)
        by_column.append(
            [Segment(name, v, Scorecard(decision.take(r))) for v, r in found if len(r)]
        )
    # Each segment has two tests.
    alpha = 0.05 / max(2 * sum(map(len, by_column)), 1)
    return [
        replace(segment, faults=_faults(segment, [s for s in peers if s is not segment], alpha))
        for peers in by_column
        for segment in peers
    ]


def _bins(table: Table, name: str, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each row's segment, and their names: labels, months, years or quartiles, then blanks."""
    profile = profile_columns(table)[name]
    if profile.format.kind == "text":
        raise InputError(f"{quoted(name)} holds free text, which does not split rows into groups.")
    column = parse(table, profile.format)
    if isinstance(column, Numbers) and (profile.n_distinct > 12 or profile.format.kind == "date"):
        values = column.values[rows]
        known = ~np.isnan(values)
        codes, names = (_periods if profile.format.kind == "date" else _bands)(values[known])
        everyone = np.full(len(rows), len(names))
        everyone[known] = codes
        return everyone, [*names, "(blank)"]
    labels = column if isinstance(column, Labels) else as_labels(table, profile.format)
    counts = np.bincount(labels.codes[rows] + 1, minlength=len(labels.keys) + 1)[1:]
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_SEGMENTS])
    lookup = np.r_[np.full(len(counts), len(kept)), len(kept) + 1]
    lookup[kept] = np.arange(len(kept))
    return lookup[labels.codes[rows]], [*(labels.labels[i] for i in kept), "(other)", "(blank)"]


def _periods(days: np.ndarray) -> tuple[np.ndarray, list[str]]:
    dates = np.floor(days).astype("datetime64[D]")
    for unit in "MY":
        periods, codes = np.unique(dates.astype(f"datetime64[{unit}]"), return_inverse=True)
        if len(periods) <= MOST_SEGMENTS:
            return codes, list(map(str, periods))
    decades, codes = np.unique((periods.astype(int)[codes] + 1970) // 10, return_inverse=True)
    return codes, [f"{decade}0s" for decade in decades]


def _bands(values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    if not len(values):
        return np.zeros(0, int), []
    edges = np.unique(np.quantile(values, np.arange(1, _BANDS) / _BANDS, method="lower"))
    texts = [f"{edge:,.10g}" for edge in edges]
    middle = (f"over {low}, up to {high}" for low, high in pairwise(texts))
    return np.searchsorted(edges, values), [f"up to {texts[0]}", *middle, f"over {texts[-1]}"]


def _faults(segment: Segment, others: list[Segment], alpha: float) -> tuple[Fault, ...]:
    """Against the other segments, since within any of them a telling column no longer helps."""
    faults: list[Fault] = []
    if (
        (gap := _gap(segment, others, _auc))
        and gap[0] < -_LEAST_AUC_GAP
        and two_sided_p(*gap) < alpha
    ):
        faults.append("ranking")
    if segment.scores.is_binary and (gap := _gap(segment, others, _level)):
        evaluation = segment.scores.evaluation
        expected = segment.scores.calibrations[1].expected / evaluation.totals.sum()
        own = (_level(segment) or gap)[0]
        # It must be off itself, and further off than the others in that direction.
        matters = min(abs(own), abs(gap[0])) > _LEAST_LEVEL_GAP * min(expected, 1 - expected)
        if matters and own * gap[0] > 0 and two_sided_p(*gap) < alpha:
            faults.append("too-low" if own > 0 else "too-high")
    return tuple(faults)


def _gap(
    segment: Segment,
    others: list[Segment],
    measure: Callable[[Segment], tuple[float, float] | None],
) -> tuple[float, float] | None:
    """A measure less its mean over the other segments, and the variance of that."""
    found = [
        (*m, other.scores.evaluation.totals.sum()) for other in others if (m := measure(other))
    ]
    if not found or (own := measure(segment)) is None:
        return None
    values, variances, sizes = np.array(found).T
    shares = sizes / sizes.sum()
    return own[0] - float(shares @ values), own[1] + float(shares**2 @ variances)


def _auc(segment: Segment) -> tuple[float, float] | None:
    evaluation = segment.scores.evaluation
    if np.sort(np.bincount(evaluation.labels, minlength=2))[-2] < _FEWEST_OF_A_CLASS:
        return None
    value, influence, _ = evaluation.auc_influence
    return value, evaluation.uncertainty.variance(influence, sensitivity=1)


def _level(segment: Segment) -> tuple[float, float] | None:
    """Observed less expected, as a rate. Its variance is at least that if the model were right."""
    evaluation = segment.scores.evaluation
    shares, chances = evaluation.weights / evaluation.totals.sum(), evaluation.probabilities[:, 1]
    errors, spread = evaluation.labels - chances, chances * (1 - chances)
    if spread.sum() < _FEWEST_OF_A_CLASS / 2:
        return None
    value = float(shares @ errors)
    return value, max(
        evaluation.uncertainty.variance(shares * (errors - value)), shares**2 @ spread
    )
