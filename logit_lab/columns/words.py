"""Free text as the set of words in each row."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow.compute as pc

from logit_lab.reading.arrow import strings, to_numpy

# Kana, Han and Thai are written without spaces, so characters and their pairs stand for words.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
# `\w` leaves out the vowel signs of Indic scripts, which would cut their words apart.
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0963\u0980-\u0dff])"
_WORD = re.compile(rf"{_LETTER}{{1,30}}|\d{{1,30}}|[$£€¥%!?@\U0001f300-\U0001faff]")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")


def split_words(text: str) -> list[str]:
    """A text's lower-case tokens. A number of 3 or more digits counts by length: 0800 is ####.

    Part of model format 1, which stores these tokens: version 1 files need exactly this mapping.
    """
    text = unicodedata.normalize("NFKC", text).lower()
    words = ["#" * len(w) if len(w) > 2 and w.isdigit() else w for w in _WORD.findall(text)]
    for run in _UNSPACED_RUN.findall(text):
        words += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    return words


def word_matrix(texts: Sequence[str]) -> tuple[Any, np.ndarray]:
    """A sparse 0/1 matrix of rows by words, and the words in sorted order."""
    from scipy import sparse

    def incidence(columns: Any, starts: np.ndarray, width: int) -> Any:
        return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(starts) - 1, width))

    # Arrow cuts at spaces, so that Python has only each different piece to look at.
    cut = pc.utf8_split_whitespace(strings(texts))
    pieces = cut.values.dictionary_encode()
    found = [split_words(piece) for piece in pieces.dictionary.to_pylist()]
    words, codes = np.unique(np.array([*chain(*found)], dtype=str), return_inverse=True)
    in_rows = incidence(to_numpy(pieces.indices), to_numpy(cut.offsets), len(found))
    matrix = in_rows @ incidence(codes, np.cumsum([0, *map(len, found)]), len(words))
    matrix.data[:] = 1
    matrix.sort_indices()
    return matrix, words
