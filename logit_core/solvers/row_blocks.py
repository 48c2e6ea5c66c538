"""Stochastic ascent's steps for two classes, a block of rows at a time and with the same result.

A row's score is its score at the block's start, less the earlier rows' residuals times the lower
triangle of the block's Gram matrix. Each round of that system makes at least one more row exact,
and at usual rates all of them have settled within ten.
"""

import numpy as np

BLOCK = 64
SETTLED = 1e-24  # a round's squared change; what it leaves moves the weights no more than rounding
_EARLIER = np.tri(BLOCK, BLOCK + 1, k=-1)


def block_steps(
    weights: np.ndarray,
    tile: np.ndarray,
    moves: np.ndarray,
    offsets: np.ndarray,
    keep: np.ndarray | None,
    drift: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The weights after whole blocks of rows, and each row's u = tanh(score / 2) before its step.

    Row i's step is: weights = keep * weights + (u + offsets[i]) * 2 * moves[i] - drift.
    """
    shape = (-1, BLOCK, len(weights))
    rows, moves, offsets = tile.reshape(shape), moves.reshape(shape), offsets.reshape(-1, BLOCK)
    # Halved weights give half the scores, which is what tanh takes.
    half, known, decay, shift = weights / 2, np.zeros(offsets.shape), None, None
    if keep is not None or drift is not None:
        powers = (np.ones(len(half)) if keep is None else keep) ** np.arange(BLOCK + 1)[:, None]
        if drift is not None:
            drifts = (powers.cumsum(axis=0) - powers) * drift / 2
            known, shift = -np.einsum("bij,ij->bi", rows, drifts[:-1]), drifts[-1]
        if keep is not None:
            rows, moves, decay = rows * powers[:-1], moves / powers[1:], powers[-1]
    # A last column holds each row's score at the block's start, so a round is two operations.
    systems = np.empty((len(rows), BLOCK, BLOCK + 1))
    systems[..., -1] = 0
    np.matmul(rows, moves.mT, out=systems[..., :-1])
    systems *= _EARLIER
    known += np.matvec(systems[..., :-1], offsets)
    found, rounds = np.ones((len(rows), BLOCK + 1)), 4
    tanh, add, scores = np.tanh, np.add, np.empty(BLOCK)
    each = zip(rows, systems, systems[..., -1], moves, offsets, known, found, strict=True)
    for block, system, start, move, offset, rest, padded in each:
        u = tanh(add(block.dot(half), rest, start), padded[:-1])
        times, done = system.dot, rounds
        for _ in range(rounds):
            tanh(times(padded, scores), u)
        while True:
            last = u.copy()
            last -= tanh(times(padded, scores), u)
            if not (change := last.dot(last)) > SETTLED or done >= BLOCK:
                break
            done += 1
        # Checking costs as much as a round, so the next block starts with as many as this took.
        rounds = done - 1 if done and change < SETTLED / 1e3 else done
        half += (u + offset).dot(move)
        if decay is not None:
            half *= decay
        if shift is not None:
            half -= shift
    return 2 * half, found[:, :-1].ravel()
