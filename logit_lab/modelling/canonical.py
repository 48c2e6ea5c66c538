"""From the terms that were fitted to those that a model keeps, with the same scores."""

from dataclasses import replace
from typing import Any

import numpy as np

from logit_lab.features.encoder import Encoder
from logit_lab.features.rows import EncodedRows, Inputs
from logit_lab.features.smooths import Smooth
from logit_lab.features.terms import CHUNK_ROWS, Linear, OneHot, Spline, Surface, Term, side_values
from logit_lab.modelling.model import Model


def canonical(model: Model, encoded: EncodedRows, weights: np.ndarray) -> Model:
    """Reference levels at 0, smooth terms expanded, and a curved number's terms as one spline."""
    intercepts, means = model.intercepts.copy(), {}
    kept: dict[Term, np.ndarray] = {}
    for term, span in model.encoder.spans.items():
        own = model.coefficients[span]
        if isinstance(term, Smooth):
            own, term = term.basis @ own, term.expanded
        else:
            means[term] = model.means[span]
        if isinstance(term, OneHot):
            intercepts += own[0]
            own = own - own[0]
        kept[term] = kept.get(term, 0.0) + own
    places = {sources: i for i, sources in enumerate(dict.fromkeys(t.sources for t in kept))}
    for name in dict.fromkeys(term.column for term in kept if isinstance(term, Spline)):
        parts = {t: kept.pop(t) for t in list(kept) if isinstance(t, Spline) and t.column == name}
        spline, slopes = merged(parts, model.encoder.inputs)
        if Linear(name) in kept:
            slope = kept.pop(Linear(name))[0]
            slopes += slope
            intercepts += slope * spline.knots[0]
        kept[spline] = slopes
    encoder = Encoder(model.encoder.inputs, sorted(kept, key=lambda term: places[term.sources]))
    return replace(
        model,
        encoder=encoder,
        coefficients=np.vstack([model.coefficients[:0], *(kept[term] for term in encoder.terms)]),
        intercepts=intercepts,
        means=np.concatenate(
            [
                model.means[:0],
                *(means[t] if t in means else _means(t, encoded, weights) for t in encoder.terms),
            ]
        ),
    )


def merged(parts: dict[Spline, np.ndarray], inputs: Inputs) -> tuple[Spline, np.ndarray]:
    """The sum of one column's splines, given their slopes: one on all their knots, end to end."""
    first = next(iter(parts))
    input: Any = inputs[first.column]
    knots = np.unique(np.concatenate([(input.low, input.high), *(s.knots for s in parts)]))
    total = np.zeros((len(knots) - 1, parts[first].shape[1]))
    for spline, slopes in parts.items():
        pieces = np.searchsorted(spline.knots, knots[:-1], side="right")
        total += np.pad(slopes, ((1, 1), (0, 0)))[pieces]
    return Spline(first.column, tuple(knots.tolist())), total


def _means(term: Term, encoded: EncodedRows, weights: np.ndarray) -> np.ndarray:
    total = np.zeros(term.width)
    for chunk, rows in encoded.chunks(term.sources, CHUNK_ROWS):
        if isinstance(term, Surface):
            left, right = side_values(term.left, rows), side_values(term.right, rows)
            total += ((left * weights[chunk]) @ right.T).ravel()
        else:
            total += weights[chunk] @ term.block(rows)
    return total / weights.sum()
