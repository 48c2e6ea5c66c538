"""The scale on which each coefficient is penalised, so that a column's units do not matter."""

from collections.abc import Mapping

import numpy as np

from logit_lab.features.encoder import Encoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import sampled
from logit_lab.features.terms import Factor, Interaction, Linear, SparseBlock, Spline, Term


def prior_scale(term: Term, encoded: EncodedRows) -> np.ndarray:
    """For each of the term's columns, the change in it whose effect the penalty shrinks."""
    match term:
        case Linear():
            return np.array([spread(encoded.values[term.column])])
        case Spline():
            # Every piece may rise as far as any other, and more pieces each rise less.
            return np.diff(term.knots) * np.sqrt(term.width)
        case Interaction():
            return np.array(
                [_factor_scale(term.left, encoded) * _factor_scale(term.right, encoded)]
            )
        case SparseBlock():
            # Sparse features share a unit as a rule, so only those that leave -1 to 1 are rescaled.
            matrix = encoded.values[term.column]
            largest = np.ones(term.width)
            if matrix.nnz and np.abs(matrix.data).max() > 1:
                np.maximum.at(largest, matrix.indices, np.abs(matrix.data))
            return largest
    return np.ones(term.width)


def prior_scales(encoder: Encoder, encoded: EncodedRows) -> np.ndarray:
    return np.concatenate([np.empty(0), *(prior_scale(term, encoded) for term in encoder.terms)])


def by_slot(encoder: Encoder, strengths: Mapping[Term, float]) -> np.ndarray:
    """Each term's strength, repeated for its columns of the design."""
    widths = [term.width for term in encoder.terms]
    return np.repeat([strengths[term] for term in encoder.terms], widths)


def spread(values: np.ndarray) -> float:
    """The standard deviation, or 1 for a constant."""
    sample = sampled(values)
    return float(np.std(sample - sample[0]) or np.std(values - values[0]) or 1.0)


def _factor_scale(factor: Factor, encoded: EncodedRows) -> float:
    return 1.0 if factor.level is not None else spread(factor.values(encoded))
