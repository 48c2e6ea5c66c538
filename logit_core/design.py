"""The design matrix, as blocks of dense, categorical and sparse columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Categories:
    """`n_levels` indicator columns; the code -1 is a row of zeros."""

    codes: np.ndarray
    n_levels: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.n_levels


def _dense(block: Any) -> np.ndarray:
    if isinstance(block, Categories):
        return (block.codes[:, None] == np.arange(block.n_levels)).astype(float)
    return block if isinstance(block, np.ndarray) else block.toarray()


class Design:
    def __init__(self, *blocks: Any) -> None:
        self.blocks = [b.tocsr() if hasattr(b, "tocsr") else b for b in blocks]
        self.n_rows: int = blocks[0].shape[0]
        self._edges = np.cumsum([0, *(b.shape[1] for b in blocks)])
        self.n_columns = int(self._edges[-1])

    def times(self, B: np.ndarray) -> np.ndarray:
        out = np.zeros((self.n_rows, *B.shape[1:]))
        for block, part in zip(self.blocks, np.split(B, self._edges[1:-1]), strict=True):
            if isinstance(block, Categories):
                out += np.concatenate([part, np.zeros((1, *B.shape[1:]))])[block.codes]
            else:
                out += block @ part
        return out

    def transpose_times(self, R: np.ndarray) -> np.ndarray:
        if R.ndim == 1:
            return self.transpose_times(R[:, None])[:, 0]
        parts = []
        for block in self.blocks:
            if isinstance(block, Categories):
                codes = block.codes.astype(np.intp) + 1
                sums = [np.bincount(codes, r, block.n_levels + 1)[1:] for r in R.T]
                parts.append(np.stack(sums, axis=1))
            else:
                parts.append(block.T @ R)
        return np.concatenate(parts)

    def gram(self, weights: np.ndarray) -> np.ndarray:
        out = np.zeros((self.n_columns, self.n_columns))
        for start in range(0, self.n_rows, 4096):
            rows = slice(start, start + 4096)
            X = self.take_rows(rows).to_dense()
            out += X.T @ (X * weights[rows, None])
        return out

    def take_rows(self, rows: np.ndarray | slice) -> "Design":
        return Design(
            *(
                Categories(b.codes[rows], b.n_levels) if isinstance(b, Categories) else b[rows]
                for b in self.blocks
            )
        )

    def take_columns(self, columns: Any) -> "Design":
        columns = np.arange(self.n_columns)[columns]
        owners = np.searchsorted(self._edges, columns, side="right") - 1
        cuts = np.flatnonzero(np.diff(owners)) + 1
        parts: list[Any] = [np.empty((self.n_rows, 0))]
        for run, owner in zip(np.split(columns, cuts), np.split(owners, cuts), strict=True):
            if len(run):
                block, local = self.blocks[owner[0]], run - self._edges[owner[0]]
                if isinstance(block, Categories):
                    recode = np.full(block.n_levels + 1, -1)
                    recode[local] = np.arange(len(local))
                    parts.append(Categories(recode[block.codes], len(local)))
                else:
                    parts.append(block[:, local])
        return Design(*parts)

    def to_dense(self) -> np.ndarray:
        return np.hstack([_dense(b) for b in self.blocks], dtype=float)
