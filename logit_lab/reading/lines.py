"""Checks and evens out the rows of delimited text with NumPy, a block of bytes at a time."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

_BLOCK = 2**18
_QUOTE, _FEED, _RETURN = b'"\n\r'


def _blocks(text: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    return ((start, text[start : start + _BLOCK]) for start in range(0, len(text), _BLOCK))


def count_lines(data: bytes) -> int:
    """The number of lines, whichever way they end."""
    return (data.count(b"\n") or data.count(b"\r")) + (not data.endswith((b"\n", b"\r")))


def cut_at_lines(text: np.ndarray, size: int) -> list[np.ndarray]:
    """Pieces of whole lines, each of about `size` bytes."""
    cuts = {0, len(text)}
    for aim in np.linspace(0, len(text), len(text) // size + 2, dtype=int)[1:-1]:
        feeds = (s + np.flatnonzero(block == _FEED)[:1] for s, block in _blocks(text[aim:][:size]))
        cuts.update(aim + 1 + next(filter(len, feeds), np.empty(0, int)))
    return [text[start:end] for start, end in pairwise(sorted(cuts))]


def has_valid_quoting(text: np.ndarray, separators: str) -> bool:
    """Whether quotes only ever enclose a whole cell, so that none can swallow a row."""
    is_edge = np.isin(np.arange(256), [_QUOTE, _FEED, _RETURN, *separators.encode()])
    inside = 0
    for start, block in _blocks(text):
        quotes = np.flatnonzero(block == _QUOTE) + start
        outer = np.r_[quotes[inside::2] - 1, quotes[1 - inside :: 2] + 1]
        if not is_edge[text.take(outer, mode="clip")].all():
            return False
        inside = (inside + len(quotes)) % 2
    return not inside


def measure_rows(text: np.ndarray, separator: str) -> tuple[np.ndarray, np.ndarray]:
    """Where each row ends, and how many cells it has. The quotes must be sound."""
    ends, tallies, inside, n_marks = [], [], 0, 0
    for start, block in _blocks(text):
        marks = np.flatnonzero((block == ord(separator)) | (block == _FEED))
        quotes = np.flatnonzero(block == _QUOTE)
        if inside or len(quotes):
            marks = marks[quotes.searchsorted(marks) % 2 == inside]
        feeds = np.flatnonzero(block[marks] == _FEED)
        ends.append(marks[feeds] + start)
        tallies.append(feeds + n_marks)
        inside, n_marks = (inside + len(quotes)) % 2, n_marks + len(marks)
    if text[-1] != _FEED:
        ends.append(np.array([len(text)]))
        tallies.append(np.array([n_marks]))
    return np.concatenate(ends), np.diff(np.concatenate(tallies), prepend=-1)


def padded(text: np.ndarray, separator: str, ends: np.ndarray, lacking: np.ndarray) -> np.ndarray:
    """The text with as many more cells in each row as it is `lacking`."""
    places = np.repeat(ends, lacking)
    places -= (places > 0) & (text[places - 1] == _RETURN)
    result, done = np.empty(len(text) + len(places), np.uint8), 0
    for start, block in _blocks(text):
        upto = int(places.searchsorted(start + len(block), "right"))
        longer = np.insert(block, places[done:upto] - start, ord(separator))
        result[start + done :][: len(longer)], done = longer, upto
    return result
