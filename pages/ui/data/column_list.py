"""The Data page's list of columns: each one's picture, how it is read, and whether it is used."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import streamlit as st

from logit_lab.columns import Kind, Profile
from logit_lab.columns.headings import heading_words
from logit_lab.evaluation.distributions import BLANK, Cases, cases_of, distribution
from logit_lab.features.sample import SUMMARY_ROWS, sample_rows
from logit_lab.findings import quoted, shortened
from logit_lab.modelling.roles import Role
from logit_lab.reporting.distributions import contents_phrase, rate_phrase
from logit_lab.reporting.figures.style import curve_colour
from pages.ui.data.view import View
from pages.ui.session import get_session, guarded, weak_callback

KINDS: dict[Kind, str] = {
    "number": "Number",
    "category": "Category",
    "date": "Date",
    "text": "Free text",
    "choices": "Ticked options",
    "id": "ID",
}
OPEN_COLUMN = "open-column"
_KEY, _ANSWERED = "column-list", "column-list-answered"
_PAGE = 40
_SOURCES: dict[str, Any] = {
    "html": "<header aria-hidden='true'></header><ul aria-label='Columns'></ul>",
    "css": Path(__file__).with_suffix(".css").read_text(encoding="utf-8"),
    "js": Path(__file__).with_suffix(".js").read_text(encoding="utf-8"),
}


@dataclass(frozen=True)
class Edit:
    """One click in the list, as the browser reports it."""

    id: int
    name: str
    used: bool | None = None
    kind: Kind | None = None
    open: bool = False


def list_columns(view: View) -> None:
    """Draw the list, whose edits change the recipe."""
    # By the profile and not the role, so that a tick does not move its row.
    target, profiles = view.recipe.target, view.profiles
    names = sorted(profiles, key=lambda name: (name != target, not profiles[name].used))
    hint = "Click a column to see it large or to prepare it. Untick one to leave it out."
    if view.table.n_rows > SUMMARY_ROWS:
        hint += f" The small pictures are of {SUMMARY_ROWS:,} random rows."
    if len(view.roles) > len(names):
        hint = "Every feature of this file is used, as a number."
    st.caption(hint)
    if len(names) > _PAGE:
        names = _one_page(names, view.table.digest)
    receive = weak_callback(_KEY, lambda: _receive(view.profiles))
    component = st.components.v2.component("column_list", **_SOURCES)
    component(key=_KEY, data=_list_data(view, names), on_edits_change=guarded(receive))


def _one_page(names: list[str], digest: str) -> list[str]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sought = st.text_input("Find a column", key=f"find-{digest}", live=True).strip().casefold()
        names = [name for name in names if sought in name.casefold()]
        if len(names) <= _PAGE:
            st.caption("No column has that in its name." * (not names))
            return names
        start = st.selectbox(
            "Show columns",
            range(0, len(names), _PAGE),
            format_func=lambda i: f"{i + 1:,} to {min(i + _PAGE, len(names)):,} of {len(names):,}",
        )
    return names[start : start + _PAGE]


def _list_data(view: View, names: list[str]) -> dict[str, Any]:
    cases = cases_of(view.table, view.plan, sample_rows(view.table.n_rows, SUMMARY_ROWS))
    rows = [_row(view, name, cases) for name in names]
    classes = view.plan.outcome.classes if view.plan else ()
    series = [s for row in rows if row["pattern"] for s in row["sketch"]["rates"]]
    is_one, outcome = len(cases.classes) == 1, quoted(view.recipe.target)
    title = (
        f"Share where {outcome} is {quoted(classes[1])}" if is_one else "Share of" * bool(classes)
    )
    title = f"Share of {outcome} in the trials" if view.recipe.trials else title
    return {
        "rows": rows,
        "kinds": KINDS,
        "title": title * bool(series),
        "legend": []
        if is_one or not series
        else [shortened(classes[k], 24) for k in cases.classes],
        "colours": [curve_colour(label, len(classes)) for label in cases.classes],
        # One scale for all, so that a column that matters little looks flat.
        "top": max((rate for rates in series for rate in rates if rate), default=1),
        "overall": float(cases.hits[:1].sum() / max(cases.totals.sum(), 1e-300)),
        "is_open": OPEN_COLUMN in st.session_state,
        "answered": st.session_state.get(_ANSWERED, 0),
    }


def _row(view: View, name: str, cases: Cases) -> dict[str, Any]:
    role, profile, is_outcome = view.roles[name], view.profiles[name], name == view.recipe.target
    found = distribution(view.table, role.format, cases)
    found = found if found and len(found.labels) > 1 else None
    label = view.table.columns[name].label
    label = label[:120] * (heading_words(label) != heading_words(name))
    sketch = found and {
        "counts": found.counts.tolist(),
        "rates": [
            [None if np.isnan(x) else round(x, 5) for x in each] for each in found.rates.tolist()
        ],
        "scale": found.n_ordered,
        "has_blank": BLANK in found.labels,
    }
    holds = contents_phrase(view.table, profile, role.format, found)
    return {
        "name": name,
        "is_outcome": is_outcome,
        "used": role.used,
        "kind": role.format.kind,
        "note": " · ".join(filter(None, [label, _why(role)])),
        "holds": holds,
        "sketch": sketch,
        "pattern": rate_phrase(found) if found and not is_outcome else "",
    }


def _why(role: Role) -> str:
    """The reason, unless it only repeats the kind."""
    if role.reason == "the outcome":
        return "The outcome"
    if not role.used:
        return f"Not used: {role.reason}"
    return "" if role.reason in ("numbers", "dates", "free text") else role.reason


def _receive(profiles: Mapping[str, Profile]) -> None:
    state = st.session_state
    sent = state[_KEY].get("edits") or {"edits": []}
    for edit in msgspec.convert(sent["edits"], list[Edit]):
        if edit.id > state.get(_ANSWERED, 0):
            state[_ANSWERED] = edit.id
            if edit.name in profiles:
                _apply(edit, profiles[edit.name])


def _apply(edit: Edit, profile: Profile) -> None:
    session, name = get_session(), edit.name
    recipe = session.recipe
    include = tuple(other for other in recipe.include if other != name)
    if edit.open:
        st.session_state[OPEN_COLUMN] = name
    if edit.kind is not None:
        session.mend({"formats": (replace(profile.format, kind=edit.kind),)})
        session.change(reference=tuple(pair for pair in recipe.reference if pair[0] != name))
        if edit.kind == "id":
            session.change(include=include)
    if edit.used is not None:
        session.change(ignore=tuple(n for n in recipe.ignore if n != name), include=include)
        session.mend({"include" if edit.used else "ignore": (name,)})
