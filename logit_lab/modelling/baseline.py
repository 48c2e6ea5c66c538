"""What a model keeps of its training run, so that later files and models can be set against it."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np


@dataclass(frozen=True)
class Baseline:
    """The training scores' `shares` in the bins that `edges` close.

    `deviance` is that of an ordinary maximum-likelihood fit with `df` slopes, and else None. Two
    models with one `checksum` were trained on the same rows' outcomes.
    """

    edges: tuple[float, ...]
    shares: tuple[float, ...]
    deviance: float | None
    df: int
    checksum: int

    @classmethod
    def of(
        cls,
        probabilities: np.ndarray,
        labels: np.ndarray,
        rows: np.ndarray,
        deviance: float | None,
        df: int,
    ) -> "Baseline":
        scores = score_of(probabilities)
        # A hair above each decile, so that rows which tie there stay together despite rounding.
        edges = np.unique(np.quantile(scores, np.arange(1, 10) / 10, method="lower")) * (1 + 1e-9)
        shares = np.bincount(np.searchsorted(edges, scores), minlength=len(edges) + 1) / len(scores)
        checksum = crc32(np.array([labels, rows], "<i8").tobytes())
        return cls(tuple(edges.tolist()), tuple(shares.tolist()), deviance, df, checksum)


@dataclass(frozen=True)
class Recalibration:
    """A correction to a model's level on a later `file`: `shifts` were added to its intercepts."""

    file: str
    rows: int
    shifts: tuple[float, ...]


def score_of(probabilities: np.ndarray) -> np.ndarray:
    """The positive class's probability or, of many classes, the highest."""
    return probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities.max(axis=1)
