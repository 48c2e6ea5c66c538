"""One column's distribution, and the outcome's crude rate along it, before any model."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from logit_lab.columns import ColumnFormat, Labels, Numbers
from logit_lab.columns.parsed import as_numbers, tally
from logit_lab.columns.parsing import parse_rows
from logit_lab.columns.typed import as_typed
from logit_lab.features.sample import sampled
from logit_lab.findings import date_text
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.working_model import normal_score
from logit_lab.reading import Table

BLANK, OTHERS = "(blank)", "(all others)"
MOST_CLASSES = 4
# A rate from fewer cases than this is not drawn.
FEWEST_CASES = 5
# One-sided z, for the best of two tests.
_CLEAR = 2.1


@dataclass(frozen=True, eq=False)
class Cases:
    """For each of some `rows`, its cases with a known outcome, and those of the largest classes."""

    rows: np.ndarray
    classes: tuple[int, ...]
    totals: np.ndarray
    hits: np.ndarray  # (classes, rows)
    are_counts: bool = True  # not sampling weights


@dataclass(frozen=True, eq=False)
class Distribution:
    """A column's bins. The first `n_ordered` lie on a scale; a blank or pooled bin comes last."""

    labels: list[str]
    n_ordered: int
    is_quantity: bool
    edges: list[str]  # between a quantity's bins, unless each holds one value
    counts: np.ndarray
    totals: np.ndarray
    hits: np.ndarray  # (classes, bins)
    overall: np.ndarray  # each class's rate in all rows

    @property
    def rates(self) -> np.ndarray:
        """(classes, bins), with NaN where a bin has too few cases."""
        return self.hits / np.where(self.totals >= FEWEST_CASES, self.totals, np.nan)

    @property
    def intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's 95% limits of the rates."""
        p, shrink = self.rates, 1.96**2 / np.maximum(self.totals, 1)
        half = np.sqrt(shrink * p * (1 - p) + shrink**2 / 4)
        return (p + shrink / 2 - half) / (1 + shrink), (p + shrink / 2 + half) / (1 + shrink)

    @property
    def varies(self) -> bool:
        """Whether a rate differs beyond chance, by Pearson's χ² or Cochran and Armitage's trend."""
        shown = self.totals >= FEWEST_CASES
        n, bar = self.totals[shown], _CLEAR + 0.15 * (len(self.hits) - 1)
        place = np.flatnonzero(shown).clip(max=max(self.n_ordered - 1, 0))
        for hits, p in zip(self.hits[:, shown], self.overall, strict=True):
            if len(n) < 2 or not 0 < p < 1:
                continue
            excess, centred = hits - n * p, place - n @ place / n.sum()
            # Yates's correction, as a rare class leaves small bins with less than one case.
            chi_square = (np.maximum(abs(excess) - 0.5, 0) ** 2 / n).sum() / (p * (1 - p))
            trend = (excess @ centred) ** 2 / (p * (1 - p) * (n @ centred**2) + 1e-12)
            if max(normal_score(chi_square, len(n) - 1), normal_score(trend, 1)) > bar:
                return True
        return False


def cases_of(table: Table, plan: Plan | None, rows: np.ndarray) -> Cases:
    """The outcome in some rows, weighted as in training. With no plan, there are no classes."""
    if plan is None:
        return Cases(rows, (), np.zeros(len(rows)), np.zeros((0, len(rows))))
    if plan.outcome.trials is not None:
        counts = plan.outcome.counts(table)[rows].astype(float)
        return Cases(rows, (1,), counts.sum(axis=1), counts[None, :, 1])
    labels, n_classes = plan.outcome.codes(table)[rows], len(plan.outcome.classes)
    largest = np.argsort(-tally(labels, n_classes), kind="stable")[:MOST_CLASSES]
    classes = (1,) if n_classes == 2 else tuple(sorted(largest.tolist()))
    totals, sampling = (labels >= 0).astype(float), plan.sampling
    if sampling.weights:
        totals *= np.nan_to_num(as_numbers(table, sampling.weights).values[rows], posinf=0).clip(0)
        if not sampling.are_counts and totals.any():
            totals *= totals.sum() / (totals @ totals)  # to Kish's effective sample size
    hits = (labels == np.array(classes)[:, None]) * totals
    return Cases(rows, classes, totals, hits, sampling.are_counts or not sampling.weights)


