"""Copies and near-copies of rows that chance cannot explain, in a table with no ID for them."""

from collections.abc import Iterator, Mapping

import numpy as np

from logit_lab.columns import Labels, Numbers
from logit_lab.columns.parsed import Items, ParsedColumn, take
from logit_lab.features.sample import sample_rows
from logit_lab.reading.arrow import LONG_COLUMN
from logit_lab.threads import map_threads

_MOST_COPIES = 25
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# Rows are paired on all columns but one of this many parts, so copies may differ in a part.
_PARTS = 4
_MOST_COLUMNS = 200
# A smaller share of repeated rows hardly moves an interval.
_LEAST_SHARE = 0.05
# Repeated measurements are looked for among this many numbers, by comparing all pairs of rows.
_FEWEST_NUMBERS, _MOST_PAIRED_ROWS, _PROBES = 5, 30_000, 40


def copy_groups(columns: Mapping[str, ParsedColumn], labels: np.ndarray) -> np.ndarray | None:
    """A number for each row, shared by copies of one another; None if there are no copies."""
    parsed, n = list(columns.values()), len(labels)
    # Among a few answers that go together, such as ratings, equal rows are common.
    is_coarse = all(
        not isinstance(c, Items) and len(np.unique(_bits(take(c, np.arange(min(n, 500)))))) <= 20
        for c in parsed
    )
    for pairs, is_exact in _candidate_links(parsed, n):
        if not pairs.size or (is_coarse and (not is_exact or pairs.shape[1] < 0.4 * n)):
            continue
        groups = _components(n, *pairs)
        repeats = int(np.count_nonzero(groups != np.arange(n)))
        # Columns that go together, like a product and its price, also repeat more than chance
        # allows. Such rows differ in outcome, or form a few patterns that new rows will repeat.
        sizes = np.bincount(groups)[groups]
        # Only where most rows repeat can copies have changed their outcome and still be told.
        most = 0.6 if repeats > 0.4 * n else 0.2 if is_exact else 0.1 * are_many(repeats, n)
        differ = disagreement(labels, groups)
        # Look-alikes chain into one large group, which copies never do.
        is_chain = not is_exact and np.median(sizes[sizes > 1]) > _MOST_COPIES
        if differ < most and n - repeats > n / _MOST_COPIES and not is_chain:
            return np.where(is_exact or sizes <= 4 * _MOST_COPIES, groups, np.arange(n))
    return None


def are_many(repeats: int, n: int) -> bool:
    """Whether so many rows repeat earlier ones that intervals must allow for it."""
    return repeats >= max(_LEAST_SHARE * n, 10)


def disagreement(labels: np.ndarray, groups: np.ndarray) -> float:
    """How often two rows of a group differ in class, as a share of how often any two rows do."""
    order = np.argsort(groups, kind="stable")
    together = np.diff(groups[order]) == 0
    by_chance = chance_of_differing(labels)
    if not together.any() or not by_chance:
        return 1.0
    return float((np.diff(labels[order]) != 0)[together].mean() / by_chance)


def chance_of_differing(labels: np.ndarray) -> float:
    """How often two random rows differ in class."""
    return float(1 - ((np.bincount(labels) / len(labels)) ** 2).sum())


def mixed(values: np.ndarray, salt: int) -> np.ndarray:
    """A 64-bit hash of each 64-bit value."""
    hashes = (values + np.uint64(salt + 1)) * _ODD_MULTIPLIER
    hashes ^= hashes >> np.uint64(32)
    hashes *= _ODD_MULTIPLIER
    return hashes ^ (hashes >> np.uint64(29))


