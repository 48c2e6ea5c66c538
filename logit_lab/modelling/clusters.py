"""Columns that say which person, account or site a row is about, found from the data.

The evidence is the intraclass correlation (ICC) of the outcome's residuals among rows that share
a value. A heading only lowers the bar.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logit_lab.columns import Numbers, Profile, parse
from logit_lab.columns.headings import suggests
from logit_lab.features.sample import sample_rows
from logit_lab.modelling.working_model import (
    SCREEN_ROWS,
    WorkingModel,
    normal_score,
    residuals_of,
    strongest,
)
from logit_lab.reading.arrow import is_among, to_numpy
from logit_lab.reading.header import BLANKS

# One-sided z scores: for any of many columns, and for one that is named as a repeating ID.
_CLEAR, _CLEAR_IF_NAMED = 4.0, 2.05
# A table of a million rows makes any ICC significant. Below this design effect none matters.
_LEAST_DESIGN_EFFECT = 1.15
# Where most rows stand alone, the few that do not must matter more.
_LEAST_IF_SINGLE = 1.5
# Fewer values than the first are a category; from the second, small groups are units.
_FEW_GROUPS, _MANY_GROUPS = 8, 25
# A group with this many rows is a site or a shop, whose own effect can be learned.
SITE_ROWS = 20
# Between these and a site, a column could as well hold towns, unless it has very many values.
_PERSON_ROWS, _MANY_UNITS = 10, 60
_SCHEDULED_GROUPS = 15
_MOST_CANDIDATES = 100


@dataclass(frozen=True)
class Cluster:
    """A column whose values group the rows.

    It is `dependent` if the data show that, and an `identifier` unless it is a quantity, such as
    an income, that merely tells people apart. `only_nests` marks a category within whose
    levels another column is fixed, which matters to standard errors alone.
    """

    column: str
    n_groups: int
    z: float
    dependent: bool = True
    is_site: bool = False
    identifier: bool = True
    only_nests: bool = False


def find_clusters(working: WorkingModel) -> list[Cluster]:
    """The table's cluster columns, the best grouping first."""
    n = working.table.n_rows
    candidates = [
        profile
        for profile in working.profiles.values()
        if profile.format.kind in ("id", "category", "number")
        if profile.repeating_id
        or _FEW_GROUPS <= profile.n_distinct <= 0.95 * (n - profile.n_missing)
    ]
    candidates.sort(key=lambda profile: profile.format.kind == "number")
    found = [c for profile in candidates[:_MOST_CANDIDATES] for c in _examine(working, profile)]
    return sorted(found, key=lambda c: (not c.dependent, c.only_nests, not c.identifier, -c.z))


