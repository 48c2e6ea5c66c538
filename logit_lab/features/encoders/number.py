"""Numbers and dates: blanks take the median."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from logit_lab.columns import ColumnFormat, Numbers
from logit_lab.columns.formats import PERCENT
from logit_lab.features.encoders.base import MIN_LEVEL_ROWS, ColumnEncoder, Notes
from logit_lab.features.factors import Clip, InBand, Indicator
from logit_lab.features.sample import sampled
from logit_lab.features.terms import Linear, MissingIndicator, Spline, Term
from logit_lab.findings import date_text
from logit_lab.limits import MAX_MAGNITUDE

# A value is far outside when it passes the training range by this share of the range.
FAR_OUTSIDE = 0.5
# An effect that is held level past the range goes wrong much sooner.
JUST_OUTSIDE = 0.05


@dataclass(frozen=True)
class NumberEncoder(ColumnEncoder):
    """A number or date. `shares` are those of the values in the bins that `edges` close."""

    typical: float
    low: float
    high: float
    edges: tuple[float, ...]
    shares: tuple[float, ...]
    blank_share: float

    @classmethod
    def learn(cls, format: ColumnFormat, column: Numbers) -> Self:
        blank = np.isnan(column.values)
        known = np.zeros(1) if blank.all() else column.values[~blank]
        ordered = np.sort(sampled(known))
        # In plain Python, as NumPy's calls on nine values are most of the cost on a wide table.
        edges = tuple(dict.fromkeys(ordered[np.arange(1, 10) * len(ordered) // 10].tolist()))
        ends = [0, *ordered.searchsorted(edges, side="right").tolist(), len(ordered)]
        return cls(
            format,
            typical=float(ordered[(len(ordered) - 1) // 2]),
            low=float(known.min()),
            high=float(known.max()),
            edges=edges,
            shares=tuple((end - start) / len(ordered) for start, end in pairwise(ends)),
            blank_share=int(np.count_nonzero(blank)) / len(blank),
        )

    def plausible(self, terms: list[Term]) -> tuple[float, float]:
        """The ends beyond which a new value gets a note, given the column's terms."""
        margin = (JUST_OUTSIDE if is_held(terms) else FAR_OUTSIDE) * (self.high - self.low)
        return self.low - margin, self.high + margin

    def is_sound(self) -> bool:
        return self.kind in ("number", "date") and len(self.shares) == len(self.edges) + 1

    def transform(self, column: Numbers) -> np.ndarray:
        if (np.abs(column.values) <= MAX_MAGNITUDE).all():
            return column.values
        return np.nan_to_num(column.values, nan=self.typical).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)

    def typical_row(self) -> np.ndarray:
        return np.array([self.typical])

    def show(self, value: float) -> str:
        if self.kind == "date":
            return date_text(value)
        value += 0.0  # no "-0"
        if self.format.unit == PERCENT:
            return f"{100 * value:.5g}%"
        return f"{value:,.0f}" if 10_000 <= abs(value) < 1e15 else f"{value:.5g}"

    def main_terms(self, n_rows: int) -> list[Term]:
        often_blank = round(self.blank_share * n_rows) >= MIN_LEVEL_ROWS
        # New rows are nearly always later, and no trend can be trusted to go on.
        bounds = (self.low, self.high) if self.kind == "date" else None
        return [Linear(self.name, bounds), *[MissingIndicator(self.name)] * often_blank]

    def spline(self, encoded: np.ndarray, pieces: int) -> Spline | None:
        """Knots at quantiles. A value that fills many rows counts as few, or it would take all."""
        values, counts = np.unique(sampled(encoded), return_counts=True)
        if len(values) > pieces + 1:
            for _ in range(3):
                counts = np.minimum(counts, counts.sum() / pieces)
            ranks = np.cumsum(counts) / counts.sum()
            values = values[np.searchsorted(ranks, np.arange(1, pieces) / pieces)]
        knots = np.unique([self.low, *values, self.high])
        return Spline(self.name, tuple(knots.tolist())) if len(knots) > 2 else None

    def interaction_factors(self) -> list[Indicator | Clip]:
        return [Clip(self.name)]

    def drift_bins(self, column: Numbers, encoded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = np.r_[np.array(self.shares) * (1 - self.blank_share), self.blank_share]
        bins = np.searchsorted(self.edges, column.values)
        return shares, np.where(np.isnan(column.values), len(self.shares), bins)

    def notes(self, column: Numbers, encoded: np.ndarray, terms: list[Term]) -> Notes:
        usual = f"scored as the usual value, {self.show(self.typical)}"
        if any(isinstance(term, MissingIndicator) for term in terms):
            usual += ", plus the effect of being blank"
        yield np.flatnonzero(np.isnan(column.values) & ~column.unreadable), f"blank, {usual}"
        yield np.flatnonzero(column.unreadable), f"not a {self.kind}, {usual}"
        if column.censored is not None:
            yield np.flatnonzero(column.censored), "beyond a limit, scored as the limit"
        low, high = self.plausible(terms)
        far = np.flatnonzero((column.values < low) | (column.values > high))
        span = f"the training range ({self.show(self.low)} to {self.show(self.high)})"
        if is_held(terms):
            yield far, f"outside {span}, where its effect is held level: scored as the nearer end"
        elif any(isinstance(term.factors(0)[0], InBand) for term in terms):
            yield far, f"far outside {span}, scored by its band"
        elif terms:
            yield far, f"far outside {span}, scored by extending the trend"


def is_held(terms: list[Term]) -> bool:
    """Whether a column's terms hold its effect level beyond the training range."""
    return any(isinstance(t, Spline) or (isinstance(t, Linear) and t.bounds) for t in terms)
