"""Predicted probabilities with two columns set to each pair of values, averaged over the rows."""

import numpy as np

from logit_lab.features.encoders import CategoryEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import sample_rows
from logit_lab.features.terms import Seasonal, Term
from logit_lab.inference.interpretation import Interpretation

# Rows times classes over which each cell of a grid is averaged.
_SAMPLE_CELLS = 2_000
Pair = tuple[str, str]
Grids = tuple[np.ndarray, np.ndarray]


def averaged_rows(fitted: Interpretation) -> np.ndarray:
    """The rows of the interpretation's sample over which a joint profile is averaged."""
    return sample_rows(fitted.sample.encoded.n, max(_SAMPLE_CELLS // len(fitted.classes), 100))


def joint_profile(fitted: Interpretation, pair: Pair, grids: Grids) -> np.ndarray:
    """Two-way partial dependence: the mean probabilities (first's values, second's, classes)."""
    chosen = averaged_rows(fitted)
    rows, weights = fitted.sample.encoded.take(chosen), fitted.sample.weights[chosen]
    # Each row keeps its own month and weekday, as in a profile of one column.
    terms = [
        t for t in fitted.encoder.terms if {*pair} & {*t.sources} and not isinstance(t, Seasonal)
    ]
    rest = fitted.sample.scores[chosen] - _part(fitted, terms, rows)
    first, second = (
        np.array([_part(fitted, own, rows.setting({name: value})) for value in values])
        for name, other, values in zip(pair, pair[::-1], grids, strict=True)
        for own in [[term for term in terms if other not in term.sources]]
    )
    shared = interaction_scores(fitted, pair, grids)
    means = []
    for alone, together in zip(first, shared, strict=True):
        scores = rest + alone + second + together[:, None]
        chances = fitted.model.family.probabilities(scores.reshape(-1, scores.shape[-1]))
        means.append(weights @ chances.reshape(len(second), rows.n, -1) / weights.sum())
    return np.array(means)


def interaction_scores(fitted: Interpretation, pair: Pair, grids: Grids) -> np.ndarray:
    """The part of the scores (first's values, second's, scores) from the terms that read both."""
    cells = np.meshgrid(*grids, indexing="ij")
    rows = EncodedRows(cells[0].size, {x: c.ravel() for x, c in zip(pair, cells, strict=True)})
    terms = [term for term in fitted.encoder.terms if {*term.sources} == {*pair}]
    return _part(fitted, terms, rows).reshape(*cells[0].shape, -1)


def rows_near(fitted: Interpretation, pair: Pair, grids: Grids) -> np.ndarray:
    """How many of the sampled training rows lie nearest to each cell of the grid."""
    places, counted = [], np.ones(fitted.sample.encoded.n, bool)
    for name, grid in zip(pair, grids, strict=True):
        values = fitted.sample.encoded.values[name]
        places.append(np.searchsorted((grid[1:] + grid[:-1]) / 2, values))
        if isinstance(fitted.encoder.inputs[name], CategoryEncoder):
            counted &= np.isin(values, grid)
    counts = np.zeros(tuple(map(len, grids)), int)
    np.add.at(counts, (places[0][counted], places[1][counted]), 1)
    return counts


def _part(fitted: Interpretation, terms: list[Term], rows: EncodedRows) -> np.ndarray:
    model = fitted.model
    parts = (term.times(rows, model.coefficients[model.encoder.spans[term]]) for term in terms)
    return sum(parts, np.zeros((rows.n, len(model.intercepts))))
