"""Which columns move a model's predictions most."""

from collections.abc import Iterator
from heapq import nlargest

import numpy as np

from logit_lab.features.rows import EncodedRows
from logit_lab.modelling.model import Model

_SAMPLE_ROWS = 5_000
_LEADING, _COMPARED_ROWS = 30, 1_000
# This ridge halves a move whose opposite has a variance inflation factor of about 25.
_RIDGE, _CANCELLED = 0.02, 0.5


def importance(model: Model, encoded: EncodedRows) -> dict[str, float]:
    """By column, largest first: how far its terms move a row's log-odds, on average.

    Nearly collinear columns can have huge moves that cancel. Those count for what is left.
    """
    rows, sizes = encoded.sample(_SAMPLE_ROWS), {}

    def sized() -> Iterator[tuple[str, np.ndarray]]:
        for name, move in model.contributions(rows):
            move = move[:, :1] if model.is_ordinal else move
            sizes[name] = _size(move)
            yield name, move[:: rows.n // _COMPARED_ROWS + 1].copy()

    leading = nlargest(_LEADING, sized(), key=lambda each: sizes[each[0]])
    if moves := {name: move for name, move in leading if sizes[name]}:
        for name, share in zip(moves, _net_shares(np.array(list(moves.values()))), strict=True):
            sizes[name] *= share if share < _CANCELLED else 1
    return dict(sorted(sizes.items(), key=lambda item: -item[1]))


def _net_shares(moves: np.ndarray) -> list[float]:
    """The non-negative ridge weights with which the moves (columns, n, k) add up to their sum."""
    if moves.shape[2] > 1:
        moves = moves - moves.mean(axis=2, keepdims=True)
    flat = (moves - moves.mean(axis=1, keepdims=True)).reshape(len(moves), -1)
    gram, shares = flat @ flat.T, np.ones(len(moves))
    ridged, kept = gram + _RIDGE * np.diag(np.diag(gram)), np.diag(gram) > 0
    while kept.any():
        shares[kept] = np.linalg.solve(ridged[np.ix_(kept, kept)], gram[kept].sum(axis=1))
        if shares[worst := shares.argmin()] >= 0:
            break
        shares[worst], kept[worst] = 0, False
    return shares.tolist()


def _size(move: np.ndarray) -> float:
    """With many classes, a move that they all share changes nothing: only its spread counts."""
    return float((np.abs(move[:, 0]) if move.shape[1] == 1 else np.ptp(move, axis=1)).mean())
