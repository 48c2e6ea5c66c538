"""The Data page's table of columns: what each is read as, and whether it is used."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from logit_lab.columns import ColumnFormat, Profile
from logit_lab.modelling.plan import column_roles
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import Table
from pages.ui.errors import guarded
from pages.ui.state import work

KINDS = {
    "number": "Number",
    "category": "Category",
    "date": "Date",
    "text": "Free text",
    "id": "ID",
}


def edit_columns(table: Table, recipe: Recipe, profiles: dict[str, Profile]) -> None:
    roles = {n: role for n, role in column_roles(table, recipe, profiles) if n != recipe.target}
    names = [name for name in roles if name in profiles]
    if not names:
        st.write("Every feature of this file is used, as a number." * bool(roles))
        return
    cells = {
        "Use": [roles[name].used for name in names],
        "Column": names,
        "Read as": [KINDS[roles[name].format.kind] for name in names],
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
            "Read as": st.column_config.SelectboxColumn(
                options=list(KINDS.values()), required=True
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
    state = work()
    st.session_state["column-edits"] = st.session_state.get("column-edits", 0) + 1
    for row, edit in edits.items():
        name = names[row]
        if "Read as" in edit:
            kind = next(kind for kind, title in KINDS.items() if title == edit["Read as"])
            change_format(replace(profiles[name].format, kind=kind))  # type: ignore[arg-type]
            reference = tuple(pair for pair in state.recipe.reference if pair[0] != name)
            state.change(reference=reference)
            if kind == "id":
                state.change(include=_without(state.recipe.include, name))
        if "Use" in edit:
            ignore, include = (
                _without(names, name) for names in (state.recipe.ignore, state.recipe.include)
            )
            state.change(ignore=ignore, include=include)
            state.recipe = state.recipe.mended({"include" if edit["Use"] else "ignore": (name,)})


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name)


def change_format(format: ColumnFormat) -> None:
    work().recipe = work().recipe.mended({"formats": (format,)})
