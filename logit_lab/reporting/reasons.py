"""Why each row got its probability: its strongest reasons, in plain words."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.columns.parsed import blanks
from logit_lab.features.encoders import ItemsEncoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import SparseBlock
from logit_lab.modelling.scoring import Scored
from logit_lab.reading.arrow import from_numpy, joined, strings

N_REASONS = 3
# Rows are taken in blocks of this many rows times columns, to bound the memory.
_BLOCK_CELLS = 2_000_000
# A smaller move of the log-odds changes no probability in its third decimal.
_LEAST_MOVE = 1e-3


def top_reasons(scored: Scored) -> list[pa.ChunkedArray]:
    """Each row's strongest reason, its second and its third; "" where it has fewer.

    A reason raises or lowers the positive class or, of three or more, the predicted one.
    """
    model, n = scored.model, scored.encoded.n
    step = max(1, _BLOCK_CELLS // (len(model.encoder.terms) + len(model.intercepts)))
    blocks = [_block(scored, np.arange(at, min(at + step, n))) for at in range(0, n, step)]
    return [pa.chunked_array([b[i] for b in blocks], pa.string()) for i in range(N_REASONS)]


def _block(scored: Scored, rows: np.ndarray) -> list[pa.Array]:
    n = len(rows)
    candidates = list(_candidates(scored, rows))
    sizes = np.zeros((n, len(candidates) + 1))
    # The first candidate is "no reason", which wins once only negligible moves are left.
    sizes[:, 0] = _LEAST_MOVE
    for i, (_, move, _) in enumerate(candidates, 1):
        sizes[:, i] = np.abs(move)
    places = []
    for _ in range(N_REASONS):
        best = sizes.argmax(axis=1)
        sizes[np.arange(n), best] = np.where(best == 0, _LEAST_MOVE, 0)
        texts, position, count = [strings([""])], np.zeros(n, int), 1
        for i in np.unique(best[best > 0]):
            name, move, items = candidates[i - 1]
            at = np.flatnonzero(best == i)
            if items is None:
                facts = _cell_fact(scored, name, rows[at])
            else:
                facts = _item_fact(scored, name, items[at])
            way = strings([" (lowers)", " (raises)"]).take(from_numpy((move[at] > 0).astype(int)))
            texts.append(joined(facts, way))
            position[at] = count + np.arange(len(at))
            count += len(at)
        places.append(pa.concat_arrays(texts).take(from_numpy(position)))
    return places


def _candidates(
    scored: Scored, rows: np.ndarray
) -> Iterator[tuple[str, np.ndarray, np.ndarray | None]]:
    """Each column with its move of every row; for words, also which word it is."""
    model, encoded = scored.model, scored.encoded.take(rows)
    toward = _toward_prediction(scored.probabilities[rows])
    for name, move in model.contributions(encoded):
        if not isinstance(model.encoder.inputs[name], ItemsEncoder):
            yield name, np.einsum("ij,ij->i", move, toward), None
    for term in model.encoder.terms_of(SparseBlock):
        own = model.coefficients[model.encoder.spans[term]]
        for move, items in _telling_items(encoded, term, own, toward):
            yield term.column, move, items


def _toward_prediction(probabilities: np.ndarray) -> np.ndarray:
    """How each score moves the log-odds of a row's likeliest class against all the others."""
    n, k = probabilities.shape
    if k == 2:
        return np.ones((n, 1))
    likeliest = np.arange(k) == probabilities.argmax(axis=1)[:, None]
    others = np.where(likeliest, 0, np.maximum(probabilities, 1e-300))
    return likeliest - others / others.sum(axis=1, keepdims=True)


def _telling_items(
    encoded: EncodedRows, term: SparseBlock, coefficients: np.ndarray, toward: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The move and the number of each row's strongest word, then of its second, and so on."""
    matrix = encoded.values[term.column]
    row = np.repeat(np.arange(encoded.n), np.diff(matrix.indptr))
    moves = matrix.data * sum(
        own[matrix.indices] * weight[row]
        for own, weight in zip(coefficients.T, toward.T, strict=True)
    )
    order = np.lexsort((-np.abs(moves), row))
    for place in range(N_REASONS):
        has = np.flatnonzero(np.diff(matrix.indptr) > place)
        entries = order[matrix.indptr[has] + place]
        move, items = np.zeros(encoded.n), np.zeros(encoded.n, int)
        move[has], items[has] = moves[entries], matrix.indices[entries]
        yield move, items


def _cell_fact(scored: Scored, name: str, rows: np.ndarray) -> pa.Array:
    column = scored.table.find(name)
    assert column is not None
    cells = pc.utf8_trim_whitespace(column.text(rows))
    blank = from_numpy(blanks(scored.columns[name])[rows])
    return joined(f"{name} is ", pc.if_else(blank, strings(["blank"])[0], cells))


def _item_fact(scored: Scored, name: str, items: np.ndarray) -> pa.Array:
    input = scored.model.encoder.inputs[name]
    used, codes = np.unique(items, return_inverse=True)
    has = f"{name} has" if input.kind in ("text", "choices") else "has"
    facts = [f"{has} {input.show(item)}" for item in used]
    return strings(facts).take(from_numpy(codes))
