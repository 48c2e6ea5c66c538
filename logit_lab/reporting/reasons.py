"""Why each row got its probability: its strongest reasons, in plain words."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.columns.parsed import blanks, take
from logit_lab.features.encoders import ColumnEncoder, ItemsEncoder, TextEncoder
from logit_lab.features.encoders.text import show_token
from logit_lab.features.meaning import Meaning
from logit_lab.features.terms import SparseBlock
from logit_lab.modelling.scoring import Scored
from logit_lab.reading.arrow import from_numpy, joined, strings
from logit_lab.reporting.word_reasons import by_whole_words
from logit_lab.threads import map_threads

N_REASONS = 3
# Rows are taken in blocks of this many rows times columns, to bound the memory.
_BLOCK_CELLS = 2_000_000
# A smaller move of the log-odds changes no probability in its third decimal.
_LEAST_MOVE = 1e-3
# From positions in a block of rows, what is true of each.
Facts = Callable[[np.ndarray], pa.Array]


def top_reasons(scored: Scored) -> list[pa.ChunkedArray]:
    """Each row's strongest reason, its second and its third; "" where it has fewer.

    A reason raises or lowers the positive class or, of three or more, the predicted one.
    """
    model, n = scored.model, scored.encoded.n
    step = max(1, _BLOCK_CELLS // (len(model.encoder.terms) + len(model.intercepts)))
    blocks = map_threads(
        lambda at: _block(scored, np.arange(at, min(at + step, n))), range(0, n, step), n > step
    )
    return [pa.chunked_array([b[i] for b in blocks], pa.string()) for i in range(N_REASONS)]


def _block(scored: Scored, rows: np.ndarray) -> list[pa.Array]:
    n = len(rows)
    candidates = list(_candidates(scored, rows))
    sizes = np.zeros((n, len(candidates) + 1))
    # The first candidate is "no reason", which wins once only negligible moves are left.
    sizes[:, 0] = _LEAST_MOVE
    for i, (move, _) in enumerate(candidates, 1):
        sizes[:, i] = np.abs(move)
    places = []
    for _ in range(N_REASONS):
        best = sizes.argmax(axis=1)
        sizes[np.arange(n), best] = np.where(best == 0, _LEAST_MOVE, 0)
        texts, position, count = [strings([""])], np.zeros(n, int), 1
        for i in np.unique(best[best > 0]):
            move, facts = candidates[i - 1]
            at = np.flatnonzero(best == i)
            way = strings([" (lowers)", " (raises)"]).take(from_numpy((move[at] > 0).astype(int)))
            texts.append(joined(facts(at), way))
            position[at] = count + np.arange(len(at))
            count += len(at)
        places.append(pa.concat_arrays(texts).take(from_numpy(position)))
    return places


def _candidates(scored: Scored, rows: np.ndarray) -> Iterator[tuple[np.ndarray, Facts]]:
    """Each possible reason's move of every row, and its wording for some of them."""
    model, encoded = scored.model, scored.encoded.take(rows)
    toward = _toward_prediction(scored.probabilities[rows])
    if model.is_ordinal:  # all its scores move alike
        toward = np.full((len(rows), len(model.intercepts)), 1 / len(model.intercepts))
    for name, move in model.contributions(encoded):
        if not isinstance(model.encoder.inputs[name], ItemsEncoder):
            yield np.einsum("ij,ij->i", move, toward), partial(_cell_fact, scored, name, rows)
    for meaning in model.encoder.terms_of(Meaning):
        span = model.encoder.spans[meaning]
        move = (encoded.embeddings[meaning.column] - model.means[span]) @ model.coefficients[span]
        yield np.einsum("ij,ij->i", move, toward), partial(_meaning_fact, meaning.column)
    for term in model.encoder.terms_of(SparseBlock):
        input, own = (
            model.encoder.inputs[term.column],
            model.coefficients[model.encoder.spans[term]],
        )
        if isinstance(input, TextEncoder):
            column: Any = take(scored.columns[term.column], rows)
            weighted, loadings = input.factorised(column)
            moves, words = by_whole_words(_item_moves(weighted, loadings @ own, toward), column)
        else:
            moves, words = _item_moves(encoded.values[term.column], own, toward), None
        for move, items in _strongest(moves):
            yield move, partial(_item_fact, input, words, items)


def _toward_prediction(probabilities: np.ndarray) -> np.ndarray:
    """How each score moves the log-odds of a row's likeliest class against all the others."""
    n, k = probabilities.shape
    if k == 2:
        return np.ones((n, 1))
    likeliest = np.arange(k) == probabilities.argmax(axis=1)[:, None]
    others = np.where(likeliest, 0, np.maximum(probabilities, 1e-300))
    return likeliest - others / others.sum(axis=1, keepdims=True)


def _item_moves(matrix: Any, coefficients: np.ndarray, toward: np.ndarray) -> Any:
    """Rows by items: how far each moves the row's prediction."""
    row, moves = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.copy()
    moves.data *= sum(
        own[matrix.indices] * weight[row]
        for own, weight in zip(coefficients.T, toward.T, strict=True)
    )
    return moves


def _strongest(moves: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The move and the number of each row's strongest item, then of its second, and so on."""
    n, counts = moves.shape[0], np.diff(moves.indptr)
    order = np.lexsort((-np.abs(moves.data), np.repeat(np.arange(n), counts)))
    for place in range(N_REASONS):
        has = np.flatnonzero(counts > place)
        entries = order[moves.indptr[has] + place]
        move, items = np.zeros(n), np.zeros(n, int)
        move[has], items[has] = moves.data[entries], moves.indices[entries]
        yield move, items


def _cell_fact(scored: Scored, name: str, block: np.ndarray, at: np.ndarray) -> pa.Array:
    column, rows = scored.table.find(name), block[at]
    assert column is not None
    cells = pc.utf8_trim_whitespace(column.text(rows))
    blank = from_numpy(blanks(scored.columns[name])[rows])
    return joined(f"{name} is ", pc.if_else(blank, strings(["blank"])[0], cells))


def _meaning_fact(name: str, at: np.ndarray) -> pa.Array:
    return strings([f"the meaning of {name}"] * len(at))


def _item_fact(
    input: ColumnEncoder, words: list[str] | None, items: np.ndarray, at: np.ndarray
) -> pa.Array:
    used, codes = np.unique(items[at], return_inverse=True)
    has = f"{input.name} has" if input.kind in ("text", "choices") else "has"
    facts = [f"{has} {show_token(words[i]) if words else input.show(i)}" for i in used]
    return strings(facts).take(from_numpy(codes))
