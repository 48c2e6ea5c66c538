"""Rows that hold counts: so many events out of so many trials."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from logit_core import Penalty, Settings, fit, probabilities
from logit_lab.columns import ColumnFormat, Profile
from logit_lab.columns.parsed import ParsedColumn, as_numbers, take
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import learn_encoder
from logit_lab.features.encoders.base import LevelOptions
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import sample_rows
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.base_terms import base_terms
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import Table

_MOST_CANDIDATES = 30
_FEWEST_ROWS = 4
_MOST_ROWS = 20_000
# Overdispersion counts from this ratio of variances, and with p under 0.005.
_LEAST_DISPERSION, _Z = 1.3, 2.58
_TRIALS_WORDS = {"n", "trials", "total", "sent", "attempts", "tested", "exposed", "size", "visits"}


def read_counts(table: Table, events: ColumnFormat, trials: ColumnFormat) -> np.ndarray:
    """Each row's trials without and with the event (n, 2); none where either cell is blank."""
    columns = [as_numbers(table, format) for format in (events, trials)]
    for format, numbers in zip((events, trials), columns, strict=True):
        wrong = numbers.unreadable | (numbers.values < 0) | (numbers.values % 1 > 0)
        if wrong.any():
            raise InputError(
                f"{quoted(format.name)} in row {table.row_numbers[wrong.argmax()]} is not a whole "
                "number of 0 or more, so it cannot count events or trials."
            )
    hits, totals = (numbers.values for numbers in columns)
    if (over := hits > totals).any():
        at = over.argmax()
        raise InputError(
            f"Row {table.row_numbers[at]} has more events than trials: {quoted(events.name)} is "
            f"{hits[at]:,.0f}, and {quoted(trials.name)} is {totals[at]:,.0f}."
        )
    known = ~np.isnan(hits + totals)
    counts = np.where(known[:, None], np.column_stack([totals - hits, hits]), 0)
    return np.minimum(counts, 2**40).astype(np.int64)


def is_overdispersed(
    columns: Mapping[str, ParsedColumn],
    predictors: list[ColumnFormat],
    counts: np.ndarray,
    recipe: Recipe,
) -> bool:
    """Whether the rows' counts vary more than independent trials would, by Pearson's χ²."""
    rows = np.flatnonzero(counts.any(axis=1))
    rows = rows[sample_rows(len(rows), _MOST_ROWS)]
    own = {f.name: take(columns[f.name], rows) for f in predictors if f.kind != "text"}
    inputs = {
        f.name: learn_encoder(f, own[f.name], LevelOptions()) for f in predictors if f.name in own
    }
    encoded = EncodedRows.of(inputs, own, len(rows))
    encoder = Encoder(inputs, base_terms(inputs, encoded, replace(recipe, penalty="none")))
    design, counts, twice = encoder.design(encoded), counts[rows], np.arange(2 * len(rows))
    scales = np.concatenate([np.empty(0), *(term.prior_scale(encoded) for term in encoder.terms)])
    result = fit(
        design.take_rows(twice // 2),
        twice % 2,
        2,
        weights=counts.ravel().astype(float),
        penalty=Penalty(ridge=0.01 * scales**2),
        settings=Settings(tolerance=1e-8),
    )
    expected = probabilities(design.times(result.coefficients) + result.intercepts)
    variances = counts.sum(axis=1) * expected.prod(axis=1)
    gaps = counts[:, 1] - counts.sum(axis=1) * expected[:, 1]
    # Pearson's statistic is erratic where hardly an event, or a non-event, is expected.
    used = variances >= 0.5
    if (df := int(used.sum()) - int((~encoder.references).sum()) - 1) < 1:
        return False
    dispersion = float((gaps[used] ** 2 / variances[used]).sum()) / df
    # Wilson and Hilferty's normal approximation to χ².
    z = (dispersion ** (1 / 3) - 1 + 2 / (9 * df)) / (2 / (9 * df)) ** 0.5
    return bool(dispersion > _LEAST_DISPERSION and z > _Z)


def propose_trials(table: Table, target: str, profiles: Mapping[str, Profile]) -> str | None:
    """The column that the outcome seems to count events out of, if there is one.

    It is never below the outcome, and is constant or rises with it, or is named as a total.
    """

    def counts(name: str) -> np.ndarray | None:
        numbers = as_numbers(table, profiles[name].format)
        wrong = numbers.unreadable | (numbers.values < 0) | (numbers.values % 1 > 0)
        return None if wrong.any() or np.isnan(numbers.values).mean() > 0.5 else numbers.values

    own = profiles[target]
    if own.format.kind not in ("number", "id") or own.n_distinct < 3 or table.sparse is not None:
        return None
    if (events := counts(target)) is None:
        return None
    merits = {}
    names = [n for n, p in profiles.items() if p.format.kind == "number" or p.n_distinct == 1]
    for name in [name for name in names if name != target][-_MOST_CANDIDATES:]:
        if (trials := counts(name)) is None or (events > trials).any():
            continue
        known = ~np.isnan(events + trials)
        hits, totals = events[known], trials[known]
        if known.sum() < _FEWEST_ROWS or not np.ptp(hits) or (hits == totals).all():
            continue
        is_named = not _TRIALS_WORDS.isdisjoint(name.lower().replace("_", " ").split())
        rise = np.corrcoef(hits, totals)[0, 1] if np.ptp(totals) else 1.0
        # A few codes, as of a rating, lie below most columns, and may rise with some.
        is_count = own.n_distinct > min(10, known.sum() / 3) or (hits == totals).any()
        reaches = (hits / np.maximum(totals, 1)).max() > 0.2
        if not is_named and (totals == 100).all():  # likelier a percentage
            continue
        # Counts that run from none to all show their ceiling, though small ones rise less with it.
        least = 0.4 if (hits == totals).any() and not hits.min() else 0.7
        if (is_named and (rise == 1 or (is_count and rise > 0.2))) or (
            is_count and reaches and rise > least
        ):
            merits[name] = is_named + rise
    return max(merits, key=merits.__getitem__, default=None)
