"""Which columns move a model's predictions most."""

import numpy as np

from logit_lab.features.rows import EncodedRows
from logit_lab.modelling.model import Model

_SAMPLE_ROWS = 5_000


def importance(model: Model, encoded: EncodedRows) -> dict[str, float]:
    """By column, largest first: how far its terms move a row's log-odds, on average."""
    moves = model.contributions(encoded.sample(_SAMPLE_ROWS))
    sizes = {name: _size(move[:, :1] if model.is_ordinal else move) for name, move in moves}
    return dict(sorted(sizes.items(), key=lambda item: -item[1]))


def _size(move: np.ndarray) -> float:
    """With many classes, a move that they all share changes nothing: only its spread counts."""
    return float((np.abs(move[:, 0]) if move.shape[1] == 1 else np.ptp(move, axis=1)).mean())
