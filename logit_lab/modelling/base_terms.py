"""The terms that a recipe asks for, before any search: one for each column, and the user's own."""

from collections.abc import Iterator, Mapping

import numpy as np

from logit_lab.features.encoders import (
    MIN_LEVEL_ROWS,
    CategoryEncoder,
    ColumnEncoder,
    NumberEncoder,
)
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import sampled
from logit_lab.features.terms import (
    Factor,
    Interaction,
    Linear,
    MissingIndicator,
    OneHot,
    SparseBlock,
    Spline,
    Term,
)
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.recipe import Recipe

MAX_INTERACTION_TERMS = 200
# With no penalty to smooth it, a curve can afford few pieces.
UNPENALISED_PIECES = 3
_MOST_CURVE_CELLS = 40_000_000


def base_terms(
    inputs: Mapping[str, ColumnEncoder], encoded: EncodedRows, recipe: Recipe
) -> Iterator[Term]:
    pieces = spline_pieces(inputs, encoded.n, recipe)
    for name, input in inputs.items():
        if isinstance(input, CategoryEncoder):
            yield OneHot(name, len(input.levels))
        elif isinstance(input, NumberEncoder):
            yield Linear(name)
            wanted = recipe.shape == "curved" and name not in recipe.no_curves
            if (wanted or name in recipe.curves) and (curve := spline_for(input, encoded, pieces)):
                yield curve
            if round(input.blank_share * encoded.n) >= MIN_LEVEL_ROWS:
                yield MissingIndicator(name)
        else:
            yield SparseBlock(name, len(input.keys))
    for first, second in {frozenset(pair): pair for pair in recipe.interactions}.values():
        if first in inputs and second in inputs:
            yield from _products(inputs[first], inputs[second])


def spline_pieces(inputs: Mapping[str, ColumnEncoder], n: int, recipe: Recipe) -> int:
    """More rows earn more pieces, as far as memory allows."""
    if recipe.method == "none":
        return UNPENALISED_PIECES
    n_numbers = sum(isinstance(input, NumberEncoder) for input in inputs.values())
    affordable = _MOST_CURVE_CELLS / n / max(n_numbers, 1)
    return int(np.clip(min(0.9 * n ** (1 / 3), affordable), 4, 24))


def spline_for(input: NumberEncoder, encoded: EncodedRows, pieces: int) -> Spline | None:
    """Knots at quantiles. A value that fills many rows counts as few, or it would take all."""
    sample = sampled(encoded.values[input.format.name])
    values, counts = np.unique(sample, return_counts=True)
    if len(values) > pieces + 1:
        for _ in range(3):
            counts = np.minimum(counts, counts.sum() / pieces)
        ranks = np.cumsum(counts) / counts.sum()
        values = values[np.searchsorted(ranks, np.arange(1, pieces) / pieces)]
    knots = np.unique([input.low, *values, input.high])
    return Spline(input.format.name, tuple(knots.tolist())) if len(knots) > 2 else None


def _products(first: ColumnEncoder, second: ColumnEncoder) -> list[Interaction]:
    products = [Interaction(left, right) for left in _factors(first) for right in _factors(second)]
    if len(products) > MAX_INTERACTION_TERMS:
        raise InputError(
            f"The interaction of {quoted(first.format.name)} and {quoted(second.format.name)} "
            f"would add {len(products):,} terms. The limit is {MAX_INTERACTION_TERMS}."
        )
    return products


def _factors(input: ColumnEncoder) -> list[Factor]:
    name = input.format.name
    if isinstance(input, CategoryEncoder):
        return [Factor(name, level) for level in range(1, len(input.levels))]
    if isinstance(input, NumberEncoder):
        return [Factor(name)]
    raise InputError(
        f"Only numbers, dates and categories can interact, and {quoted(name)} is none."
    )
