"""The terms that a recipe asks for, before any search: one for each column, and the user's own."""

from collections.abc import Iterator, Mapping

import numpy as np

from logit_lab.features.cases import Cases
from logit_lab.features.inputs import (
    MIN_LEVEL_ROWS,
    CategoryInput,
    Input,
    NumberInput,
)
from logit_lab.features.sample import sampled
from logit_lab.features.terms import Bag, Blank, Curve, Factor, Levels, Product, Straight, Term
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.recipe import Recipe

MAX_INTERACTION_TERMS = 200
# With no penalty to smooth it, a curve can afford few pieces.
UNPENALISED_PIECES = 3
_MOST_CURVE_CELLS = 40_000_000


def asked_terms(inputs: Mapping[str, Input], cases: Cases, recipe: Recipe) -> Iterator[Term]:
    pieces = curve_pieces(inputs, cases.n, recipe)
    for name, input in inputs.items():
        if isinstance(input, CategoryInput):
            yield Levels(name, len(input.levels))
        elif isinstance(input, NumberInput):
            yield Straight(name)
            wanted = recipe.shape == "curved" and name not in recipe.no_curves
            if (wanted or name in recipe.curves) and (curve := curve_for(input, cases, pieces)):
                yield curve
            if round(input.blank_share * cases.n) >= MIN_LEVEL_ROWS:
                yield Blank(name)
        else:
            yield Bag(name, len(input.keys))
    for first, second in {frozenset(pair): pair for pair in recipe.interactions}.values():
        if first in inputs and second in inputs:
            yield from _products(inputs[first], inputs[second])


def curve_pieces(inputs: Mapping[str, Input], n: int, recipe: Recipe) -> int:
    """More rows earn more pieces, as far as memory allows."""
    if recipe.method == "none":
        return UNPENALISED_PIECES
    n_numbers = sum(isinstance(input, NumberInput) for input in inputs.values())
    affordable = _MOST_CURVE_CELLS / n / max(n_numbers, 1)
    return int(np.clip(min(0.9 * n ** (1 / 3), affordable), 4, 24))


def curve_for(input: NumberInput, cases: Cases, pieces: int) -> Curve | None:
    """Knots at quantiles. A value that fills many rows counts as few, or it would take all."""
    sample = sampled(cases.values[input.format.name])
    values, counts = np.unique(sample, return_counts=True)
    if len(values) > pieces + 1:
        for _ in range(3):
            counts = np.minimum(counts, counts.sum() / pieces)
        ranks = np.cumsum(counts) / counts.sum()
        values = values[np.searchsorted(ranks, np.arange(1, pieces) / pieces)]
    knots = np.unique([input.low, *values, input.high])
    return Curve(input.format.name, tuple(knots.tolist())) if len(knots) > 2 else None


def _products(first: Input, second: Input) -> list[Product]:
    products = [Product(left, right) for left in _factors(first) for right in _factors(second)]
    if len(products) > MAX_INTERACTION_TERMS:
        raise InputError(
            f"The interaction of {quoted(first.format.name)} and {quoted(second.format.name)} "
            f"would add {len(products):,} terms. The limit is {MAX_INTERACTION_TERMS}."
        )
    return products


def _factors(input: Input) -> list[Factor]:
    name = input.format.name
    if isinstance(input, CategoryInput):
        return [Factor(name, level) for level in range(1, len(input.levels))]
    if isinstance(input, NumberInput):
        return [Factor(name)]
    raise InputError(
        f"Only numbers, dates and categories can interact, and {quoted(name)} is none."
    )
