"""Smoothness priors for splines and surfaces, as changes of basis under which they are ridges.

The slopes of a spline's pieces get the covariance of an Ornstein-Uhlenbeck process, which
penalises the change of slope from piece to piece. Its leading principal components, each scaled by
its standard deviation, are the columns that are fitted (Wood 2017, Generalized Additive Models,
section 5.8). A surface takes the products of two such bases.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NoReturn

import numpy as np

from logit_lab.features.encoders import CategoryEncoder
from logit_lab.features.factors import Clip, Indicator
from logit_lab.features.rows import EncodedRows, Inputs
from logit_lab.features.terms import CHUNK_ROWS, Linear, Side, Spline, Surface, Term, side_values

# The share of a column's pieces over which the correlation of their slopes falls to 1 / e.
_CURVE_REACH = 0.5
_SURFACE_REACH = 0.1
# The components that are kept. The rest hold little of the prior's variance.
_CURVE_RANK = 10
SURFACE_RANK = 20
# The share of the pieces over which their widths are averaged.
_WIDTH_BLUR = 0.1


@dataclass(frozen=True)
class Smooth(Term):
    """A term whose coefficients are `basis` times those that are fitted, which share one ridge.

    It exists only in training: a model holds the `expanded` term.
    """

    expanded: Linear | Spline | Surface
    kind: str
    basis: np.ndarray = field(compare=False, repr=False)

    @property
    def width(self) -> int:
        return self.basis.shape[1]

    @property
    def sources(self) -> tuple[str, ...]:
        return self.expanded.sources

    @property
    def prior_group(self) -> str:
        return self.kind

    def factors(self, index: int) -> NoReturn:
        raise TypeError("Only the expanded term is a product of primitives.")

    def describe(self, inputs: Inputs) -> NoReturn:
        raise TypeError("Only the expanded term has named columns.")

    def fill(self, rows: EncodedRows, out: np.ndarray) -> None:
        for chunk, own in rows.chunks(self.sources, CHUNK_ROWS):
            # Equal values must stay equal, or the solver takes rounding for a column's spread.
            (self.basis.T @ self.expanded.block(own).T).round(11, out=out.T[:, chunk])


@dataclass(frozen=True, eq=False)
class Margin:
    """One side of a surface: its factors, and a basis (factors, components), smoothest first."""

    factors: Side
    basis: np.ndarray
    sizes: np.ndarray

    @property
    def column(self) -> str:
        return self.factors[0].column

    @property
    def is_number(self) -> bool:
        return isinstance(self.factors[0], Clip)

    def components(self, rows: EncodedRows, most: int) -> np.ndarray:
        """The values (components, rows) of the leading components."""
        return (self.basis * self.sizes)[:, :most].T @ side_values(self.factors, rows)


def smooth_curve(spline: Spline, whole: bool = False) -> Smooth:
    """The spline's departure from a straight line, with a prior whose typical size is 1.

    A `whole` curve keeps every component, so that any of its pieces can be held level.
    """
    slopes = _slope_root(spline, _CURVE_REACH)
    heights = _heights(spline)
    line = heights.sum(axis=1)
    slopes = slopes - (line @ heights @ slopes) / (line @ line)
    basis, sizes = _components(heights, slopes, spline.width - 1)
    kept = slice(None if whole else _CURVE_RANK)
    return Smooth(spline, "curve", (basis * sizes)[:, kept])


def jump(column: str, knots: tuple[float, ...]) -> Smooth:
    """A step of 1 between two knots, or a spike of 1 at the middle one of three."""
    slopes = np.array([1.0, -1.0])[: len(knots) - 1] / np.diff(knots)
    return Smooth(Spline(column, knots), "jump", slopes[:, None])


def number_margin(spline: Spline, values: np.ndarray) -> Margin:
    """A spline's ramps, each centred on its mean over `values`."""
    ends = pairwise(spline.knots)
    ramps = tuple(Clip(spline.column, float(values.clip(a, b).mean()), (a, b)) for a, b in ends)
    slopes = _slope_root(spline, _SURFACE_REACH)
    return Margin(ramps, *_components(_heights(spline), slopes, spline.width))


def category_margin(input: CategoryEncoder) -> Margin:
    """The levels' departures from the average level."""
    shares = np.array(input.shares)
    centred, rank = np.eye(len(shares)) - shares, int(np.count_nonzero(shares)) - 1
    levels = tuple(Indicator(input.name, level) for level in range(len(shares)))
    return Margin(levels, *_components(np.diag(np.sqrt(shares)), centred, rank))


def smooth_surface(left: Margin, right: Margin) -> Smooth:
    """The leading products of two margins' components."""
    sizes = np.kron(left.sizes, right.sizes)
    kept = np.argsort(-sizes, kind="stable")[:SURFACE_RANK]
    basis = (np.kron(left.basis, right.basis) * sizes)[:, kept]
    return Smooth(Surface(left.factors, right.factors), "surface", basis)


def _slope_root(spline: Spline, reach: float) -> np.ndarray:
    """A square root of the slopes' prior covariance. Where rows crowd, slopes may be steeper."""
    widths, places = np.diff(spline.knots), np.arange(spline.width) / spline.width
    apart = np.abs(places[:, None] - places)
    # The widths are blurred, or the chance spacing of the knots would show in the curve.
    blur = np.exp(-((apart / _WIDTH_BLUR) ** 2) / 2)
    usual = np.maximum(np.exp(blur @ np.log(widths) / blur.sum(axis=1)), widths / 3)
    return np.linalg.cholesky(np.exp(-apart / reach)) / usual[:, None]


def _heights(spline: Spline) -> np.ndarray:
    """From slopes to the centred heights of the knots, scaled to give mean squares."""
    heights = (np.tri(spline.width + 1, spline.width, -1)) * np.diff(spline.knots)
    shares = np.r_[0.5, np.ones(spline.width - 1), 0.5] / spline.width
    return (heights - shares @ heights) * np.sqrt(shares)[:, None]


def _components(heights: np.ndarray, root: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """A prior's principal components, each of mean square 1, and their sizes, of total square 1."""
    _, sizes, directions = np.linalg.svd(heights @ root, full_matrices=False)
    rank = min(rank, int(np.count_nonzero(sizes > 1e-9 * sizes[0])))
    return root @ directions[:rank].T / sizes[:rank], sizes[:rank] / np.linalg.norm(sizes[:rank])