def _candidate_links(columns: list[ParsedColumn], n: int) -> Iterator[tuple[np.ndarray, bool]]:
    """Pairs of rows (2, pairs), and whether they are equal; the widest rule first."""
    close = _close_pairs([c.values for c in columns if isinstance(c, Numbers)][:_MOST_COLUMNS], n)
    parts = np.zeros((_PARTS, n), np.uint64)
    for i, column in enumerate(columns):
        part = parts[i * _PARTS // len(columns)]
        part += _bits(column)
        part *= _ODD_MULTIPLIER
        part ^= part >> np.uint64(32)
    parts = np.array([mixed(part, i) for i, part in enumerate(parts)])
    whole = parts.sum(axis=0)
    keys = [whole, *(whole - parts if len(columns) >= _PARTS else ())]
    least = [1, *[_LEAST_SHARE * n] * _PARTS]
    equal = map_threads(
        lambda i: _equal_pairs(keys[i], least[i]), range(len(keys)), n > LONG_COLUMN
    )
    exact, *near = _improbable(columns, equal, n)
    if close.size:
        # Closeness alone misses the copies whose one changed column has changed a lot.
        yield np.hstack([close, exact, *near]), False
        yield close, False
    if near:
        yield np.hstack([exact, *near]), False
    yield exact, True


def _bits(column: ParsedColumn) -> np.ndarray:
    if isinstance(column, Labels):
        return column.codes.astype(np.uint64)
    if isinstance(column, Numbers):
        return (column.values + 0.0).view(np.uint64)
    return (column.matrix @ np.random.default_rng(0).random(len(column.keys))).view(np.uint64)


def _equal_pairs(keys: np.ndarray, least: float) -> np.ndarray:
    if np.count_nonzero(np.diff(np.sort(keys)) == 0) < least:
        return np.empty((2, 0), int)
    order = np.argsort(keys)
    at = np.flatnonzero(np.diff(keys[order]) == 0)
    return order[[at, at + 1]]


def _improbable(columns: list[ParsedColumn], equal: list[np.ndarray], n: int) -> list[np.ndarray]:
    """Of the exact pairs and each set of near ones, those whose agreement is too unlikely.

    The measure is Fellegi and Sunter's match weight.
    """
    pairs = np.hstack(equal)
    log_chance = np.zeros(pairs.shape[1])
    for column in columns if pairs.size else ():
        first, second = (column.codes if isinstance(column, Labels) else _bits(column)).take(pairs)
        log_chance += (first == second) * _log_chance(column, pairs[0], n)
    by_set = np.split(log_chance, np.cumsum([own.shape[1] for own in equal]))
    return [own[:, by_set[i] < np.log((0.001 if i else 0.5) / n)] for i, own in enumerate(equal)]


def _log_chance(column: ParsedColumn, rows: np.ndarray, n: int) -> np.ndarray:
    """The log of the chance that a random row matches each of `rows` in this column."""
    if isinstance(column, Labels):
        return np.log(np.bincount(column.codes + 1) / n + 1e-300)[column.codes[rows] + 1]
    # Ticked options exclude each other, so a row's whole pattern counts as one value.
    if isinstance(column, Numbers) or column.labels:
        _, value, counts = np.unique(_bits(column), return_inverse=True, return_counts=True)
        return np.log(counts / n)[value[rows]]
    counts = np.bincount(column.matrix.indices, minlength=len(column.keys))
    return (column.matrix[rows] != 0) @ np.log(np.maximum(counts, 1) / n)


def _close_pairs(numbers: list[np.ndarray], n: int) -> np.ndarray:
    """Rows that lie far closer to each other than to the rest, as one person's visits do."""
    none = np.empty((2, 0), int)
    numbers = [x for x in numbers if len(np.unique(x[:200])) > 20] if n <= _MOST_PAIRED_ROWS else []
    if len(numbers) < _FEWEST_NUMBERS or n < 4 * _MOST_COPIES:
        return none
    # Ranks, so that a long tail does not crowd the other rows together.
    points = np.array([np.sort(x).searchsorted(x) / n - 0.5 for x in numbers], np.float32).T
    squares = np.square(points).sum(axis=1)

    def distances(rows: np.ndarray) -> np.ndarray:
        found = squares[rows, None] + squares - 2 * points[rows] @ points.T
        found[np.arange(len(rows)), rows] = np.inf
        return found

    nearest = np.sort(np.partition(distances(sample_rows(n, _PROBES)), 30)[:, :30])
    # In d dimensions, squared distance grows with a neighbour's rank to the power 2 / d.
    growth = np.median(nearest[:, 29] / np.maximum(nearest[:, 14], 1e-12))
    expected = np.median(nearest[:, 29]) / max(growth, 1) ** np.log2(30)
    if growth > 1.45 or np.mean(nearest[:, 0] < 0.3 * expected) < 0.4:
        return none
    found = []
    for rows in np.array_split(np.arange(n), n * n // 4_000_000 + 1):
        first, second = np.nonzero(distances(rows) < 0.35 * expected)
        found.append([rows[first], second])
    return np.hstack(found)


def _components(n: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each row's connected component, as its lowest row."""
    groups = np.arange(n)
    while (apart := groups[first] != groups[second]).any():
        ends = np.sort([groups[first[apart]], groups[second[apart]]], axis=0)
        np.minimum.at(groups, ends[1], ends[0])
        while (groups != groups[groups]).any():
            groups = groups[groups]
    return groups