def distribution(
    table: Table, format: ColumnFormat, cases: Cases, most: int = 12
) -> Distribution | None:
    """A column in about `most` bins or fewer. None for IDs and free text."""
    if format.kind in ("id", "text"):
        return None
    column = parse_rows(table, format, cases.rows)
    weights = np.vstack([cases.totals, cases.hits])
    edges: list[str] = []
    if isinstance(column, Numbers):
        most = min(most, 6 if len(cases.rows) < 500 else 12)
        codes, labels, edges = _quantity_bins(column.values, format, most)
        n_ordered = len(labels)
    elif isinstance(column, Labels):
        codes, labels = _level_bins(column, most)
        n_ordered = (len(labels) - (labels[-1:] == [OTHERS])) * column.ordered
    else:
        counts = np.asarray(column.matrix.sum(axis=0)).ravel()
        kept = np.sort(np.argsort(-counts, kind="stable")[:most])
        labels, n_ordered = [column.labels[i] for i in kept], 0
        counts, sums = counts[kept], (column.matrix.T @ weights.T).T[:, kept]
    if isinstance(column, Numbers | Labels):
        if (codes < 0).any():
            codes, labels = np.where(codes < 0, len(labels), codes), [*labels, BLANK]
        counts = np.bincount(codes, minlength=len(labels))
        sums = np.array([np.bincount(codes, each, len(labels)) for each in weights])
    overall = cases.hits.sum(axis=1) / max(cases.totals.sum(), 1e-300)
    is_quantity = isinstance(column, Numbers)
    return Distribution(labels, n_ordered, is_quantity, edges, counts, sums[0], sums[1:], overall)


def round_edges(values: np.ndarray, most: int) -> np.ndarray:
    """Evenly spaced round numbers that cut all but the extreme values into at most `most` bins."""
    low, high = np.quantile(values, [0.01, 0.99])
    if low == high:
        low, high = values.min(), values.max()
    if not np.isfinite(least := high / most - low / most) or least <= abs(high) * 1e-12:
        return np.array([high])
    power = 10.0 ** np.floor(np.log10(least))
    step = power * next(step for step in (1, 2, 5, 10) if step * power >= least)
    step = step if (values % 1).any() else max(step, 1)
    edges = np.arange(np.floor(low / step) + 1, np.floor(high / step) + 1) * step
    return np.array([float(f"{edge:.14g}") for edge in edges] or [high])


def _level_bins(column: Labels, most: int) -> tuple[np.ndarray, list[str]]:
    """The commonest levels in their own order, and one bin for the rest."""
    counts = tally(column.codes, len(column.keys))
    if len(counts) <= most:
        return column.codes, list(column.labels)
    kept = np.sort(np.argsort(-counts, kind="stable")[: most - 1])
    lookup = np.r_[np.full(len(counts), len(kept)), -1]
    lookup[kept] = np.arange(len(kept))
    return lookup[column.codes], [*(column.labels[i] for i in kept), OTHERS]


def _quantity_bins(
    values: np.ndarray, format: ColumnFormat, most: int
) -> tuple[np.ndarray, list[str], list[str]]:
    """Each value's bin, the bins' labels, and the edges as text."""
    texts: list[str] = []
    blank = np.isnan(values)
    known = values[~blank]
    distinct = np.unique(sampled(known))
    if len(distinct) <= 12 and np.isin(known, distinct).all():
        edges, labels = distinct[1:], [_text(value, format) for value in distinct]
    else:
        is_date = format.kind == "date"
        edges = (_calendar_edges if is_date else round_edges)(sampled(known), most)
        texts = [_text(edge, format) for edge in edges]
        if is_date:
            labels = [f"before {texts[0]}", *(f"from {text}" for text in texts)]
        else:
            inner = (f"{low} to under {high}" for low, high in pairwise(texts))
            labels = [f"under {texts[0]}", *inner, f"{texts[-1]} or more"]
    return np.where(blank, -1, np.searchsorted(edges, values, side="right")), labels, texts


def _calendar_edges(days: np.ndarray, most: int) -> np.ndarray:
    """The starts of evenly spaced years, months or days."""
    low, high = np.floor(np.quantile(days, [0.01, 0.99])).astype("datetime64[D]")
    span = (high - low).astype(int)
    unit = "Y" if span > 365 * most / 2 else "M" if span > 92 else "D"
    first, last = (end.astype(f"datetime64[{unit}]").astype(int) for end in (low, high))
    step = max(-(-(last - first) // most), 1)
    step = next(s for s in (1, 2, 3, 6, 12, step) if s >= step) if unit == "M" else step
    starts = np.arange((first // step + 1) * step, last + 1, step)
    starts = starts if len(starts) else np.array([last])
    return starts.astype(f"datetime64[{unit}]").astype("datetime64[D]").astype(float)


def _text(value: float, format: ColumnFormat) -> str:
    if format.kind == "date":
        return date_text(value)
    if format.notation == "time":
        return as_typed(value, format)
    return f"{value:,.14g}" if abs(value) >= 10_000 else f"{value:.14g}"
