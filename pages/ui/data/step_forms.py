"""The forms that prepare one column. Each draws its fields, and returns what makes its step."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import numpy as np
import streamlit as st

from logit_lab.columns import Numbers, parse
from logit_lab.columns.parsing import quantities
from logit_lab.columns.typed import as_typed, typed_edges, typed_table
from logit_lab.evaluation.distributions import round_edges
from logit_lab.features.sample import sampled
from logit_lab.findings import InputError, quoted
from logit_lab.modelling import steps
from logit_lab.modelling.step_edits import merge_levels, order_levels
from logit_lab.modelling.steps import Step, TimeUnit, source_labels
from pages.ui.data.preparation import add_step
from pages.ui.data.view import View
from pages.ui.show import escape_markdown, show_error

Maker = Callable[[], Step]
Form = Callable[[View, str], Maker]

_MOST_LEVELS = 2_000
# A column of so few numbers may hold codes.
_FEW_NUMBERS = 20


def offer_steps(view: View, name: str) -> bool:
    """Draw the forms that suit a column. True once one of them has added its step."""
    forms = _forms(view, name)
    st.markdown("**Prepare this column**" if forms else "This column needs no preparing.")
    for title, (form, action) in forms.items():
        with st.expander(title), st.form(f"{title}-{name}", border=False):
            make = form(view, name)
            if st.form_submit_button(action, type="primary"):
                try:
                    add_step(view, make())
                    return True
                except InputError as error:
                    show_error(InputError(str(error.__cause__ or error)))
    if forms:
        st.caption("New rows are prepared in the same way. Your file is not changed.")
    return False


def _forms(view: View, name: str) -> dict[str, tuple[Form, str]]:
    kind, n_distinct = view.profiles[name].format.kind, view.profiles[name].n_distinct
    is_outcome = name == view.recipe.target
    forms: dict[str, tuple[Form, str]] = {}
    if not n_distinct or (view.table.sparse is not None and not is_outcome):
        return forms
    is_coded = kind == "number" and n_distinct <= _FEW_NUMBERS
    if is_coded or (kind == "category" and n_distinct <= _MOST_LEVELS):
        if is_outcome:
            forms["Mark a value as not yet known"] = _not_yet_known, "Mark as not yet known"
        forms["Merge or rename values"] = _merge, "Merge or rename"
        forms["Put the values in order"] = _order, "Use this order"
    if kind == "number" and n_distinct > 2 and view.table.sparse is None:
        forms["Cut into bands"] = _bands, "Make the bands"
    if kind == "date" and _other_dates(view, name):
        forms["Time between two dates"] = _interval, "Add the time between"
    if kind in ("number", "date") and not is_coded:
        forms["Keep only some rows"] = _keep_range, "Keep these rows"
    elif kind in ("number", "category", "id") and n_distinct <= _MOST_LEVELS:
        forms["Keep only some rows"] = _keep_levels, "Keep these rows"
    return forms


def _levels(view: View, name: str) -> tuple[str, ...]:
    return source_labels(view.table, view.profiles[name].format).labels


def _some(chosen: list[str]) -> tuple[str, ...]:
    if not chosen:
        raise InputError("Choose at least one value.")
    return tuple(chosen)


def _not_yet_known(view: View, name: str) -> Maker:
    chosen = st.multiselect("Values that mean “not yet known”", _levels(view, name))
    st.caption("The model does not learn from those rows, and can classify them on Predict.")
    return lambda: steps.NotYetKnown(name, _some(chosen))


def _merge(view: View, name: str) -> Maker:
    levels = _levels(view, name)
    chosen = st.multiselect("Values to merge, or one to rename", levels)
    new = st.text_input("New name")
    return lambda: merge_levels(name, levels, chosen, new)


def _order(view: View, name: str) -> Maker:
    levels = _levels(view, name)
    first = st.multiselect("Pick them from first to last", levels)
    st.caption("Any that you leave out come after these.")
    return lambda: order_levels(name, levels, first)


def _keep_levels(view: View, name: str) -> Maker:
    levels = [*_levels(view, name), *[""] * bool(view.profiles[name].n_missing)]
    label = escape_markdown(f"Keep the rows where {quoted(name)}")
    rule = st.radio(label, ("is one of", "is not one of"), horizontal=True)
    chosen = st.multiselect("These values", levels, format_func=lambda level: level or "(blank)")
    return lambda: steps.KeepLevels(name, _some(chosen), exclude=rule != "is one of")


def _keep_range(view: View, name: str) -> Maker:
    format = view.profiles[name].format
    ends = quantities(view.table, view.table.columns[name], format).extremes
    is_date, titles = format.kind == "date", ("From", "Up to and including")
    hints = [as_typed(np.floor(end) if is_date else end, format) for end in ends]
    cells = [st.text_input(t, placeholder=hint) for t, hint in zip(titles, hints, strict=True)]
    st.caption("Leave one empty for no limit. Rows with a blank here are not kept.")

    def make() -> Step:
        low, high = (_read(view, name, cell) if cell.strip() else None for cell in cells)
        return steps.KeepRange(name, low, high, is_date)

    return make


def _bands(view: View, name: str) -> Maker:
    format = view.profiles[name].format
    parsed = parse(view.table, format)
    assert isinstance(parsed, Numbers)
    proposed = round_edges(sampled(parsed.values[~np.isnan(parsed.values)]), 6)
    typed = st.text_input(
        "Start a new band at each of", "; ".join(as_typed(edge, format) for edge in proposed)
    )
    new = st.text_input("Name of the new column", f"{name} band")
    st.caption("Bands are easy to read, but the number itself usually predicts better.")

    def make() -> Step:
        edges = typed_edges(typed, format, np.nanmin(parsed.values), np.nanmax(parsed.values))
        return steps.Bands(name, new.strip(), tuple(edges))

    return make


def _other_dates(view: View, name: str) -> list[str]:
    return [
        n for n, profile in view.profiles.items() if profile.format.kind == "date" and n != name
    ]


def _interval(view: View, name: str) -> Maker:
    other = st.selectbox("The other date", _other_dates(view, name))
    unit = st.selectbox("Count in", get_args(TimeUnit), 1)
    new = st.text_input("Name of the new column", placeholder="Optional")
    st.caption("It counts from the date that usually comes first.")

    def make() -> Step:
        one, two = (parse(view.table, view.profiles[n].format) for n in (name, other))
        assert isinstance(one, Numbers) and isinstance(two, Numbers)
        is_first = (one.values < two.values).sum() >= (one.values > two.values).sum()
        start, end = (name, other) if is_first else (other, name)
        return steps.Interval(start, end, new.strip() or f"{unit} from {start} to {end}", unit)

    return make


def _read(view: View, name: str, cell: str) -> float:
    """A typed limit, read as a cell of the column would be."""
    format = replace(view.profiles[name].format, missing=(), sentinels=())
    parsed = parse(typed_table({name: [cell]}), format)
    assert isinstance(parsed, Numbers)
    if not np.isfinite(value := float(parsed.values[0])):
        raise InputError(f"{quoted(cell.strip())} is not a {format.kind}.")
    return float(np.floor(value)) if format.kind == "date" else value
