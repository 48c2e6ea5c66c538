"""The terms that a recipe asks for, before any search: each column's own, and the user's."""

from collections.abc import Iterator

import numpy as np

from logit_lab.features.encoders import ColumnEncoder, NumberEncoder
from logit_lab.features.rows import EncodedRows, Inputs
from logit_lab.features.smooths import smooth_curve
from logit_lab.features.terms import Interaction, Term
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.recipe import Recipe

MAX_INTERACTION_TERMS = 200
# With no penalty to smooth it, a spline can afford few pieces.
UNPENALISED_PIECES = 3
# Fewer pieces than this show their corners.
_SMOOTH_PIECES = 10
_MOST_SPLINE_CELLS = 40_000_000


def base_terms(inputs: Inputs, encoded: EncodedRows, recipe: Recipe) -> Iterator[Term]:
    """The main effects, with the splines and interactions that the recipe names."""
    pieces = spline_pieces(inputs, encoded.n, recipe)
    for name, input in inputs.items():
        first, *rest = input.main_terms(encoded.n)
        wanted = name in recipe.curves or (
            recipe.shape == "curved" and name not in recipe.no_curves
        )
        if wanted and isinstance(input, NumberEncoder):
            rest[:0] = filter(None, [curve_for(input, encoded, pieces, recipe)])
        yield from (first, *rest)
    for left, right in {frozenset(pair): pair for pair in recipe.interactions}.values():
        if left in inputs and right in inputs:
            yield from _interactions(inputs[left], inputs[right])


def curve_for(
    input: NumberEncoder, encoded: EncodedRows, pieces: int, recipe: Recipe
) -> Term | None:
    """A number's curve, smoothed if there is a penalty. None if it has too few values."""
    spline = input.spline(encoded.values[input.name], pieces)
    if spline is None or recipe.method == "none":
        return spline
    return smooth_curve(spline, whole=input.name in (*recipe.rising, *recipe.falling))


def spline_pieces(inputs: Inputs, n: int, recipe: Recipe) -> int:
    """The most pieces of a spline: more rows earn more, as far as memory allows."""
    if recipe.method == "none":
        return UNPENALISED_PIECES
    n_numbers = sum(isinstance(input, NumberEncoder) for input in inputs.values())
    affordable = _MOST_SPLINE_CELLS / n / max(n_numbers, 1)
    return int(np.clip(min(max(0.9 * n ** (1 / 3), _SMOOTH_PIECES), affordable), 4, 24))


def _interactions(first: ColumnEncoder, second: ColumnEncoder) -> list[Interaction]:
    lefts, rights = first.interaction_factors(), second.interaction_factors()
    if len(lefts) * len(rights) > MAX_INTERACTION_TERMS:
        raise InputError(
            f"The interaction of {quoted(first.name)} and {quoted(second.name)} would add "
            f"{len(lefts) * len(rights):,} terms. The limit is {MAX_INTERACTION_TERMS}."
        )
    return [Interaction(left, right) for left in lefts for right in rights]
