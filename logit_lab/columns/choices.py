"""Tick-all-that-apply columns, whose cells list options: `Email; Post` or `1,4`."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from logit_lab.columns.formats import ColumnFormat, Items
from logit_lab.columns.labels import BLANK_KEYS, label_key, missing_keys, sort_key
from logit_lab.reading import Column
from logit_lab.reading.names import tidy

MAX_OPTIONS = 60
_SEPARATORS = ";|, "
_JUDGED = 500
_CODES = re.compile(r"(0|[1-9]\d?)([;|, ] ?(0|[1-9]\d?))*")


def split_options(cell: str, separator: str) -> list[str]:
    """The options in a cell. A separator within brackets is part of its option."""
    if "(" in cell:
        parts = re.split(rf"{re.escape(separator)}(?![^()]*\))", cell)
    else:
        parts = cell.split(separator)
    return [part for part in map(str.strip, parts) if part]


def find_separator(column: Column, sample: Sequence[str]) -> str | None:
    """The separator under which the cells are lists drawn from one small set, if there is one."""
    text = "\n".join(sample)
    for separator in _SEPARATORS:
        if text.count(separator) < 3:
            continue
        are_codes = sum(bool(_CODES.fullmatch(cell)) for cell in sample) >= 0.9 * len(sample)
        if not are_codes and (separator == " " or not re.search(r"[^\W\d]{2}|[A-Z]", text)):
            continue
        cells = dict.fromkeys(map(str.strip, column.spellings[:_JUDGED].to_pylist()))
        lists = [split_options(cell, separator) for cell in cells]
        if _recombine(lists) and (not are_codes or separator != "," or _are_no_decimals(lists)):
            return separator
    return None


def _recombine(lists: list[list[str]]) -> bool:
    """Whether a few options recur in lists of several lengths, and in no fixed place."""
    several = [parts for parts in lists if len(parts) > 1]
    if len(several) < 3 or len(set(map(len, filter(None, lists)))) < 2:
        return False
    mentions = Counter(part for parts in several for part in parts)
    common = {part for part, count in mentions.most_common(MAX_OPTIONS) if count > 1}
    repeats = sum(len(set(parts)) < len(parts) for parts in several)
    if (
        sum(map(mentions.__getitem__, common)) < 0.75 * mentions.total()
        or repeats > len(several) / 50
    ):
        return False
    # In "Austin, Texas" a part is always first or always later.
    first = {parts[0] for parts in lists if parts}
    later = {part for parts in several for part in parts[1:]}
    return len(common & first & later) >= max(2, len(common) / 3)


def _are_no_decimals(lists: list[list[str]]) -> bool:
    """`1,4` is no decimal if lists also run to three, or if all pairs rise, to various ends."""
    if any(len(parts) > 2 for parts in lists):
        return True
    pairs = [parts for parts in lists if len(parts) == 2]
    alone = {parts[0] for parts in lists if len(parts) == 1}
    rise = all(a.isdigit() and b in alone and b.isdigit() and int(a) < int(b) for a, b in pairs)
    return rise and len({b for _, b in pairs}) > 1


def read_choices(column: Column, format: ColumnFormat) -> Items:
    """A 0/1 matrix of rows by options, each under its commonest spelling."""
    from scipy import sparse

    if column.codes is None:
        column = Column.coded(column.name, column.spellings)
    lists = [split_options(cell, format.separator or ";") for cell in column.spellings.to_pylist()]
    mentions = Counter(part for parts in lists for part in parts)
    key_of = {part: label_key(part) for part in mentions}
    spelled = {key_of[part]: tidy(part) for part, _ in reversed(mentions.most_common())}
    keys = sorted(spelled.keys() - BLANK_KEYS - missing_keys(format), key=sort_key)
    place = {key: i for i, key in enumerate(keys)}
    ticked = [sorted({place[key_of[p]] for p in parts if key_of[p] in place}) for parts in lists]
    options = np.array([i for row in ticked for i in row], np.int32)
    starts = np.cumsum([0, *map(len, ticked)])
    matrix = sparse.csr_array((np.ones(len(options)), options, starts), (len(lists), len(keys)))
    return Items(matrix[column.codes], np.array(keys, str), tuple(map(spelled.__getitem__, keys)))


def commonest_separator(sample: Sequence[str]) -> str:
    """The separator for a column that the user calls a list, whatever the evidence."""
    return max(_SEPARATORS.strip(), key="".join(sample).count)
