"""Locates tags in a sheet's XML with NumPy. An XML parser would take longer than the load."""

from collections.abc import Iterator
from typing import IO

import numpy as np

from logit_lab.reading.workbooks.outline import MAX_INDEX

BLOCK_BYTES = 2**20
_PADDING = 64


def whole_rows(stream: IO[bytes], row_end: bytes) -> Iterator[bytes]:
    """The XML in blocks, each of which ends where a row does."""
    pending: list[bytes] = []
    while block := stream.read(BLOCK_BYTES):
        rows, end, rest = block.rpartition(row_end)
        if end:
            yield b"".join([*pending, rows, end])
            pending.clear()
        pending.append(rest)
    yield b"".join(pending)


class Tags:
    """The tags in a block of XML, known by their numbers in order."""

    def __init__(self, xml: bytes) -> None:
        self.xml = xml + b"<" + bytes(_PADDING)
        self.text = np.frombuffer(self.xml, np.uint8)
        self.starts = np.flatnonzero(self.text == ord("<"))
        self._initials = self.text[self.starts + 1]
        self._equals = np.flatnonzero(self.text == ord("="))
        self._finals = self.text[self._equals - 1]

    def named(self, name: bytes) -> np.ndarray:
        """The numbers of the opening tags of this name."""
        tags = np.flatnonzero(self._initials == name[0])
        tags = tags[self.holds(self.starts[tags] + 2, name[1:])]
        after = self.text[self.starts[tags] + 1 + len(name)]
        return tags[(after <= ord(" ")) | (after == ord(">")) | (after == ord("/"))]

    def holds(self, places: np.ndarray, word: bytes) -> np.ndarray:
        """Whether the `word` stands at each of these places in the text."""
        if not word:
            return np.ones(len(places), bool)
        runs = np.ndarray(len(self.xml) - len(word), f"S{len(word)}", self.xml, strides=1)
        return runs[places] == word

    def values(self, tags: np.ndarray, attribute: bytes) -> np.ndarray:
        """Where each tag's value of the attribute starts: in the padding, if it has none."""
        nowhere = len(self.text) - _PADDING
        signs = self._equals[self._finals == attribute[-1]]
        signs = signs[self.holds(signs - len(attribute), attribute[:-1])]
        signs = signs[self.text[signs - len(attribute) - 1] <= ord(" ")]
        places = np.full(len(self.starts) + 1, nowhere)
        places[self.starts.searchsorted(signs) - 1] = signs + 2
        return places[tags]

    def numbers(self, places: np.ndarray, letters: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The numbers written at these places in digits or column letters, and where they end."""
        zero, base = (ord("A"), 26) if letters else (ord("0"), 10)
        values, places = np.zeros(len(places), np.int64), places.copy()
        for _ in range(12):
            digits = (self.text[places] & 0xDF if letters else self.text[places]) - np.uint8(zero)
            if not (going := digits < base).any():
                break
            values = np.where(going, values * base + digits + letters, values)
            places += going
        return np.minimum(values, MAX_INDEX), places

    def number(self, tags: np.ndarray, attribute: bytes) -> np.ndarray:
        """Each tag's whole-number value of the attribute, or 0."""
        return self.numbers(self.values(tags, attribute))[0]

    def content(self, tag: int) -> str:
        """The text between this tag and the next."""
        inside = self.xml[self.starts[tag] : self.starts[min(tag + 1, len(self.starts) - 1)]]
        return inside.partition(b">")[2].decode(errors="replace")
