"""The Data page's table of columns: what each is read as, and whether it is used."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from logit_lab.columns import Profile
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.roles import column_roles
from logit_lab.reading import Table
from pages.ui.session import get_session, guarded

KINDS: dict[Any, str] = {
    "number": "Number",
    "category": "Category",
    "date": "Date",
    "text": "Free text",
    "choices": "Ticked options",
    "id": "ID",
}


def edit_columns(table: Table, recipe: Recipe, profiles: dict[str, Profile]) -> None:
    """Draw the table of columns, whose edits change the recipe."""
    roles = {n: role for n, role in column_roles(table, recipe, profiles) if n != recipe.target}
    names = [name for name in roles if name in profiles]
    if not names:
        st.write("Every feature of this file is used, as a number." * bool(roles))
        return
    cells = {
        "used": [roles[name].used for name in names],
        "Column": names,
        "kind": [roles[name].format.kind for name in names],
        "Why": [roles[name].reason for name in names],
        "Blanks": [profiles[name].n_missing for name in names],
        "Examples": [" · ".join(_examples(table, name)) for name in names],
    }
    st.caption("Untick a column to leave it out. Double-click “Read as” to change it.")
    # A new key after each edit, or the editor would lay its old edits over the new cells.
    key = f"columns-{table.digest[:8]}-{hash(recipe)}-{st.session_state.get('column-edits', 0)}"
    st.data_editor(
        cells,
        key=key,
        on_change=guarded(lambda: _apply(st.session_state[key]["edited_rows"], names, profiles)),
        disabled=["Column", "Why", "Blanks", "Examples"],
        column_config={
            "used": "Use",
            "kind": st.column_config.SelectboxColumn(
                "Read as", options=list(KINDS), format_func=KINDS.__getitem__, required=True
            ),
            "Why": st.column_config.TextColumn(width=340),
            "Examples": st.column_config.TextColumn(width="medium"),
        },
        hide_index=True,
        height="content" if len(names) <= 25 else 600,
    )


def _examples(table: Table, name: str) -> list[str]:
    return [cell[:30] for cell in table.columns[name].spellings[:4].to_pylist() if cell.strip()]


def _apply(edits: Mapping[int, dict], names: list[str], profiles: dict[str, Profile]) -> None:
    session = get_session()
    st.session_state["column-edits"] = st.session_state.get("column-edits", 0) + 1
    for row, edit in edits.items():
        name, recipe = names[row], session.recipe
        include = tuple(other for other in recipe.include if other != name)
        if "kind" in edit:
            session.mend({"formats": (replace(profiles[name].format, kind=edit["kind"]),)})
            session.change(reference=tuple(pair for pair in recipe.reference if pair[0] != name))
            if edit["kind"] == "id":
                session.change(include=include)
        if "used" in edit:
            ignore = tuple(other for other in recipe.ignore if other != name)
            session.change(ignore=ignore, include=include)
            session.mend({"include" if edit["used"] else "ignore": (name,)})
