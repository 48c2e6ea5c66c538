"""A sketch by which a model knows its training rows again, without holding any.

It is a bottom-k sketch: of the rows whose hash falls under a threshold, it keeps 16 other bits.
Those are too few to recover a row, and enough to count how many of another file's rows match.
"""

from dataclasses import dataclass

import numpy as np

from logit_lab.features.rows import EncodedRows
from logit_lab.modelling.duplicate_rows import mixed

_SIZE = 256


@dataclass(frozen=True)
class Fingerprint:
    """`repeat_share` of the training rows equal another, as new rows then will by chance."""

    threshold: int
    marks: tuple[int, ...]
    repeat_share: float
    checksum: int

    @classmethod
    def of(cls, encoded: EncodedRows, labels: np.ndarray) -> "Fingerprint":
        hashes = np.sort(_row_hashes(encoded, labels))
        distinct = hashes[np.r_[True, hashes[1:] != hashes[:-1]]]
        threshold = int(distinct[_SIZE] >> np.uint64(32)) if len(distinct) > _SIZE else 2**32
        marks = np.unique(distinct[distinct >> np.uint64(32) < threshold].astype(np.uint16))
        repeat_share = 1 - len(distinct) / len(hashes)
        return cls(threshold, tuple(marks.tolist()), repeat_share, _checksum(hashes))

    def share_seen(self, encoded: EncodedRows, labels: np.ndarray) -> float:
        """About what share of these rows were trained on; 0 unless more than chance would match."""
        hashes = _row_hashes(encoded, labels)
        if _checksum(hashes) == self.checksum:
            return 1.0
        probes = hashes[hashes >> np.uint64(32) < self.threshold]
        share = float(np.isin(probes.astype(np.uint16), self.marks).mean()) if len(probes) else 0.0
        return share if share > 0.1 + 2 * self.repeat_share else 0.0


def _checksum(hashes: np.ndarray) -> int:
    return int(hashes.sum() >> np.uint64(32))


def _row_hashes(encoded: EncodedRows, labels: np.ndarray) -> np.ndarray:
    """Part of the model file's format. Single precision forgives a file saved another way."""
    hashes = labels.astype(np.uint64)
    for values in encoded.values.values():
        if values.ndim == 2:
            values = values @ np.sin(np.arange(1, values.shape[1] + 1))
        with np.errstate(over="ignore"):
            hashes = hashes * np.uint64(0x100000001B3) + (values.astype(np.float32) + 0).view(
                np.uint32
            )
        hashes ^= hashes >> np.uint64(31)
    return mixed(hashes, 0)
