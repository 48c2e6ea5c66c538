"""Recognising a contingency table in long form, whose counts would be taken for a predictor."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod

from logit_lab.columns import Profile
from logit_lab.columns.parsed import as_numbers
from logit_lab.findings import Finding, Fix, quoted
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import Table

# Empty cells are often left out. Single cases would repeat long before they filled this share.
_LEAST_FILLED = 0.75
_MOST_COLUMNS = 12


def frequency_findings(
    table: Table, recipe: Recipe, profiles: Mapping[str, Profile], predictors: Sequence[str]
) -> Iterator[Finding]:
    """A warning if, but for one column of counts, the rows list each combination of values once."""
    if recipe.weights or recipe.trials or not 1 < len(predictors) <= _MOST_COLUMNS:
        return
    names = [name for name in (*predictors, recipe.target) if name in profiles and name]
    for name in names[:-1]:
        others, format = [other for other in names if other != name], profiles[name].format
        cells = prod(profiles[other].n_distinct for other in others)
        if format.kind != "number" or not _LEAST_FILLED * cells <= table.n_rows <= cells:
            continue
        counts = as_numbers(table, format).values
        rows = set(zip(*(table.columns[other].text().to_pylist() for other in others), strict=True))
        if len(rows) == table.n_rows and ((counts >= 0) & (counts % 1 == 0)).all():
            yield Finding(
                "frequency-table",
                "warning",
                f"No two rows are alike in the other columns, so {quoted(name)} seems to say how "
                f"many cases each row stands for: {counts.sum():,.0f} in all (frequency weights). "
                "As it is, each row counts once.",
                Fix(
                    f"Count the rows by {quoted(name)}", {"weights": name, "weight_kind": "counts"}
                ),
            )
