"""Free text as the set of words in each row."""

import re
import unicodedata
from collections.abc import Callable, Sequence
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
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]+")
# In Japanese a word as a rule ends where its hiragana do.
_JAPANESE_WORD = re.compile(".+?(?:[\u3040-\u309f](?![\u3040-\u309f])|$)")
# Marks that no word holds: of a character n-gram, and of the two ends of a word or phrase.
GRAM, START, END = "~", "<", ">"


def split_words(text: str) -> list[str]:
    """A text's lower-case tokens. A number of 3 or more digits counts by length: 0800 is ####.

    Part of model format 1, which stores these tokens: version 1 files need exactly this mapping.
    """
    text = unicodedata.normalize("NFKC", text).lower()
    words = ["#" * len(w) if len(w) > 2 and w.isdigit() else w for w in _WORD.findall(text)]
    for run in _UNSPACED_RUN.findall(text):
        words += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    return words


def split_tokens(text: str) -> list[str]:
    """A text's words, and the first and last character of each phrase that has no spaces.

    Part of model format 2. A version 1 model has no key for the added tokens, and so ignores them.
    """
    runs = [] if text.isascii() else phrases(text)
    return split_words(text) + [edge for run in runs for edge in (START + run[0], run[-1] + END)]


def character_grams(word: str) -> list[str]:
    """The 3- and 4-grams of a word of letters, with its ends marked. Part of model format 2."""
    if not word[0].isalpha() or is_unspaced(word):
        return []
    marked = START + word + END
    grams = (GRAM + marked[i : i + n] for n in (3, 4) for i in range(len(marked) - n + 1))
    return list(dict.fromkeys(grams))


def phrases(text: str) -> list[str]:
    """The runs of a text in scripts that are written without spaces."""
    return _UNSPACED_RUN.findall(unicodedata.normalize("NFKC", text))


def is_unspaced(token: str) -> bool:
    """Whether a token is of a script that is written without spaces."""
    return _UNSPACED_RUN.search(token) is not None


def segment(phrase: str) -> list[str]:
    """One of the `phrases` cut into words, for display alone. Thai stays whole."""
    if not _HAN.fullmatch(phrase):
        return _JAPANESE_WORD.findall(phrase)
    import rjieba

    return rjieba.cut(phrase)


def incidence(members: Sequence[Sequence[int]], width: int) -> Any:
    """A sparse 0/1 matrix with a row for each list of column numbers."""
    columns = np.fromiter(chain.from_iterable(members), int)
    return _incidence(columns, np.cumsum([0, *map(len, members)]), width)


def _incidence(columns: np.ndarray, starts: np.ndarray, width: int) -> Any:
    from scipy import sparse

    return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(starts) - 1, width))


def word_matrix(
    texts: Sequence[str], split: Callable[[str], list[str]] = split_words
) -> tuple[Any, np.ndarray]:
    """A sparse 0/1 matrix of rows by words, and the words in sorted order."""
    # Arrow cuts at spaces, so that Python has only each different piece to look at.
    cut = pc.utf8_split_whitespace(strings(texts))
    pieces = cut.values.dictionary_encode()
    found = [split(piece) for piece in pieces.dictionary.to_pylist()]
    words, codes = np.unique(np.array([*chain(*found)], dtype=str), return_inverse=True)
    in_rows = _incidence(to_numpy(pieces.indices), to_numpy(cut.offsets), len(found))
    matrix = in_rows @ _incidence(codes, np.cumsum([0, *map(len, found)]), len(words))
    matrix.data[:] = 1
    matrix.sort_indices()
    return matrix, words
