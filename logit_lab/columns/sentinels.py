"""Sentinels: values such as 999 or −9 that stand for "missing", known by form and by distance."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from logit_lab.columns.labels import label_key
from logit_lab.columns.quantities import Quantities
from logit_lab.reading import Column

# 99, 998, 9990, 999.9 and 8888, with either sign; and −1 to −9.
_FORM = re.compile(r"-?(9+[5-9]|99+\d|99+\.9+|([6-8])\2+|1111+)|-[1-9]")
# A survey uses a few codes together, as 7, 8 and 9 for its reasons for no answer.
_MOST_CODES = 5
_FEWEST_ROWS = 20
_FEW_VALUES = 10


@dataclass(frozen=True)
class Suspects:
    """The values that may be sentinels, those of them beyond doubt, and the range of the rest."""

    codes: tuple[float, ...] = ()
    certain: tuple[float, ...] = ()
    rest: tuple[float, float] = (np.nan, np.nan)


_NONE = Suspects()


def code_text(code: float) -> str:
    """A code as it would be typed."""
    return f"{code:.15g}"


def find_suspects(column: Column, found: Quantities) -> Suspects:
    """The suspects at the two ends of a column of numbers."""
    low, high = found.extremes
    at_an_end = high == 9 or _has_form(low) or _has_form(high)
    if not (column.value_labels or (at_an_end and _has_gap(found))):
        return _NONE
    values, places = np.unique(found.values[~found.blank], return_inverse=True)
    counts = np.bincount(places, column.counts[~found.blank])
    labelled = _labelled(column, values)
    values, counts = values[~np.isin(values, labelled)], counts[~np.isin(values, labelled)]
    codes, certain = [*labelled], [*labelled]
    # Each end is judged against values that the other end's codes do not stretch.
    start = _run(values) if len(values) and values[0] < -9 else 0
    for end in (1, -1):
        skipped = start if end == 1 else 0
        ordered, weights = values[skipped:][::end], counts[skipped:][::end]
        verdicts = [
            (_judge(ordered[:-n], weights[:-n], ordered[-n:], weights[-n:]), n)
            for n in range(1, min(_run(ordered[::-1]), len(ordered) - 2) + 1)
        ]
        # Inner values go with the outer ones only if they are far from the rest themselves.
        verdict, n = max(verdicts, default=(0, 0))
        if verdict:
            codes += ordered[-n:].tolist()
            certain += ordered[-n:].tolist() * (verdict == 2)
            values, counts = values[~np.isin(values, codes)], counts[~np.isin(values, codes)]
    if not codes:
        return _NONE
    return Suspects(tuple(sorted(codes)), tuple(sorted(certain)), (values[0], values[-1]))


def _has_gap(found: Quantities) -> bool:
    """A quick look at both ends for the least that sets a code apart: a gap, or its sign."""
    lowest, highest = found.ends
    least = max(0.1 * (highest[-1] - lowest[-1]), 1)
    gaps = (abs(b - a) for end in (lowest, highest) for a, b in pairwise(end))
    return lowest[0] < 0 <= lowest[-1] or any(gap > least for gap in gaps)


def _has_form(value: float) -> bool:
    is_round = value % 1 == 0 or abs(value) > 99
    return is_round and _FORM.fullmatch(code_text(value)) is not None


def _run(values: np.ndarray) -> int:
    """How many of the first values have the form of a code. 7 and 8 count only after 9."""
    first = values[:_MOST_CODES].tolist()
    fits = [_has_form(x) or (x in (7, 8, 9) and first[0] == 9) for x in first]
    return [*fits, False].index(False)


def _labelled(column: Column, values: np.ndarray) -> list[float]:
    """Codes that the file names in words, as 98 "Refused", and that lie off the scale."""
    worded = {label_key(c) for c, label in column.value_labels if not re.search(r"\d", label)}
    named = np.array([code_text(x) in worded for x in values.tolist()] if worded else [], bool)
    if not named.any() or named.all():
        return []
    low, high = values[~named][[0, -1]]
    return [
        x
        for x in values[named].tolist()
        if (x > high and (_has_form(x) or (x in (8, 9) and x > high + 2 and 7 not in values)))
        or (x < 0 <= low and _has_form(x))
    ]


def _judge(rest: np.ndarray, counts: np.ndarray, codes: np.ndarray, rows: np.ndarray) -> int:
    """0 for real values, 1 if in doubt, 2 for sentinels. The arrays run toward the far end."""
    span, gap = abs(rest[-1] - rest[0]), abs(codes[0] - rest[-1])
    n_rows, digits = rows.sum(), len(f"{abs(codes[0]):.0f}")
    steps = np.abs(np.diff(rest))
    is_scale = bool((steps == 1).all())
    is_varied = len(rest) > _FEW_VALUES
    if np.mean((rest % 10 == 9) | (np.round(rest % 1, 2) == 0.99)) > 0.5:
        return 0  # prices
    can_be_sure = counts.sum() >= _FEWEST_ROWS and (is_varied or np.median(steps) == 1)
    is_spike = n_rows >= 5 and rows.max() > 3 * counts[-5:].mean()

    if codes[0] < 0 <= rest[-1]:  # the only negative values
        if (digits > 1 and n_rows > 1) or (gap >= 6 and n_rows >= 3 and rows.max() > 1):
            return 1 + int(can_be_sure)
        if n_rows >= 5 and ((is_varied and is_spike) or (is_scale and gap >= 2 and len(rest) > 2)):
            return 1
    if digits == 1:
        return int(is_scale and gap >= 3 and n_rows >= 3 and counts[-1] >= 5)

    # In a long tail, as of amounts, the next value may well be several times the last.
    quartiles = rest[np.searchsorted(np.cumsum(counts), np.array([0.25, 0.75]) * counts.sum())]
    has_tail = abs(rest[-1] - quartiles[1]) > 4 * abs(quartiles[1] - quartiles[0])
    far = (10 if has_tail else 2) * (1 if n_rows > 1 else 2 if digits > 2 else 5)
    if gap > far * span:
        return 1 + int(can_be_sure)
    if gap > 2 * span:
        return int(n_rows > 1 or digits > 2 or not has_tail)
    is_apart = gap > 0.1 * span and gap > 3 * steps[-3:].max()
    return int(is_varied and is_spike and is_apart and not has_tail)
