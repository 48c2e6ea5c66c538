"""Extreme rows: those with a cell so far out that its square drowns the rest of its column."""

import numpy as np

from logit_core.design import Design
from logit_core.design.blocks import EXTREME, Dense, Sparse

_GROUP_CELLS = 2**22
_SAMPLE_ROWS = 1_000
_LEAST_CELLS = 20  # that are not zero, for the sample to show a column's spread


def typical_spread(values: np.ndarray) -> np.ndarray:
    """Each centred column's spread, however many cells are zero or extreme; 1 if it has none.

    It is the median distance from zero or, if less, the range that the median gap would fill.
    """
    both = np.abs(np.concatenate([values, values], axis=1))
    ordered, width = np.sort(values, axis=0), values.shape[1]
    both[0, width:], both[1:, width:] = 0, ordered[1:] - ordered[:-1]
    both.sort(axis=0)
    counts = (both > 0).sum(axis=0)
    medians = both[len(both) - 1 - counts // 2, np.arange(2 * width)]
    spread = np.minimum(medians[:width], medians[width:] * counts[width:])
    return np.where(spread > 0, spread, 1)


def extremeness(
    design: Design, columns: np.ndarray, least_spread: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """How many spreads out each row's furthest cell lies, and which `columns` hold such cells.

    The design is centred. A row with no extreme cell has 1.
    """
    sizes, holders = np.ones(design.n_rows), [columns[:0]]
    step = _GROUP_CELLS // design.n_rows + 1
    for start in range(0, len(columns), step):
        group = columns[start : start + step]
        values = design.take_columns(group).to_dense()
        sample = values[:: design.n_rows // _SAMPLE_ROWS + 1]
        spread = typical_spread(sample)
        if (rare := (sample != 0).sum(axis=0) < _LEAST_CELLS).any():
            spread[rare] = typical_spread(values[:, rare])
        if least_spread is not None:
            spread = np.maximum(spread, least_spread[group])
        distances = np.abs(values, out=values)
        if distances.max() <= EXTREME * spread.min():
            continue
        if (extreme := distances.max(axis=0) > EXTREME * spread).any():
            holders.append(group[extreme])
            np.maximum(sizes, (distances[:, extreme] / spread[extreme]).max(axis=1), out=sizes)
    return np.where(sizes > EXTREME, sizes, 1), np.concatenate(holders)


def probe_spread(design: Design, rows: int) -> np.ndarray:
    """Each column's spread as a few rows show it. A sparse block's columns share one."""
    spreads = []
    for block in design.stored_blocks:
        if isinstance(block, Dense):
            sample = block.values[:: design.n_rows // rows + 1] - block.centre
            spreads.append(typical_spread(sample))
        elif isinstance(block, Sparse) and block.matrix.nnz:
            cells = np.abs(block.matrix.data[:: block.matrix.nnz // rows + 1])
            spreads.append(np.full(block.shape[1], np.sort(cells)[len(cells) // 4] or 1))
        else:
            spreads.append(np.full(block.shape[1], np.inf))
    return np.concatenate(spreads)
