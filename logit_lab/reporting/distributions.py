"""A column's contents, and the outcome's rate along it, in words."""

import numpy as np

from logit_lab.columns import ColumnFormat, Profile
from logit_lab.columns.parsing import column_of, quantities
from logit_lab.columns.typed import in_words
from logit_lab.evaluation.distributions import BLANK, Distribution
from logit_lab.findings import counted, listed, percent, quoted, shortened
from logit_lab.reading import Table


def contents_phrase(
    table: Table, profile: Profile, format: ColumnFormat, found: Distribution | None
) -> str:
    """The number of blanks, and a quantity's range, the levels or some cells."""
    column = column_of(table, format.name)
    if format.kind in ("number", "date") and profile.n_distinct:
        ends = dict.fromkeys(quantities(table, column, format).extremes)
        held = " to ".join(_end_text(end, format) for end in ends)
    elif found is not None:
        held = ", ".join(shortened(label, 40) for label in found.labels if label != BLANK)
    else:
        held = ", ".join(
            filter(None, (shortened(c.strip(), 40) for c in column.spellings[:3].to_pylist()))
        )
    blanks = counted(profile.n_missing, "blank") * bool(profile.n_missing)
    return "; ".join(filter(None, [blanks, held]))


def rate_phrase(found: Distribution) -> str:
    """The extreme rates, in the order of their bins, if they differ beyond chance."""
    if not len(found.hits) or np.isnan(found.rates).all():
        return ""
    if not found.varies:
        return "no clear pattern"
    if len(found.hits) > 1:
        return "shares differ"
    ends = sorted((np.nanargmin(found.rates), np.nanargmax(found.rates)))
    return " to ".join(percent(found.rates[0, i]) for i in ends)


def rate_sentence(found: Distribution, classes: list[str]) -> str:
    """Where the class whose rate varies most is rarest and commonest."""
    if not rate_phrase(found):
        return ""
    if not found.varies:
        shares = listed([quoted(label) for label in classes], joiner="or")
        return f"The share of {shares} shows no clear pattern along this column."
    widest = int(np.argmax(np.nanmax(found.rates, axis=1) - np.nanmin(found.rates, axis=1)))
    rates = found.rates[widest]
    places = ["blanks" if label == BLANK else quoted(label) for label in found.labels]
    low, high = (
        f"{percent(rates[i])} for {places[i]}" for i in (np.nanargmin(rates), np.nanargmax(rates))
    )
    return f"The share of {quoted(classes[widest])} runs from {low} to {high}."


def _end_text(value: float, format: ColumnFormat) -> str:
    if format.kind == "date":
        return in_words(np.floor(value), format)
    if format.notation == "time":
        return in_words(value, format)
    return f"{value:,.0f}" if 10_000 <= abs(value) < 1e15 else f"{value:.5g}"
