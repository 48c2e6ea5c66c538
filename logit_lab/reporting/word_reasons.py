"""How far each whole word of a row's text moves its score."""

from collections import defaultdict
from typing import Any

import numpy as np

from logit_lab.columns.formats import Words
from logit_lab.columns.words import END, START, incidence, is_unspaced, phrases, segment


def by_whole_words(moves: Any, column: Words) -> tuple[Any, list[str]]:
    """From the moves of rows by tokens, those of rows by words, and the words.

    In a script without spaces, a token's move is shared among the words that it overlaps.
    """
    tokens = column.keys.tolist()
    unspaced = np.array([is_unspaced(token) for token in tokens], bool)
    if not unspaced[moves.indices].any():
        return moves, tokens
    places, found, sizes = dict[str, int](), [], list[float]()
    for row, text in enumerate(column.texts()):
        entries = slice(*moves.indptr[row : row + 2])
        own = dict(zip(moves.indices[entries].tolist(), moves.data[entries].tolist(), strict=True))
        words = {tokens[i]: move for i, move in own.items() if not unspaced[i]}
        words |= _shared(text, {tokens[i]: move for i, move in own.items() if unspaced[i]})
        found.append([places.setdefault(word, len(places)) for word in words])
        sizes += words.values()
    matrix = incidence(found, len(places))
    matrix.data = np.array(sizes)
    return matrix, list(places)


def _shared(text: str, moves: dict[str, float]) -> dict[str, float]:
    overlaps = defaultdict(list)
    for run in phrases(text):
        word_at = [word for word in segment(run) for _ in word]
        overlaps[START + run[0]].append(word_at[0])
        overlaps[run[-1] + END].append(word_at[-1])
        for i, word in enumerate(word_at):
            overlaps[run[i]].append(word)
            if i:
                overlaps[run[i - 1 : i + 1]] += word_at[i - 1], word
    totals: dict[str, float] = defaultdict(float)
    for token, move in moves.items():
        for word in overlaps[token]:
            totals[word] += move / len(overlaps[token])
    return totals