def _examine(working: WorkingModel, profile: Profile) -> Iterator[Cluster]:
    name, is_named = profile.format.name, profile.repeating_id
    if (sample := _grouped_sample(working, profile)) is None:
        return
    rows, groups, values, n_groups = sample
    is_site = working.table.n_rows - profile.n_missing >= SITE_ROWS * n_groups
    z, icc, outcomes = 0.0, 0.0, working.outcomes(rows)
    if is_named or _intraclass_test(outcomes, groups)[0] > _CLEAR / 2:
        features, sources = working.features(rows, without=name)
        # Too many features would fit the groups themselves, and hide their resemblance.
        basis = strongest(features, outcomes, max(n_groups // 3, 3))
        if values is not None:
            basis = np.vstack([basis, _hinges(groups)])
        z, icc = _intraclass_test(residuals_of(outcomes, basis), groups)
    sizes = np.bincount(groups)
    least = _LEAST_DESIGN_EFFECT if is_named or np.median(sizes[groups]) > 1 else _LEAST_IF_SINGLE
    matters = 1 + (sizes @ sizes / len(rows) - 1) * icc > least
    if is_named and len(sizes) <= 0.95 * len(rows):
        yield Cluster(name, n_groups, z, z > _CLEAR_IF_NAMED and matters, is_site)
    elif z > _CLEAR_IF_NAMED and matters:
        alike = _likeness(working, features, sources, groups)
        # Rows that are alike in the other columns vouch for an ID as well as a heading does.
        if z < _CLEAR and (is_site or len(alike) < 2 or np.mean(alike) < 0.3):
            return
        is_many = n_groups >= _MANY_GROUPS
        # Rows drawn one by one give uneven counts, so even ones come from a schedule of visits.
        is_scheduled = n_groups >= _SCHEDULED_GROUPS and sizes.var() < 0.3 * sizes.mean()
        is_small = len(rows) < _PERSON_ROWS * len(sizes) or (
            n_groups >= _MANY_UNITS and not is_site
        )
        is_unit = is_many and (is_small or icc > 0.5 or profile.format.kind != "category")
        is_unit |= is_scheduled or (is_many and not is_site and max(alike, default=0) > 0.3)
        # A product fixes its price and weight exactly, while a device only colours its readings.
        varying = [icc for icc in alike if icc < 0.995]
        is_unit |= len(varying) >= 3 - is_many and float(np.mean(varying)) > (
            0.3 if is_many else 0.5
        )
        nests = n_groups >= 10 and max(alike, default=0) > 0.9
        identifier = values is None or _are_codes(name, values)
        if values is not None:
            # A measurement's rows resemble those of the next value nearly as much as each other.
            is_abrupt = _neighbour_ratio(outcomes, groups) < 0.4
            are_alike = float(np.mean(alike or [0])) > 0.5 and not is_site
            if not (is_abrupt or (are_alike and identifier)) or (is_site and not identifier):
                return
        if is_unit or nests:
            yield Cluster(name, n_groups, z, True, is_site, identifier, only_nests=not is_unit)


def _grouped_sample(
    working: WorkingModel, profile: Profile
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, int] | None:
    """Some labelled rows, in whole groups; their groups; a number's values; the number of groups.

    None for a column that cannot be an ID.
    """
    table, numbers = working.table, None
    column = table.columns[profile.format.name]
    if profile.format.kind == "number":
        parsed = parse(table, profile.format)
        assert isinstance(parsed, Numbers)
        if (parsed.values[:1_000] % 1 > 0).any():
            return None
        numbers, blank = parsed.values, np.isnan(parsed.values)
    else:
        blank = np.zeros(table.n_rows, bool)
        if profile.n_missing:
            blank = column.spread(is_among(column.spellings, BLANKS))
    codes = column.codes
    if codes is None:
        codes = to_numpy(column.spellings.dictionary_encode().indices)
    sizes = np.bincount(codes[~blank], minlength=1)
    n_groups = int(np.count_nonzero(sizes))
    # An ID has no common value, as amounts have 0 and hours have 40.
    if not profile.repeating_id and sizes.max() > max(0.1, 3 / max(n_groups, 1)) * sizes.sum():
        return None
    keep = ~blank & (working.labels >= 0)
    if table.n_rows > SCREEN_ROWS and n_groups > 2_000:
        share = max(SCREEN_ROWS / table.n_rows, 2_000 / n_groups)
        keep &= (np.random.default_rng(0).random(int(codes.max()) + 1) < share)[codes]
    rows = np.flatnonzero(keep)
    rows = rows[sample_rows(len(rows), SCREEN_ROWS)] if len(rows) > SCREEN_ROWS else rows
    if len(rows) < 2:
        return None
    values, groups = np.unique((codes if numbers is None else numbers)[rows], return_inverse=True)
    return rows, groups, None if numbers is None else values, n_groups


def _intraclass_test(residuals: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The z score and the ICC, from the products of residuals over all pairs within groups."""
    squares, sizes = np.square(residuals).sum(axis=0), np.bincount(groups)
    own = np.bincount(groups, squares)
    products = sum(np.bincount(groups, each) ** 2 for each in residuals) - own
    covariance = residuals @ residuals.T
    if not (np.trace(covariance) > 1e-9 and sizes.max() > 1):
        return 0.0, 0.0
    dimensions = np.trace(covariance) ** 2 / np.square(covariance).sum()
    variances = 2 * (own**2 - np.bincount(groups, squares**2)) / dimensions
    icc = products.sum() / (sizes @ (sizes - 1)) / squares.mean()
    # Among many values, one or two with an effect of their own are codes or spikes, not people.
    kept = np.argsort(products)[: -2 if len(sizes) >= _MANY_GROUPS else None]
    pairs, spread = (sizes * (sizes - 1.0))[kept], squares.mean()
    if_independent = 2 * pairs.sum() * spread**2 / dimensions
    # The groups' own variances allow for uneven risks, but dependence inflates them too.
    variance = min(variances[kept].sum(), 1.5 * if_independent)
    if not variance > 1e-12:
        return 0.0, 0.0
    # A χ² with the sum's third cumulant, which few groups or rare events make large.
    skew = np.mean(residuals**3, axis=1) @ np.mean(residuals**3, axis=1)
    third = 4 * pairs.sum() * skew + 8 * pairs @ (sizes[kept] - 2) * spread**3 / dimensions**2
    df = min(8 * if_independent**3 / (third**2 + 1e-300), 1e6)
    statistic = df + products[kept].sum() / np.sqrt(variance) * np.sqrt(2 * df)
    return float(normal_score(statistic, df)), float(icc)


def _neighbour_ratio(outcomes: np.ndarray, groups: np.ndarray) -> float:
    """The outcome's covariance between rows of adjacent values, over that within one value."""
    sums, sizes = np.array([np.bincount(groups, each) for each in outcomes]), np.bincount(groups)
    within = (np.square(sums).sum() - np.square(outcomes).sum()) / (sizes @ (sizes - 1))
    return float(np.vdot(sums[:, 1:], sums[:, :-1]) / (sizes[1:] @ sizes[:-1]) / within)


def _hinges(groups: np.ndarray) -> np.ndarray:
    """A spline in a number's rank, which takes up its smooth effect and leaves a code's."""
    n_values = groups.max() + 1
    knots = np.linspace(0, n_values, min(n_values // 4, 8) + 1, endpoint=False)
    basis = np.maximum(groups - knots[:, None], 0) / n_values
    return basis - basis.mean(axis=1, keepdims=True)


def _likeness(
    working: WorkingModel, features: np.ndarray, sources: np.ndarray, groups: np.ndarray
) -> list[float]:
    """The ICC of each other column, but for those that only recode this one."""
    sizes, found = np.bincount(groups), []
    for name in dict.fromkeys(sources.tolist()):
        sums = np.array([np.bincount(groups, each) for each in features[sources == name]])
        icc = float((np.square(sums).sum(axis=1).mean() - len(groups)) / (sizes @ (sizes - 1)))
        is_recoding = working.profiles[name].n_distinct == len(sizes) < _MANY_GROUPS
        column = parse(working.table, working.profiles[name].format)
        if not is_recoding or (isinstance(column, Numbers) and _is_measured(column.values)):
            found.append(icc)
    return found


def _is_measured(values: np.ndarray) -> bool:
    return bool((values[:1_000] % 1 > 0).any() or np.nanmax(values) > _MANY_GROUPS)


def _are_codes(name: str, values: np.ndarray) -> bool:
    """Whether sorted whole numbers are serial, or spread as evenly as random IDs are."""
    low, high = values[[0, -1]]
    gap = np.abs((values - low) / (high - low) - np.linspace(0, 1, len(values))).max()
    is_even = gap < 1.4 / np.sqrt(len(values)) + 0.02
    is_serial = np.mean(np.diff(values) == 1) > 0.9 and low >= 100
    is_even &= low <= 1 or high > 200
    return (is_even or is_serial) and low >= 0 and not suggests(name, "quantity")
