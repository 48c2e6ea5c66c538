"""Categorical columns, multiplied through their codes with no one-hot matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_core.design.blocks import Block, Rows

# A joint code's lookup table is rebuilt for each chunk of rows, so it must be far shorter.
MOST_COMBINATIONS = 2048
ROWS_PER_COMBINATION = 16


@dataclass(frozen=True, eq=False)
class Categories:
    """A block of `n_levels` indicator columns. The code -1 is a row of zeros."""

    codes: np.ndarray
    n_levels: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.n_levels


@dataclass(frozen=True, eq=False)
class _Joint:
    """Several categorical columns as one, so that one lookup and one count serve them all.

    Fits on many such columns are 1.5 to 2.3 times as fast for it.
    """

    codes: np.ndarray  # (rows,), in few bytes
    columns: np.ndarray  # (members, combinations): the indicators that each code switches on

    def indices(self, rows: slice) -> np.ndarray:
        return self.codes[rows].astype(np.intp, copy=False)  # NumPy's own cast is slower


@dataclass(frozen=True, eq=False)
class Indicators(Block):
    """Neighbouring `Categories` as one block."""

    codes: np.ndarray  # (members, rows)
    sizes: np.ndarray  # (members,)

    @classmethod
    def of(cls, members: list[Categories]) -> "Indicators":
        sizes = np.array([member.n_levels for member in members])
        codes = np.stack([member.codes for member in members])
        if codes.size and (codes.min() < -1 or (codes.max(axis=1) >= sizes).any()):
            raise ValueError("Category codes must lie between -1 and n_levels - 1.")
        return cls(codes.astype(np.min_scalar_type(-sizes.max() - 1), copy=False), sizes)

    @cached_property
    def shape(self) -> tuple[int, int]:
        return self.codes.shape[1], int(self.sizes.sum())

    @property
    def work(self) -> float:
        return 2 * len(self.sizes)

    @cached_property
    def _starts(self) -> np.ndarray:
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def _levels(self) -> np.ndarray:
        """Each indicator's level within its member."""
        return (np.arange(self.shape[1]) - self._starts.repeat(self.sizes)).astype(self.codes.dtype)

    @cached_property
    def _joints(self) -> list[_Joint]:
        limit = min(MOST_COMBINATIONS, self.shape[0] // ROWS_PER_COMBINATION)
        groups: list[list[int]] = []
        room: list[int] = []
        for member in np.argsort(-self.sizes).tolist():
            size = int(self.sizes[member]) + 1
            group = next((g for g, left in enumerate(room) if size <= left), len(room))
            if group == len(room):
                groups.append([])
                room.append(limit)
            groups[group].append(member)
            room[group] //= size
        return [self._join(group) for group in groups]

    def _join(self, members: list[int]) -> _Joint:
        sizes = self.sizes[members] + 1
        codes: np.ndarray = np.zeros(self.shape[0], np.int16 if sizes.prod() < 2**15 else np.intp)
        for member, size in zip(members, sizes.tolist(), strict=True):
            codes *= size
            codes += self.codes[member]
            codes += 1
        levels = np.array(np.unravel_index(np.arange(sizes.prod()), sizes))
        # The code -1 points at a spare column past the end.
        columns = np.where(levels > 0, levels - 1 + self._starts[members, None], self.shape[1])
        return _Joint(codes, columns)

    def times(self, coefficients: np.ndarray, rows: slice) -> np.ndarray:
        padded = np.zeros((len(coefficients), self.shape[1] + 1))
        padded[:, :-1] = coefficients
        parts = (
            padded.take(joint.columns, axis=1).sum(axis=1).take(joint.indices(rows), axis=1)
            for joint in self._joints
        )
        scores = next(parts)
        for part in parts:
            scores += part
        return scores

    def transpose_times(self, values: np.ndarray, rows: slice) -> np.ndarray:
        totals = np.zeros((len(values), self.shape[1] + 1))
        for joint in self._joints:
            indices, (members, combinations) = joint.indices(rows), joint.columns.shape
            for total, weights in zip(totals, values, strict=True):
                sums = np.zeros(combinations)
                np.add.at(sums, indices, weights)
                np.add.at(total, joint.columns.ravel(), np.concatenate(members * [sums]))
        return totals[:, :-1]

    def fill(self, tile: np.ndarray, rows: Rows) -> None:
        codes = self.take_rows(rows).codes
        tile.T[:] = codes.repeat(self.sizes, axis=0) == self._levels[:, None]

    def take_rows(self, rows: Rows) -> "Indicators":
        codes = self.codes[:, rows] if isinstance(rows, slice) else self.codes.take(rows, axis=1)
        return Indicators(codes, self.sizes)

    def take_columns(self, columns: np.ndarray) -> "Indicators":
        if len(columns) == self.shape[1]:
            return self
        owners = np.arange(len(self.sizes)).repeat(self.sizes)[columns]
        members = []
        for member in np.unique(owners):
            kept = self._levels[columns[owners == member]]
            recode = np.full(self.sizes[member] + 1, -1, self.codes.dtype)
            recode[kept] = np.arange(len(kept))
            members.append(Categories(recode[self.codes[member]], len(kept)))
        return Indicators.of(members)
